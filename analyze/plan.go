package analyze

import (
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
)

// A PlanResult is what a saved plan shows.
type PlanResult struct {
	TagOnly  int // resources that change in their tags alone
	Findings []Finding
	Harmless []HarmlessChange
	KeysOnly bool       // Options.Disable names unexpected-change, so only the required keys were judged
	Stack    *StackGate // nil without Options.CloudFormation
}

// A HarmlessChange is one that a resource shows only because it is being imported.
type HarmlessChange struct{ Address, Reason string }

// A StackGate qualifies a result that has no errors, by which the stack can be deleted once the plan is applied.
type StackGate struct {
	Undeployed []string // the templates that are plain files, of which nothing shows that they are deployed
}

// CheckPlan reads the output of "show -json" for a plan. It has a finding for each change that is more than tags,
// for each requirement in o that the planned tags break, and for each resource of o's stacks that is not both imported
// and retained. It reads no configuration.
func CheckPlan(o Options, file string) (PlanResult, error) {
	s, err := o.settings()
	if err != nil {
		return PlanResult{}, err
	}
	verdict, err := rules.VerifyPlan(s, file)
	result := PlanResult{TagOnly: verdict.TagOnly, KeysOnly: verdict.KeysOnly, Findings: ordered.Map(verdict.Found, findingOf)}
	for _, h := range verdict.Harmless {
		result.Harmless = append(result.Harmless, HarmlessChange{h.Address, h.Message})
	}
	if s.Stacks.Given() {
		result.Stack = &StackGate{}
	}
	for _, t := range s.Stacks.Templates {
		if !t.Deployed {
			result.Stack.Undeployed = append(result.Stack.Undeployed, t.File)
		}
	}
	return result, err
}
