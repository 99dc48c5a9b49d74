package rules

import (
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
		for _, rule := range r.After.Required() {
			for q := range requirements(r.After.EnvironmentRows(), rule) {
				if q.row.Wants(diag.InvalidValue) {
					checkValue(r, q)
				}
			}
		}
	},
}

func checkValue(r *Review, q requirement) {
	state, e := q.in(q.set.Final)
	if state != Present {
		return
	}
	switch q.standing() {
	case Invalid:
		values, _ := e.Value.Possible()
		for _, v := range values {
			r.Report(q.row, wrongValue(q, e, v))
		}
	case Unverified:
		d := q.row.Blame(e.At).Says(diag.Unknown, "whether the value of %q is allowed cannot be known here; --verify-plan settles it", e.Key)
		if q.row.Wants(diag.Unknown) {
			r.Report(q.row, d.OnKey(q.rule.Key).Failing(r.Settings.FailOnUnknown))
		}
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
			text, e.Key, problem, suggestion, shell.Word(e.Key+"="+text+"="+suggestion)+q.scope())
	}
	return d.Says(diag.InvalidValue, "the value %q of %q %s; change it with --replace-value %s",
		text, e.Key, problem, shell.Word(e.Key+"="+text+"=NEW")+q.scope())
}
