package table

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Exempt reports whether a tagfix:ignore comment covers a position for a rule.
func (tab *Table) Exempt(at diag.Position, rule *diag.Rule) bool {
	return slices.ContainsFunc(tab.File(at.File).Directives, func(d module.Directive) bool {
		// The author of a misspelt comment asked for less editing, not more.
		names := len(d.Rules) == 0 || slices.Contains(d.Rules, rule.Name) || tab.Misspelt(d) != ""
		return names && !d.TFLint && covers(d, at.Offset) && !tab.Expired(d)
	})
}

func covers(d module.Directive, offset int) bool {
	return d.Covers.Start <= offset && offset < d.Covers.End
}

// Expired reports whether a comment's last day has passed.
func (tab *Table) Expired(d module.Directive) bool {
	return !d.Until.IsZero() && d.Until.Before(tab.Settings.Today())
}

// Misspelt returns the word of a comment that is neither a rule nor a date, or "".
func (tab *Table) Misspelt(d module.Directive) string {
	for _, word := range d.Rules {
		if !slices.Contains(tab.Settings.Rules, word) {
			return word
		}
	}
	return d.BadDate
}

// exemptBlock reports whether a comment exempts a block, or its tag argument, from a rule.
func (tab *Table) exemptBlock(d *module.Decl, a *syntax.Attr, rule *diag.Rule) bool {
	if a != nil && tab.Exempt(diag.PositionOf(a), rule) {
		return true
	}
	return slices.ContainsFunc(d.Blocks, func(b *syntax.Block) bool { return tab.Exempt(diag.StartOf(b), rule) })
}

// Wants reports whether a rule is on, and applies to the target.
func (t *Target) Wants(rule *diag.Rule) bool {
	return t.table.Settings.Enabled(rule) && !t.Unwanted && !t.table.exemptBlock(t.Decl, t.Site.Attr, rule)
}

// ExemptFromTFLint reports whether a tflint-ignore comment for the rule is on the target or on its tags.
func (t *Target) ExemptFromTFLint(rule string) bool {
	b := t.Base()
	tags := t.Site.Attr
	return rule != "" && slices.ContainsFunc(t.table.File(b.File).Directives, func(d module.Directive) bool {
		onTags := tags != nil && tags.File == b.File && covers(d, tags.Start)
		names := slices.Contains(d.Rules, rule) || slices.Contains(d.Rules, "all")
		return d.TFLint && names && (onTags || covers(d, b.Start))
	})
}

// named reports whether a glob names a resource's type or address, or a call's address or source.
func named(globs []string, d *module.Decl) bool {
	switch {
	case len(globs) == 0:
		return false
	case d.Provider != nil:
		return namesAddress(globs, d, d.Address())
	case d.Call != nil:
		return namesAddress(globs, d, d.Address()) || glob.Address(globs, d.Call.Source)
	}
	return glob.Type(globs, d.Resource.Type) || namesAddress(globs, d, d.Address())
}

// namesAddress also lets "module.a.*" name the call itself.
func namesAddress(globs []string, d *module.Decl, address string) bool {
	return slices.ContainsFunc(globs, func(g string) bool {
		return glob.Address([]string{g}, address) || (d.Call != nil && glob.Address([]string{strings.TrimSuffix(g, ".*")}, address))
	})
}

// Unwanted reports whether --skip names a block, by itself or by the full address of one of its instances.
func (tab *Table) Unwanted(d *module.Decl) bool {
	skip := tab.Settings.Skip
	if len(skip) == 0 {
		return false
	}
	return named(skip, d) || slices.ContainsFunc(tab.Instances(d.Module), func(in *eval.Instance) bool {
		return in.Parent != nil && !tab.BelowSkipped(in) && namesAddress(skip, d, in.Address+d.Address())
	})
}

// SkippedCall reports whether a call is to be left alone.
func (tab *Table) SkippedCall(call *module.Call) bool {
	return tab.Spare(call.Module) || tab.Unwanted(call.Decl) || tab.exemptBlock(call.Decl, nil, diag.MissingTags)
}

// Spare reports whether auto leaves a module alone: nothing calls it, and a caller would tag it through its provider's defaults.
func (tab *Table) Spare(m *module.Module) bool {
	if !tab.Group.RootsKeepTags() || !m.Library() {
		return false
	}
	return tab.spare.Of(m, func() bool {
		lacksDefaults := func(cloud catalog.Cloud) bool { return !catalog.HasDefaults(cloud.Provider().Type, catalog.Version{}) }
		isUsed := slices.ContainsFunc(m.Callers, func(c *module.Call) bool { return !tab.Spare(c.Module) })
		mayBeUsed := isUsed || m.CalledElsewhere || m.CalledBySubproject
		return !mayBeUsed && !slices.ContainsFunc(ordered.Collect(m.WithCalled(), tab.cloudsIn), lacksDefaults)
	})
}

// BelowSkipped reports whether some call on the way to a module instance is to be left alone.
func (tab *Table) BelowSkipped(in *eval.Instance) bool {
	return in.Parent != nil && tab.belowSkipped.Of(in, func() bool { return tab.BelowSkipped(in.Parent) || tab.SkippedCall(in.Call) })
}
