package rules

import "time"

// comments remarks on exemptions that do not say what their author meant, or no longer hold.
//
//	# tagfix:ignore missing-tag
//	# tagfix:ignore until=2020-01-31
var comments = &Check{Report: checkComments}

func checkComments(r *Review) {
	for _, m := range r.Before.Modules {
		for _, f := range m.Files {
			for _, d := range f.Directives {
				line, _ := f.Position(d.At)
				switch {
				case d.TFLint || !f.Selected:
				case r.Before.Misspelt(d) != "":
					r.Findings.Notice("%s:%d: %q is neither a rule nor until=YYYY-MM-DD, so this comment exempts from every rule; put a reason after --",
						f.Path, line, r.Before.Misspelt(d))
				case r.Before.Expired(d):
					r.Findings.Notice("%s:%d: this exemption ended on %s; remove the comment, or move its date", f.Path, line, d.Until.Format(time.DateOnly))
				}
			}
		}
	}
}
