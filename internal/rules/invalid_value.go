package rules

import (
	"slices"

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
	Report: func(r *Review) {
		for _, rule := range r.Settings.Require {
			for q := range requirements(r.After.Rows, rule) {
				if state, e := q.in(q.set.Final); state == Present && q.row.Wants(diag.InvalidValue) {
					checkValue(r, q, e)
				}
			}
		}
	},
}

func checkValue(r *Review, q requirement, e eval.Entry) {
	values, all := e.Value.Possible()
	allowed := func(v *eval.Value) bool {
		problem, _ := q.rule.CheckValue(q.row.Kind, v.Text())
		return problem == ""
	}
	if !all || slices.ContainsFunc(values, allowed) {
		return
	}
	for _, v := range values {
		r.Report(q.row, wrongValue(q, e, v))
	}
}

func wrongValue(q requirement, e eval.Entry, v *eval.Value) *diag.Diagnostic {
	text := v.Text()
	problem, suggestion := q.rule.CheckValue(q.row.Kind, text)
	d := q.row.Blame(v.At, e.At).OnKey(q.rule.Key)
	d.Secret = v.Withheld() || e.Value.Withheld()
	switch {
	case d.Secret || text == "": // a suggestion would give a secret away too
		return d.Says(diag.InvalidValue, "the value of %q %s", e.Key, problem)
	case suggestion != "":
		return d.Says(diag.InvalidValue, "the value %q of %q %s; did you mean %q? Then use --replace-value %s",
			text, e.Key, problem, suggestion, shell.Word(e.Key+"="+text+"="+suggestion))
	}
	return d.Says(diag.InvalidValue, "the value %q of %q %s; change it with --replace-value %s",
		text, e.Key, problem, shell.Word(e.Key+"="+text+"=NEW"))
}
