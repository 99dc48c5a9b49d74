package rules

import (
	"fmt"

	"github.com/tagfix/tagfix/internal/formats/cfn"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
)

var NotImported = diag.NewRule("not-imported", diag.Warning, "A resource of the CloudFormation stack has no Terraform counterpart.")

// notImported lists the stack's resources for which the code has nothing such as this, and with --imports it writes it:
//
//	import {
//	  to = aws_sqs_queue.jobs
//	  id = "https://sqs.eu-west-1.amazonaws.com/123456789012/jobs"
//	}
//
// It sees the whole run, since with a stack all modules are loaded as one group.
var notImported = &Check{
	Requires: []*Check{stackOrigins},
	Propose: func(p *Pass) {
		if len(p.lacking) == 0 {
			return
		}
		w := newImportWriter(p)
		for _, i := range p.lacking {
			if skipsResource(p.Settings, i.Resource) {
				continue
			}
			marked := p.marked[i.Resource]
			canWrite := i.ID != "" || i.Lookup != nil
			switch {
			case p.Settings.Imports && canWrite:
				w.write(i, marked)
			case marked == nil:
				p.Plan.Report(lacksImport(i, "has no Terraform counterpart yet"))
			}
		}
	},
}

// skipsResource reports whether the user has named a resource, or its type, as one that needs no import.
func skipsResource(s *settings.Settings, r *cfn.Resource) bool {
	return glob.Address(s.Skip, r.LogicalID) || glob.Type(s.Skip, r.Type)
}

// lacksImport says what is wrong with a stack's resource, and the way out.
func lacksImport(i cfn.Import, problem string) *diag.Diagnostic {
	d := &diag.Diagnostic{InputFile: i.File, InputLine: i.Line, Address: i.LogicalID}
	d.Says(NotImported, "%s %q %s", i.Type, i.PhysicalID, problem)
	switch {
	case i.StackOnly:
		d.Says(NotImported, "%s exists only in the stack, so there is nothing to import or to retain", i.Type).Severity = diag.Note
	case i.Impossible:
		d.Message += fmt.Sprintf(". %s When that is settled, pass --skip %s", i.Advice, shell.Word(i.LogicalID))
	case i.Advice == "":
		d.Message += fmt.Sprintf("; import it as %s, with -w --imports", i.To)
	case i.To == "":
		d.Message += ". " + i.Advice
	default:
		d.Message += fmt.Sprintf("; import it as %s.%s. %s", i.To, i.Name(), i.Advice)
	}
	return d
}
