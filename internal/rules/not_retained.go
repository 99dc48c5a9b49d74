package rules

import (
	"github.com/tagfix/tagfix/internal/formats/cfn"
	"github.com/tagfix/tagfix/internal/tags/diag"
)

var NotRetained = diag.NewRule("not-retained", diag.Error, "A resource would be deleted with its CloudFormation stack.")

// notRetained lists the resources in a stack's template that lack the last line here:
//
//	Jobs:
//	  Type: AWS::SQS::Queue
//	  DeletionPolicy: Retain
var notRetained = &Check{
	Name:  "not retained",
	Rules: []*diag.Rule{NotRetained},
	Run: func(p *Pass) {
		for _, d := range unretained(p.Settings.Stacks) {
			p.Report(d)
		}
	},
}

func unretained(stacks cfn.Input) (found []*diag.Diagnostic) {
	for _, r := range stacks.Unretained() {
		d := &diag.Diagnostic{InputFile: r.File, InputLine: r.Line, Address: r.LogicalID}
		found = append(found, d.Says(NotRetained, "%s", r.Reason))
	}
	return found
}
