package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A follower is a place for the tags of what a resource creates, which its own tags do not reach.
// The catalog lists them; these two take more than adding an argument.
const (
	followLaunchTemplate = "launch_template"
	followVolumes        = "volumes"
)

// addFollowers adds a target for each follower that is asked for, and points out the others.
func (tab *Table) addFollowers(owner *Target) {
	for _, f := range owner.Kind.Followers {
		places := followerPlaces(owner, f)
		for _, t := range places {
			switch {
			case f.Switch != "":
				owner.Switches = append(owner.Switches, tab.complete(t))
			case slices.Contains(tab.Settings.Follow, f.Setting):
				owner.places = append(owner.places, tab.add(t))
			default:
				t.DefaultsFrom = "" // they are judged at its owner
				owner.dormant = append(owner.dormant, tab.complete(t))
			}
		}

		// Point out a follower that is neither asked for nor written.
		if slices.ContainsFunc(owner.dormant, func(t *Target) bool { return t.Site.Attr == nil }) && !owner.Skipped {
			tab.note(owner.Decl, "its own tags do not reach what it creates, which takes them from %s; "+
				"to tag that too, add %q to follow in .tagfix.hcl", strings.Join(f.Path, "."), f.Setting)
		}
	}
}

func followerPlaces(owner *Target, f catalog.Follower) (places []*Target) {
	switch {
	case f.Setting == followLaunchTemplate:
		return tagSpecifications(owner, f)
	case f.Setting == followVolumes:
		return volumes(owner, f)
	case len(f.Path) == 1:
		t := follower(owner, f, owner.Base())
		t.Site = flow.ArgumentSite(owner.Decl, f.Path[0])
		return []*Target{t}
	}

	// The tags stand in a nested block, or in one within that, which may have to be added.
	for _, b := range owner.Nested(f.Path[0]) {
		t := follower(owner, f, b)
		if inner := f.Path[1]; len(f.Path) > 2 {
			t.Site.Attr = nil
			t.NewBlock = inner + " {\n  " + t.Argument() + " = %s\n}"
			for _, found := range syntax.Nested(syntax.Content(b), inner) {
				t = follower(owner, f, found)
			}
		}
		places = append(places, t)
	}
	return places
}

func follower(owner *Target, f catalog.Follower, b *syntax.Block) *Target {
	t := &Target{Decl: owner.Decl, Kind: owner.Kind, Follower: f.Setting, Switch: f.Switch, Holder: syntax.Content(b)}
	t.Kind.Path = f.Path
	t.Kind.Defaults = false
	t.Site = flow.Site{Module: owner.Module, Owner: owner.Ref, Name: fmt.Sprint(f.Path, b.Start), Attr: t.Holder.Attr(t.Argument())}
	return t
}

// tagSpecifications returns a launch template's blocks, and one more target for those that it lacks.
func tagSpecifications(owner *Target, f catalog.Follower) []*Target {
	var places []*Target
	blocks := owner.Nested(f.Path[0])
	missing := []string{"instance", "volume"}
	for _, b := range blocks {
		places = append(places, follower(owner, f, b))
		tagged := syntax.Literal(syntax.Content(b).Attr("resource_type"))
		// A block whose type is not a constant may be for either.
		missing = slices.DeleteFunc(missing, func(kind string) bool { return kind == tagged || tagged == "" })
	}
	if len(missing) == 0 {
		return places
	}

	// The missing blocks are added together, beside the others.
	t := follower(owner, f, owner.Base())
	t.Site.Attr = nil
	if len(blocks) > 0 {
		t.Holder = blocks[0].Parent
	}
	for i, kind := range missing {
		missing[i] = fmt.Sprintf("%s {\n  resource_type = %q\n  tags          = %%[1]s\n}", f.Path[0], kind)
	}
	t.NewBlock = strings.Join(missing, "\n\n")
	return append(places, t)
}

// volumes uses volume_tags unless the block devices have tags, which it may not stand beside,
// or a volume is attached, whose own tags it would fight over.
func volumes(owner *Target, f catalog.Follower) []*Target {
	devices := slices.Concat(owner.Nested("root_block_device"), owner.Nested("ebs_block_device"))
	tagged := slices.ContainsFunc(devices, func(b *syntax.Block) bool { return syntax.Content(b).Attr("tags") != nil })
	isAttachment := func(r *module.Resource) bool { return r.Type == "aws_volume_attachment" }
	attached := slices.ContainsFunc(owner.Module.Resources, isAttachment) &&
		Condition("<aws_volume_attachment.instance_id").Holds(owner.Decl, nil)

	var places []*Target
	namesDevice := func(at settings.At) bool { return strings.HasSuffix(at.Argument, "_block_device.tags") }
	asked := slices.ContainsFunc(owner.table.Settings.At, namesDevice)
	if owner.Attr(f.Path[0]) == nil && (tagged || attached || asked) {
		for _, b := range devices {
			places = append(places, follower(owner, catalog.Follower{Setting: f.Setting, Path: []string{syntax.BlockType(b), "tags"}}, b))
		}
	}
	if len(places) == 0 {
		t := follower(owner, f, owner.Base())
		t.Site = flow.ArgumentSite(owner.Decl, f.Path[0])
		if attached && t.Site.Attr == nil {
			t.Uneditable = diag.HeldBack.Blocks("volume_tags would fight with the tags of the volumes attached to it; " +
				"add a root_block_device block, and run tagfix again")
		}
		places = append(places, t)
	}
	for _, t := range places {
		t.DefaultsFrom = owner.DefaultsFrom // default_tags do reach volumes
	}
	return places
}

// isFollowerArgument reports whether a holds the tags of one of t's followers, switched on or not.
func (t *Target) isFollowerArgument(a *syntax.Attr) bool {
	path := syntax.AttrPath(a)
	onDevice := len(path) == 2 && strings.HasSuffix(path[0], "_block_device") && path[1] == "tags"
	return slices.ContainsFunc(t.Kind.Followers, func(f catalog.Follower) bool {
		return slices.Equal(f.Path, path) || (onDevice && f.Setting == followVolumes)
	})
}
