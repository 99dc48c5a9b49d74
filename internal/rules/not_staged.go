package rules

import (
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
)

var NotStaged = diag.NewRule("not-staged", diag.Error, "The commit lacks a file that its tags depend on.")

// notStaged reports, under --staged, shared tags that the commit uses and does not declare:
//
//	resource "aws_sqs_queue" "jobs" {
//	  tags = var.tags
//	}
//
// It declares nothing. The declaration is most likely among the unstaged changes, which pre-commit hides from a hook.
var notStaged = &Check{
	Report: func(r *Review) {
		for _, m := range r.Before.Modules {
			for f := range catalog.Families {
				if r.Settings.Staged && !m.Broken() && !m.Installed {
					checkDeclared(r, r.Pass.Plan.Before().Source(m, f))
				}
			}
		}
	},
}

func checkDeclared(r *Review, s *reach.Source) {
	if !s.Missing {
		return
	}
	var uses []*diag.Diagnostic
	for _, a := range s.Module.Mentions(s.Ref) {
		uses = append(uses, diag.AtAttr(s.Module, a))
	}
	for _, call := range s.Module.Callers {
		if a := call.Attr(s.Input); a != nil {
			uses = append(uses, diag.AtAttr(call.Module, a))
		}
	}
	if len(uses) > 0 {
		file := r.Pass.Plan.Declarations.VariablesFile(s).Path
		r.Findings.Report(uses[0].Says(NotStaged, "what is staged does not declare %s; run git add %s, after declaring it there if it is not",
			s.Text, shell.Path(file)))
	}
}
