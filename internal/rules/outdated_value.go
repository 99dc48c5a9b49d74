package rules

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/tags/written"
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
	Requires: []*Check{renamedKey}, // values are named by the new key
	Propose: func(p *Pass) {
		v := revaluing{p, map[moduleExpr]*edit.Proposal{}, map[hclsyntax.Expression]string{}, &memo.Map[valueOfKey, string]{}}
		var tags []*writtenTag
		for _, tag := range p.written {
			if tag.Value != nil && tag.operations.Revalues(tag.newKey()) && p.wants(tag, diag.OutdatedValue) {
				tags = append(tags, tag)
				v.keyOf[syntax.Bare(tag.Value)] = tag.Key
			}
		}
		for _, tag := range tags {
			if _, isSet := tag.operations.Set[tag.newKey()]; isSet {
				v.set(tag)
			} else {
				v.replace(tag)
			}
		}
	},
}

type revaluing struct {
	pass  *Pass
	done  map[moduleExpr]*edit.Proposal
	keyOf map[hclsyntax.Expression]string // by the expression that is its value
	uses  *memo.Map[valueOfKey, string]   // see otherUse
}

type valueOfKey struct {
	moduleExpr
	key string
}

type moduleExpr struct {
	module *module.Module
	expr   hclsyntax.Expression
}

// set writes the value in the place of the tag's expression, unless that only refers to literals which can change instead.
func (p revaluing) set(tag *writtenTag) {
	set := tag.operations.Set[tag.newKey()]
	if set.Expression || set.Unworkable {
		p.setExpression(tag, set)
		return
	}
	wanted := set.Text
	values, all := written.ValuesOf(p.pass.Table, tag.Tag)
	values = slices.DeleteFunc(values, func(v written.Value) bool { return v.Text == wanted })
	servesMore := func(v written.Value) bool { return p.otherUse(tag, v) != "" }
	other := func(v *eval.Value) bool { return v.Kind != eval.Null && !v.Same(eval.Text(wanted)) }
	_, isReference := flow.Named(tag.Value)
	switch {
	case all && len(values) == 0:
	case all && isReference && !slices.ContainsFunc(values, servesMore):
		for _, v := range values {
			p.change(tag, v, set, nil)
		}
	case slices.ContainsFunc(p.pass.Table.Evaluations(tag.Place.Module, tag.ValueAttr, tag.Value), other):
		place := eval.PlaceOf(tag.Place.Module, tag.ValueAttr, tag.Value)
		var b *diag.Blocker
		if slices.ContainsFunc(p.pass.Table.Evaluations(tag.Place.Module, tag.ValueAttr, tag.Value), (*eval.Value).Nullable) {
			b = diag.HeldBack.Blocks("its expression may be null, which sets no tag; change it by hand")
		}
		p.change(tag, written.Value{Place: place, Expr: tag.Value}, set, b)
	}
}

// setExpression writes an expression in the place of the tag's own, where its names have a meaning.
func (p revaluing) setExpression(tag *writtenTag, set settings.Value) {
	a := tag.ValueAttr
	m := tag.Place.Module
	if set.Is(a.File, tag.Value) {
		return
	}
	var b *diag.Blocker
	if a.Parent == nil || a.Parent.Type == "variable" || m.ConfigOf(a.File) != nil {
		b = diag.NotRewritten.Blocks("no expression of the module can stand here; set the key where this map is used")
	} else if why := reach.UnusableIn(p.pass.Table, m, m.Owner(a), set); why != "" {
		b = diag.NotRewritten.Blocks("%s", why)
	}
	p.change(tag, written.Value{Place: eval.PlaceOf(m, a, tag.Value), Expr: tag.Value}, set, b)
}

// replace changes each outdated literal that the tag's value may come from.
func (p revaluing) replace(tag *writtenTag) {
	outdated := func(text string) bool { return tag.operations.NewValue(tag.newKey(), text) != text }
	values, all := written.ValuesOf(p.pass.Table, tag.Tag)
	for _, v := range values {
		if !outdated(v.Text) {
			continue
		}
		var b *diag.Blocker
		if where := p.otherUse(tag, v); where != "" {
			b = diag.HeldBack.Blocks("the same value is also used %s; give the tag a value of its own", where)
		}
		all = true // its finding will do
		p.change(tag, v, settings.Value{Text: tag.operations.NewValue(tag.newKey(), v.Text)}, b)
	}
	worksOutOutdated := func(v *eval.Value) bool {
		text, known := v.String()
		return known && outdated(text)
	}
	if !all && slices.ContainsFunc(p.pass.Table.Evaluations(tag.Place.Module, tag.ValueAttr, tag.Value), worksOutOutdated) {
		p.pass.Plan.Warn(tag.at(tag.Place).Says(diag.NotRewritten, "%q has an outdated value that is not written out; change it by hand", tag.Key))
	}
}

// otherUse returns where a literal that a tag refers to is anything else than that tag's value, or "".
func (p revaluing) otherUse(tag *writtenTag, v written.Value) string {
	if v.Within(tag.Tag) {
		return ""
	}
	if len(p.pass.Settings.At) > 0 {
		return "outside the block"
	}

	// For a literal in a Terragrunt file, one answer holds for all units.
	question := valueOfKey{moduleExpr{v.Place.Module, v.Expr}, tag.Key}
	if v.Place.Module.ConfigOf(v.Place.Attr.File) != nil {
		question.module = nil
	}
	return p.uses.Of(question, func() string { return written.OtherUse(p.pass.Table, v, tag.Key, tag.newKey()) })
}

// change proposes a new value for one literal, or warns why not. Several tags may share that literal.
func (p revaluing) change(tag *writtenTag, v written.Value, value settings.Value, b *diag.Blocker) {
	d := tag.at(v.Place).Says(diag.OutdatedValue, "%q has an outdated value", tag.newKey())
	at := moduleExpr{v.Place.Module, syntax.Bare(v.Expr)}
	if earlier, done := p.done[at]; done {
		tag.changed = tag.changed || earlier != nil
		if earlier != nil {
			earlier.Credit(d.Affects)
		}
		return
	}
	keys := guard.Keys{Altered: []eval.Entry{{Key: tag.Key, Value: p.pass.Table.ValueOf(v.Place.Module, value)}}}
	b = cmp.Or(b, p.pass.operationBlocker(tag, d, keys, p.harmlessRead))
	if b != nil {
		p.done[at] = nil
		p.pass.Plan.Warn(d.NotFixed(b))
		return
	}
	fix := edit.Fix{Attr: v.Place.Attr, Change: splice.NewExpression(v.Expr, value.Pair().Written())}
	if tag.renaming != nil {
		fix.After = []*edit.Proposal{tag.renaming}
	}
	p.done[at] = p.pass.Plan.Propose(d, fix)
	tag.changed = true
}

// harmlessRead reports whether a use reads a key only to show it, to test it, or to give it to another tag of that key.
func (p revaluing) harmlessRead(u table.Use) bool {
	if u.Kind != table.OneKey {
		return false
	}
	reads := written.Reads(u)
	passedOn := len(reads) > 0 && !slices.ContainsFunc(reads, func(r written.Read) bool { return p.keyOf[r.Whole] != u.Key })
	shown := u.Attr.Parent.Type == "output" && len(u.Module.Callers) == 0
	return passedOn || shown
}
