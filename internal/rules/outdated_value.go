package rules

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// outdatedValue gives a key its new value. With --replace-value Stage=prd=prod:
//
//	tags = { Stage = "prd" }    =>    tags = { Stage = "prod" }
//
// Where the tag refers to a variable or local that serves nothing else, the value changes there.
var outdatedValue = &Check{
	Name:     "outdated value",
	Rules:    []*diag.Rule{diag.OutdatedValue},
	Requires: []*Check{renamedKey}, // values are named by the new key
	Run: func(p *Pass) {
		v := revaluing{p, map[moduleExpr]*edit.Proposal{}, map[hclsyntax.Expression]string{}}
		var tags []*writtenTag
		for _, w := range p.written {
			if w.Value != nil && w.operations.Revalues(w.newKey()) && p.wants(w, diag.OutdatedValue) {
				tags, v.keyOf[syntax.Bare(w.Value)] = append(tags, w), w.Key
			}
		}
		for _, w := range tags {
			if _, isSet := w.operations.Set[w.newKey()]; isSet {
				v.set(w)
			} else {
				v.replace(w)
			}
		}
	},
}

type revaluing struct {
	*Pass
	done  map[moduleExpr]*edit.Proposal
	keyOf map[hclsyntax.Expression]string // by the expression that is its value
}

type moduleExpr struct {
	module *module.Module
	expr   hclsyntax.Expression
}

// set writes the value in the place of the tag's expression, unless that only refers to literals which can change instead.
func (p revaluing) set(w *writtenTag) {
	wanted := w.operations.Set[w.newKey()]
	values, all := p.Code.ValuesOf(w.WrittenTag)
	values = slices.DeleteFunc(values, func(v table.WrittenValue) bool { return v.Text == wanted })
	servesMore := func(v table.WrittenValue) bool { return p.otherUse(w, v) != "" }
	other := func(v *eval.Value) bool { return v.Kind != eval.Null && !v.Same(eval.Text(wanted)) }
	switch _, isReference := flow.Named(w.Value); {
	case all && len(values) == 0:
	case all && isReference && !slices.ContainsFunc(values, servesMore):
		for _, v := range values {
			p.change(w, v, wanted, nil)
		}
	case slices.ContainsFunc(p.Code.Evaluations(w.Place.Module, w.ValueAttr, w.Value), other):
		place := eval.Place{Module: w.Place.Module, Attr: w.ValueAttr, Offset: w.Value.Range().Start.Byte}
		var b *diag.Blocker
		if slices.ContainsFunc(p.Code.Evaluations(w.Place.Module, w.ValueAttr, w.Value), (*eval.Value).Nullable) {
			b = diag.HeldBack.Blocks("its expression may be null, which sets no tag; change it by hand")
		}
		p.change(w, table.WrittenValue{Place: place, Expr: w.Value}, wanted, b)
	}
}

func (p revaluing) replace(w *writtenTag) {
	outdated := func(text string) bool { return w.operations.NewValue(w.newKey(), text) != text }
	values, all := p.Code.ValuesOf(w.WrittenTag)
	for _, v := range values {
		if !outdated(v.Text) {
			continue
		}
		var b *diag.Blocker
		if where := p.otherUse(w, v); where != "" {
			b = diag.HeldBack.Blocks("the same value is also used %s; give the tag a value of its own", where)
		}
		all = true // its finding will do
		p.change(w, v, w.operations.NewValue(w.newKey(), v.Text), b)
	}
	worksOutOutdated := func(v *eval.Value) bool {
		text, known := v.String()
		return known && outdated(text)
	}
	if !all && slices.ContainsFunc(p.Code.Evaluations(w.Place.Module, w.ValueAttr, w.Value), worksOutOutdated) {
		p.Warn(w.at(w.Place).Says(diag.NotRewritten, "%q has an outdated value that is not written out; change it by hand", w.Key))
	}
}

// otherUse returns where a literal that a tag refers to is anything else than that tag's value, or "".
func (p revaluing) otherUse(w *writtenTag, v table.WrittenValue) string {
	if v.Within(w.WrittenTag) {
		return ""
	}
	return p.Code.OtherUse(v, w.Key, w.newKey())
}

func (p revaluing) change(w *writtenTag, v table.WrittenValue, value string, b *diag.Blocker) {
	d := w.at(v.Place).Says(diag.OutdatedValue, "%q has an outdated value", w.newKey())
	at := moduleExpr{v.Place.Module, syntax.Bare(v.Expr)}
	if earlier, done := p.done[at]; done {
		if w.changed = w.changed || earlier != nil; earlier != nil {
			p.Credit(earlier, d.Affects)
			p.alters(w)
		}
		return
	}
	keys := guard.Keys{Altered: []eval.Entry{{Key: w.Key, Value: eval.Text(value)}}}
	if b = cmp.Or(b, p.operationBlocker(w, d, keys, p.harmlessRead)); b != nil {
		p.done[at] = nil
		p.Warn(d.NotFixed(b))
		return
	}
	fix := edit.Fix{Attr: v.Place.Attr, Change: splice.NewValue(v.Expr, value)}
	if w.renaming != nil {
		fix.After = []*edit.Proposal{w.renaming}
	}
	p.done[at], w.changed = p.Propose(d, fix), true
	p.alters(w)
}

// harmlessRead reports whether a use reads a key only to show it, to test it, or to give it to another tag of that key.
func (p revaluing) harmlessRead(u table.Use) bool {
	if u.Kind != table.OneKey {
		return false
	}
	reads := u.Reads()
	passedOn := len(reads) > 0 && !slices.ContainsFunc(reads, func(r table.Read) bool { return p.keyOf[r.Whole] != u.Key })
	shown := u.Attr.Parent.Type == "output" && len(u.Module.Callers) == 0
	return passedOn || shown
}
