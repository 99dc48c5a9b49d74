package verify

import (
	"cmp"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// checkUnit judges what edits to a unit's Terragrunt files do outside its module's code, whichever unit they are made for.
func (c *comparison) checkUnit(p pair) {
	m := p.before.Module
	edited := ordered.Filter(c.changes.affected[m], func(a *argument) bool {
		return a.edited && (m.ConfigOf(a.either().File) != nil || p.after.Module.ConfigOf(a.either().File) != nil)
	})
	if len(edited) == 0 {
		return
	}
	harm := cmp.Or(c.harmToSettings(p), harmToInputs(p))
	if harm == "" {
		return
	}

	// Any unit that has one of the files may have proposed the edit.
	c.fail(p, harm, diag.HeldBack.Blocks("in %s, %s", m.Path, harm), func() (blocks []block) {
		for _, a := range edited {
			address := blockOf(m, a.either()).address
			for _, other := range cmp.Or(c.before.File(a.either().File), m.Unit.Config.File).Modules {
				blocks = append(blocks, block{other.Dir, address})
			}
		}
		return blocks
	})
}

// harmToSettings returns what would fail in the Terragrunt files, or would change there other than tags, or "".
func (c *comparison) harmToSettings(p pair) string {
	m := p.before.Module
	for _, a := range m.Unit.Attrs() {
		before := p.before.Scope().Once(a)
		after := p.after.Scope().Once(c.changes.unedited(m, a).after)

		// These are judged where they arrive.
		isLocal := a.Parent != nil && a.Parent.Type == "locals"
		isData := a.Parent == nil && a.Name != "remote_state"
		passesOn := isLocal || isData || a.Name == "values" || a.Name == "contents"
		switch {
		case after.Fails && !before.Fails:
			return table.Describe(m, a) + " would fail; change both by hand"
		case !passesOn && (eval.Comparison{Ignore: catalog.NamesTags}).Differ(before, after):
			return table.Describe(m, a) + " would change too; keep it apart from the tags"
		}
	}
	return ""
}

// harmToInputs returns why an input would not arrive, or how one would change for a module that is not at hand, or "".
func harmToInputs(p pair) string {
	u := p.before.Module.Unit
	for _, input := range p.after.Inputs().Entries {
		if why := p.after.Garbled(input.Key); why != "" && p.before.Garbled(input.Key) == "" {
			return why
		}
	}
	if u.Source == "" {
		return ""
	}

	for _, input := range p.before.Inputs().Entries {
		before := input.Value
		after := cmp.Or(p.after.Inputs().Get(input.Key), &eval.Value{})
		isTags := input.Key == u.Input || catalog.NamesTags(input.Key)

		// A module that is not even known may read any key that it is given now.
		if isTags && after.Kind == eval.Map {
			after = after.Without(func(key string) bool { return before.Get(key) == nil })
		}
		mayChange := isTags && (!u.Unread || u.Input != "")
		if !mayChange && (eval.Comparison{Ignore: catalog.NamesTags}).Differ(before, after) {
			return "the input " + input.Key + " would change too, for a module that tagfix cannot read; change it by hand"
		}
	}
	return ""
}
