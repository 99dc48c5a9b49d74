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
	Report: func(r *Review) {
		for _, d := range unretained(r.Settings.Stacks) {
			r.Findings.Report(d)
		}
	},
}

func unretained(stacks cfn.Input) (found []*diag.Diagnostic) {
	for _, res := range stacks.Unretained() {
		d := &diag.Diagnostic{InputFile: res.File, InputLine: res.Line, Address: res.LogicalID}
		found = append(found, d.Says(NotRetained, "%s", res.Reason))
	}
	return found
}
