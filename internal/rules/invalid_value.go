package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// invalidValue reports a required key's value where it is written, if every value that it can have is wrong.
// With --require Stage=prod,test:
//
//	locals {
//	  tags = { Stage = "prdo" }
//	}
var invalidValue = &Check{
	Name:     "invalid value",
	Rules:    []*diag.Rule{diag.InvalidValue},
	Requires: []*Check{missingTags, tagValues, outdatedValue},
	Run: func(p *Pass) {
		for _, rule := range p.Settings.Require {
			for q := range p.requirements(rule) {
				state, e := q.in(p.afterOperations(q.set.Final))
				if state != Present {
					// The edits may bring the key, with a value that is written somewhere already.
					state, e = q.in(p.planned(q))
				}
				if state == Present && q.Wants(diag.InvalidValue) {
					checkValue(p, q, e)
				}
			}
		}
	},
}

func checkValue(p *Pass, q requirement, e eval.Entry) {
	values, all := e.Value.Possible()
	allowed := func(v *eval.Value) bool {
		text, _ := v.String()
		problem, _ := q.rule.CheckValue(q.Kind, text)
		return problem == ""
	}
	if !all || slices.ContainsFunc(values, allowed) || q.In.Absent(q.Decl) {
		return
	}
	setting := p.Values(q.Entry()).Proposals[e.Key]
	for _, v := range values {
		d := wrongValue(q, e, v)
		if n := slices.IndexFunc(setting, func(proposal *edit.Proposal) bool { return proposal.Overwrites(d.Position) }); n >= 0 {
			p.Credit(setting[n], d.Affects)
		} else {
			p.Report(d)
		}
	}
}

func wrongValue(q requirement, e eval.Entry, v *eval.Value) *diag.Diagnostic {
	text, _ := v.String()
	problem, suggestion := q.rule.CheckValue(q.Kind, text)
	d := q.Cause(v.At, e.At).OnKey(q.rule.Key).Affecting(q.Affected())
	switch d.Secret = v.Sensitive || e.Value.Sensitive; {
	case d.Secret || text == "": // a suggestion would give a secret away too
		return d.Says(diag.InvalidValue, "the value of %q %s", e.Key, problem)
	case suggestion != "":
		return d.Says(diag.InvalidValue, "the value %q of %q %s; did you mean %q? Then use --replace-value %s",
			text, e.Key, problem, suggestion, shell.Word(e.Key+"="+text+"="+suggestion))
	}
	return d.Says(diag.InvalidValue, "the value %q of %q %s; change it with --replace-value %s",
		text, e.Key, problem, shell.Word(e.Key+"="+text+"=NEW"))
}
