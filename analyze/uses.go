package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A useKind says what a use of a map does with it.
type useKind int

const (
	otherUse    useKind = iota
	targetUse           // a target's tags
	plannedUse          // an edit will make it one
	sideUse             // other tags of a target, such as those of its volumes
	defaultsUse         // a provider's default tags
	foreignUse          // by its name, tags of something that tagfix knows nothing of
	keyUse              // one key is read
	outputUse           // an output that no module reads
	passingUse          // a whole resource is handed on, and its tags only come along
	triggerUse          // a change to it replaces a resource
	fallbackUse         // an input whose default stands in for it while it is null
	checkUse            // a validation or assertion
)

func (g *group) classify(u flow.Use) (useKind, *target) {
	if u.Planned {
		return plannedUse, nil
	} else if u.Attr == nil {
		return otherUse, nil
	}
	a, d := u.Attr, u.Module.Owner(u.Attr)
	switch {
	case slices.Contains([]string{"validation", "precondition", "postcondition", "assert"}, a.Parent.Type):
		return checkUse, nil
	case u.Key != "":
		return keyUse, nil
	case d != nil && d.Resource != nil && triggersReplacement(d.Resource, a):
		return triggerUse, nil
	case u.At.InResource() && a.Parent.Type != "output":
		return passingUse, nil
	case d == nil:
		return otherUse, nil
	case a.Parent.Type == "variable":
		return fallbackUse, nil
	case a.Name == "for_each" && slices.Contains([]string{"default_tags", "tag_specifications"}, project.BlockType(a.Parent)):
		return foreignUse, nil // it only asks whether there are any tags
	case a.Parent.Type == "output" && (u.Traits&flow.Derived == 0 || len(u.Module.Callers) == 0 || u.At.InResource()):
		return outputUse, nil
	case u.Traits&flow.Derived != 0 || d.Resource != nil && d.Resource.Data:
		return otherUse, nil
	case d.Provider != nil && d.Provider.Defaults() == a && u.At == "":
		return defaultsUse, nil
	case u.At == "":
		for _, t := range g.targetsOf(d) {
			if t.takes(a) {
				return targetUse, t
			}
		}
	}
	return g.classifyByName(u, d)
}

func triggersReplacement(r *project.Resource, a *syntax.Attr) bool {
	watched := func(reader *syntax.Attr) bool { return reader.Name == "replace_triggered_by" }
	return !r.Data && (slices.Contains([]string{"triggers", "triggers_replace", "keepers"}, a.Name) ||
		r.Type == "terraform_data" && a.Name == "input" && slices.ContainsFunc(r.Module.Mentions(r.Ref), watched))
}

func (g *group) classifyByName(u flow.Use, d *project.Decl) (useKind, *target) {
	a, t := u.Attr, g.targetOf[d]
	switch {
	case d.Call != nil:
		name := a.Name
		if u.At != "" {
			name = u.At.Last()
		}
		f := tagFamily
		if t != nil {
			f = t.family
		}
		says := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
		if says(strings.TrimSuffix(f.String(), "s")) && !slices.ContainsFunc([]string{"filter", "select", "match", "lookup", "search"}, says) {
			return foreignUse, t
		}
	case d.Resource == nil || u.At != "":
	case t != nil && (followerArgument(t, a) || a.Name == "tags_all"):
		return sideUse, t
	case a.Name == "for_each" && a.Parent.Parent == nil && strings.HasSuffix(d.Resource.Type, "_tag"):
		return foreignUse, nil
	case a.Name == "tags" && a.Parent.Parent == nil:
		if _, known := g.kindOf(d.Resource); !known {
			return foreignUse, nil
		}
	}
	return otherUse, nil
}

// targetsOf returns a declaration's main target, then its followers.
func (g *group) targetsOf(d *project.Decl) []*target {
	t := g.targetOf[d]
	if t == nil {
		return nil
	}
	return append([]*target{t}, t.followers...)
}

func (g *group) describeUse(u flow.Use) string {
	if u.Attr == nil {
		return "in more ways than tagfix can follow"
	}
	line, _ := u.Attr.File.Position(u.Attr.Start)
	name := "local." + u.Attr.Name
	if top := project.Top(u.Attr); top.Type != "locals" {
		name = strings.Join(project.AttrPath(u.Attr), ".") + " of " + top.Type
		if d := u.Module.Owner(u.Attr); d != nil {
			name = strings.Join(project.AttrPath(u.Attr), ".") + " of " + d.Address()
		}
	}
	return fmt.Sprintf("in %s (%s:%d)", name, u.Attr.File.Path, line)
}
