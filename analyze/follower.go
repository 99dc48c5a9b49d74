package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// The settings for tags that do not follow their resource.
const (
	followLaunchTemplate = "launch_template"
	followVolumes        = "volumes"
	followNodePool       = "aks_node_pool"
)

// followers returns a target for each such place in a resource that is switched on, and points out the others.
func (g *group) followers(owner *target) []*target {
	var on []*target
	for _, f := range owner.kind.Followers {
		var places []*target
		switch f.Setting {
		case followLaunchTemplate:
			places = tagSpecifications(owner, f)
		case followVolumes:
			places = volumes(owner, f)
		default:
			for _, b := range owner.Nested(f.Path[0]) {
				places = append(places, follower(owner, f, b))
			}
		}
		if slices.Contains(g.Follow, f.Setting) {
			on = append(on, places...)
		} else if slices.ContainsFunc(places, func(t *target) bool { return t.site.Attr == nil }) && !owner.skipped {
			g.uncertain = append(g.uncertain, at(owner.Decl).says(Unknown,
				"its own tags do not reach what it creates, which takes them from %s; to tag that too, add %q to follow in .tagfix.hcl", strings.Join(f.Path, "."), f.Setting))
		}
	}
	return on
}

func follower(owner *target, f catalog.Follower, b *syntax.Block) *target {
	t := &target{Decl: owner.Decl, kind: owner.kind, follower: f.Setting, holder: project.Content(b)}
	t.kind.Path, t.kind.Defaults = f.Path, false
	t.site = flow.Site{Module: owner.Module, Owner: owner.Ref, Name: fmt.Sprint(f.Path, b.Start), Attr: t.holder.Attr(t.argument())}
	return t
}

func tagSpecifications(owner *target, f catalog.Follower) []*target {
	var places []*target
	missing := []string{"instance", "volume"}
	for _, b := range owner.Nested(f.Path[0]) {
		places = append(places, follower(owner, f, b))
		tagged := project.Literal(project.Content(b).Attr("resource_type"))
		// A block whose type is not a constant may be for either.
		missing = slices.DeleteFunc(missing, func(kind string) bool { return kind == tagged || tagged == "" })
	}
	if len(missing) > 0 {
		t := follower(owner, f, owner.Base())
		t.site.Attr = nil
		if blocks := owner.Nested(f.Path[0]); len(blocks) > 0 {
			t.holder = blocks[0].Parent
		}
		var added []string
		for _, kind := range missing {
			added = append(added, fmt.Sprintf("%s {\n  resource_type = %q\n  tags          = %%[1]s\n}", f.Path[0], kind))
		}
		t.newBlock = strings.Join(added, "\n\n")
		places = append(places, t)
	}
	return places
}

// volumes uses volume_tags unless the block devices have tags, which it may not stand beside,
// or a volume is attached, whose own tags it would fight over.
func volumes(owner *target, f catalog.Follower) []*target {
	devices := slices.Concat(owner.Nested("root_block_device"), owner.Nested("ebs_block_device"))
	tagged := slices.ContainsFunc(devices, func(b *syntax.Block) bool { return project.Content(b).Attr("tags") != nil })
	attached := slices.ContainsFunc(owner.Module.Mentions(owner.Ref), func(a *syntax.Attr) bool {
		d := owner.Module.Owner(a)
		return d != nil && d.Resource != nil && d.Resource.Type == "aws_volume_attachment"
	})
	var places []*target
	if owner.Attr(f.Path[0]) == nil && (tagged || attached) {
		for _, b := range devices {
			places = append(places, follower(owner, catalog.Follower{Setting: f.Setting, Path: []string{project.BlockType(b), "tags"}}, b))
		}
	}
	if len(places) == 0 {
		t := follower(owner, f, owner.Base())
		t.site = flow.ArgumentSite(owner.Decl, f.Path[0])
		if attached && t.site.Attr == nil {
			t.refusal = &hold{HeldBack, "volume_tags would fight with the tags of the volumes attached to it; add a root_block_device block, and run tagfix again"}
		}
		places = append(places, t)
	}
	for _, t := range places {
		t.provider = owner.provider // default_tags do reach volumes
	}
	return places
}

// followerArgument reports whether a is one of t's places for such tags, switched on or not.
func followerArgument(t *target, a *syntax.Attr) bool {
	path := project.AttrPath(a)
	return slices.ContainsFunc(t.kind.Followers, func(f catalog.Follower) bool {
		onDevice := f.Setting == followVolumes && len(path) == 2 && strings.HasSuffix(path[0], "_block_device") && path[1] == "tags"
		return onDevice || slices.Equal(f.Path, path)
	})
}
