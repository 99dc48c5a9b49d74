package checks

import "github.com/tagfix/tagfix/internal/diag"

var NotImported = diag.NewRule("not-imported", diag.Warning, "A resource of the CloudFormation stack has no Terraform counterpart.")

// notImported lists the stack's resources for which the code has nothing such as:
//
//	import {
//	  to = aws_sqs_queue.jobs
//	  id = "https://sqs.eu-west-1.amazonaws.com/123456789012/jobs"
//	}
//
// It sees the whole run, since with a stack all modules are loaded as one group.
var notImported = &Check{
	Name:     "not imported",
	Rules:    []*diag.Rule{NotImported},
	Requires: []*Check{stackOrigins},
	Run: func(p *Pass) {
		for _, r := range p.Settings.Stacks.Resources {
			if !p.imported[r] {
				d := &diag.Diagnostic{InputFile: r.File, InputLine: r.Line, Address: r.LogicalID}
				p.Report(d.Says(NotImported, "%s %q has no Terraform counterpart yet; add an import block for it, with its resource", r.Type, r.PhysicalID))
			}
		}
	},
}
