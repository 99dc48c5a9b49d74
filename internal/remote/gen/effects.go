package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// effects is what passing one input does.
type effects struct {
	word    string   // "tags" or "labels"
	tagged  []string // the types whose tags the input reaches whole
	hazards []string // cautions about the input
}

func effectsOf(types *catalog.Catalog, input *project.Decl, word string) *effects {
	e := &effects{word: word}
	for a, uses := range usesOf(input) {
		if a == nil {
			e.hazard("its %s could not be followed to the end", word)
			continue
		}
		switch top, owner := project.Top(a), uses[0].Module.Owner(a); {
		case top.Type == "locals" || top.Type == "output" || top.Type == "variable": // these change nothing by themselves
		case owner != nil && owner.Call != nil:
			e.addCall(owner.Call, a)
		case owner != nil && top.Type == "resource":
			t, _ := resourceType(types, owner.Resource)
			e.addArgument(t, a, uses)
		default:
			name := strings.Join(append([]string{top.Type}, top.Labels[:min(1, len(top.Labels))]...), ".")
			e.addArgument(catalog.Type{Name: name}, a, uses)
		}
	}
	return e
}

func (e *effects) hazard(format string, args ...any) {
	e.hazards = append(e.hazards, fmt.Sprintf(format, args...))
}

func (e *effects) addCall(c *project.Call, a *syntax.Attr) {
	if a.Name == "count" || a.Name == "for_each" {
		e.hazard("its tags also decide the instances of %s", c.Address())
	} else if c.Child == nil {
		e.hazard("passes its tags to %s, which was not checked", sourceName(c))
	}
}

func (e *effects) addArgument(owner catalog.Type, a *syntax.Attr, uses []flow.Use) {
	// The for_each of a dynamic block goes by the block's name.
	at := strings.TrimSuffix(strings.Join(project.AttrPath(a), "."), ".for_each")
	outsideTags := func(u flow.Use) bool { return isComputed(u) || u.At.Last() != "tags" }
	inARMTags := owner.ByARMType && at == "body" && !slices.ContainsFunc(uses, outsideTags)
	switch {
	case !holdsTags(owner, at) && !inARMTags:
		e.hazard("its %s also feed %s.%s", e.word, owner.Name, at)
		return
	case owner.Replaced:
		e.hazard("its %s replace %s", e.word, owner.Name)
	case mayFallBack(uses):
		e.hazard("passing it drops the %s that %s falls back to", e.word, owner.Name)
	}
	if slices.ContainsFunc(uses, flow.Use.Whole) {
		e.tagged = append(e.tagged, owner.Name)
	}
}
