package analyze

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// exempt reports whether a tagfix:ignore comment covers an offset for a rule.
func (g *group) exempt(f *syntax.File, offset int, rule Rule) bool {
	return slices.ContainsFunc(g.file(f).Directives, func(d project.Directive) bool {
		return !d.TFLint && covers(d, offset) && (d.Until.IsZero() || !d.Until.Before(g.today())) &&
			(len(d.Rules) == 0 || slices.Contains(d.Rules, string(rule)) || misspelt(d) != "")
	})
}

func covers(d project.Directive, offset int) bool {
	return d.Covers.Start <= offset && offset < d.Covers.End
}

// misspelt returns the word of a comment that is neither a rule nor a date.
// Such a comment exempts from every rule, since its author asked for less editing, not more.
func misspelt(d project.Directive) string {
	for _, word := range d.Rules {
		if !slices.Contains(Rules(), Rule(word)) {
			return word
		}
	}
	return d.BadDate
}

// exemptDecl reports whether a comment exempts a block, or its tag argument, from a rule.
func (g *group) exemptDecl(d *project.Decl, a *syntax.Attr, rule Rule) bool {
	return a != nil && g.exempt(a.File, a.Start, rule) ||
		slices.ContainsFunc(d.Blocks, func(b *syntax.Block) bool { return g.exempt(b.File, b.Start, rule) })
}

// wants reports whether a rule is on, and applies to t.
func (g *group) wants(t *target, rule Rule) bool {
	return g.enabled(rule) && !t.unwanted && !g.exemptDecl(t.Decl, t.site.Attr, rule)
}

// tflintExempt reports whether a tflint-ignore comment for the rule is on t or on its tags.
func (g *group) tflintExempt(t *target, rule string) bool {
	b := t.Base()
	return rule != "" && slices.ContainsFunc(g.file(b.File).Directives, func(d project.Directive) bool {
		onTags := t.site.Attr != nil && t.site.Attr.File == b.File && covers(d, t.site.Attr.Start)
		return d.TFLint && (covers(d, b.Start) || onTags) && (slices.Contains(d.Rules, rule) || slices.Contains(d.Rules, "all"))
	})
}

// matchesSkip reports whether a glob names a resource's type or address, or a call's address or source.
func matchesSkip(globs []string, d *project.Decl) bool {
	switch {
	case len(globs) == 0:
		return false
	case d.Call != nil:
		return skipsCall(globs, d.Address()) || matchesAny(globs, d.Call.Source)
	}
	return matchesAny(globs, d.Resource.Type) || matchesAny(globs, d.Address())
}

func skipsCall(globs []string, address string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return matches(glob, address) || matches(strings.TrimSuffix(glob, ".*"), address)
	})
}

// unwanted reports whether --skip names d, by itself or by the full address of one of its instances.
func (g *group) unwanted(d *project.Decl) bool {
	return matchesSkip(g.Skip, d) || len(g.Skip) > 0 && slices.ContainsFunc(g.tree.Instances(d.Module), func(in *eval.Instance) bool {
		address := in.Address + d.Address()
		return in.Parent != nil && !g.belowSkipped(in) && (matchesAny(g.Skip, address) || d.Call != nil && skipsCall(g.Skip, address))
	})
}

func (g *group) skippedCall(c *project.Call) bool {
	return g.unwanted(c.Decl) || g.exemptDecl(c.Decl, nil, MissingTags)
}

// belowSkipped reports whether some call on the way to an instance is to be left alone.
func (g *group) belowSkipped(in *eval.Instance) bool {
	if in.Parent == nil {
		return false
	}
	skipped, known := g.skippedCalls[in]
	if !known {
		skipped = g.belowSkipped(in.Parent) || g.skippedCall(in.Call)
		g.skippedCalls[in] = skipped
	}
	return skipped
}

// checkDirectives reports the comments that do not say what their author meant, or no longer hold.
func (g *group) checkDirectives() {
	for _, m := range g.modules {
		for _, f := range m.Files {
			for _, d := range f.Directives {
				if d.TFLint || !f.Selected {
					continue
				}
				line, _ := f.Position(d.At)
				if word := misspelt(d); word != "" {
					g.notices = append(g.notices, fmt.Sprintf("%s:%d: %q is neither a rule nor until=YYYY-MM-DD, so this comment exempts from every rule; put a reason after --", f.Path, line, word))
				} else if !d.Until.IsZero() && d.Until.Before(g.today()) {
					g.notices = append(g.notices, fmt.Sprintf("%s:%d: this exemption ended on %s; remove the comment, or move its date", f.Path, line, d.Until.Format("2006-01-02")))
				}
			}
		}
	}
}

func (g *group) excluded(t *target) bool { return g.file(t.Base().File).Excluded }

// matches reports whether name fits a glob in which * stands for any text and ? for one character.
// Addresses and module sources hold brackets and slashes, which path.Match would take for syntax.
func matches(glob, name string) bool {
	plain := strings.NewReplacer("/", "\x00", "[", `\[`, `\`, `\\`)
	ok, _ := path.Match(plain.Replace(glob), strings.ReplaceAll(name, "/", "\x00"))
	return ok
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return matches(glob, name) })
}
