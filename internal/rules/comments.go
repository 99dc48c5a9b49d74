package rules

import "time"

// comments remarks on exemptions that do not say what their author meant, or no longer hold.
//
//	# tagfix:ignore missing-tag
//	# tagfix:ignore until=2020-01-31
var comments = &Check{Name: "comments", Run: checkComments}

func checkComments(p *Pass) {
	for _, m := range p.Code.Modules {
		for _, f := range m.Files {
			for _, d := range f.Directives {
				switch line, _ := f.Position(d.At); {
				case d.TFLint || !f.Selected:
				case p.Code.Misspelt(d) != "":
					p.Notice("%s:%d: %q is neither a rule nor until=YYYY-MM-DD, so this comment exempts from every rule; put a reason after --",
						f.Path, line, p.Code.Misspelt(d))
				case p.Code.Expired(d):
					p.Notice("%s:%d: this exemption ended on %s; remove the comment, or move its date", f.Path, line, d.Until.Format(time.DateOnly))
				}
			}
		}
	}
}
