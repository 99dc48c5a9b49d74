package rules

import (
	"github.com/tagfix/tagfix/internal/formats/cfn"
	"github.com/tagfix/tagfix/internal/formats/plancheck"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
)

// stackGate returns what stands in the way of deleting the stacks once a plan is applied.
// No choice of rules lets any of it pass, since deleting a stack cannot be undone.
func stackGate(s *settings.Settings, plan string, managed []plancheck.Managed) (found []*diag.Diagnostic) {
	stacks := s.Stacks
	var candidates []cfn.Candidate
	for _, m := range managed {
		candidates = append(candidates, cfn.Candidate{Type: m.Type, Name: m.Name, IDs: m.IDs, Values: m.Values, Live: true})
	}
	for _, p := range cfn.Pair(stacks.Resources, candidates) {
		if len(p.Candidates) == 0 && !skipsResource(s, p.Resource) {
			found = append(found, notInPlan(p.Import))
		}
	}
	missing := func(rule *diag.Rule, file, format string, args ...any) {
		found = append(found, (&diag.Diagnostic{InputFile: file}).Says(rule, format, args...).Failing(true))
	}
	const listing = "also pass the output of: aws cloudformation list-stack-resources --stack-name "
	for _, stack := range stacks.Stacks {
		if !stack.Listed {
			missing(NotImported, plan, "the resources of stack %s are not known; %s", stack.Name, listing+shell.Word(stack.Name))
		}
	}
	for _, r := range stacks.Unlisted() {
		if !skipsResource(s, r) {
			d := &diag.Diagnostic{InputFile: r.File, InputLine: r.Line, Address: r.LogicalID}
			found = append(found, d.Says(NotImported, "the stack's listing lacks this %s, so nothing shows that it is imported; "+
				"save all of the output of aws cloudformation list-stack-resources again", r.Type).Failing(true))
		}
	}
	if len(stacks.Stacks)+len(stacks.Resources) == 0 {
		missing(NotImported, plan, "a template does not say what was deployed; %sNAME", listing)
	}
	for _, doubt := range stacks.Doubts {
		missing(NotRetained, doubt.File, "%s", doubt.Reason)
	}
	return append(found, unretained(stacks)...)
}

func notInPlan(i cfn.Import) *diag.Diagnostic {
	if unknownID := i.ID == "" && i.Lookup == nil && !i.Impossible && !i.StackOnly; !unknownID {
		return lacksImport(i, "is not imported by the plan, or in its state").Failing(!i.StackOnly)
	}
	d := lacksImport(i, "cannot be found in the plan without its ID")
	d.Message += " If you have seen that the plan imports it, pass --skip " + shell.Word(i.LogicalID)
	return d.Failing(true)
}
