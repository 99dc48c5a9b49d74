package analyze

import (
	"github.com/tagfix/tagfix/internal/fix/baseline"
	"github.com/tagfix/tagfix/internal/tags/diag"
)

// A Baseline is findings that are known already. For [Options.Known].
type Baseline struct{ known *baseline.Baseline }

// ReadBaseline takes what [FormatBaseline] wrote, or a saved JSON report, as UTF-8. Errors start with name.
func ReadBaseline(name string, data []byte) (*Baseline, error) {
	known, err := baseline.Read(name, data)
	if err != nil {
		return nil, err
	}
	return &Baseline{known}, nil
}

// FormatBaseline returns the baseline file for some findings.
func FormatBaseline(findings []Finding) []byte { return baseline.Format(toMatch(findings)) }

// Refreshed is [FormatBaseline] for a run on some paths. It keeps the entries of each module that those do not cover,
// given its directory in the project.
func (b *Baseline) Refreshed(findings []Finding, covers func(module string) bool) []byte {
	fresh := toMatch(findings)
	kept := b.known.Outside(covers)

	// A run also sees some findings that stand outside its paths.
	var lacking []baseline.Entry
	for i, isKept := range baseline.New(kept).Has(fresh) {
		if !isKept {
			lacking = append(lacking, fresh[i])
		}
	}
	return baseline.Format(append(kept, lacking...))
}

func toMatch(findings []Finding) (all []baseline.Entry) {
	for _, f := range findings {
		one := baseline.Entry{Rule: string(f.Rule), Module: f.Module, Address: f.Address, Key: f.Key, File: f.File, Message: f.Message}
		for _, r := range f.Resources {
			one.Affects = append(one.Affects, diag.Affected(r))
		}
		all = append(all, one)
	}
	return all
}
