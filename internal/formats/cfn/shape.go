package cfn

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/tagfix/tagfix/internal/textfile"
)

const (
	describeStacks = "`aws cloudformation describe-stacks --stack-name NAME --output json`"
	listResources  = "`aws cloudformation list-stack-resources --stack-name NAME --output json`"
	eitherCommand  = describeStacks + " or " + listResources

	// describeLimit is where describe-stack-resources stops, without saying so.
	describeLimit = 100
)

// output has exactly one of its lists set, once decode has accepted it.
type output struct {
	Stacks                 []stackOutput
	StackResources         []json.RawMessage
	StackResourceSummaries []json.RawMessage
	NextToken              string
}

type stackOutput struct {
	StackName, StackStatus string
	StackID, ParentID      string
	Tags                   []struct{ Key, Value string }
	Parameters             []struct{ ParameterKey, ParameterValue, ResolvedValue string }
	Outputs                []struct{ OutputKey, OutputValue, ExportName string }
}

func decode(doc Document) (output, error) {
	var out output
	if err := json.Unmarshal(doc.Text, &out); err != nil {
		if json.Valid(doc.Text) && !bytes.HasPrefix(bytes.TrimSpace(doc.Text), []byte("{")) {
			return out, fmt.Errorf("%s: is only a piece of the output; save %s without --query", doc.Name, eitherCommand)
		}
		return out, fmt.Errorf("%w (expected the output of %s)", textfile.ExplainJSON(doc.Name, doc.Text, err), eitherCommand)
	}

	// Exactly one of the lists must be there.
	command := listResources
	lists := 0
	for _, present := range []bool{out.Stacks != nil, out.StackResources != nil, out.StackResourceSummaries != nil} {
		if present {
			lists++
		}
	}
	if out.Stacks != nil {
		command = describeStacks
	}
	switch {
	case lists == 0:
		return out, fmt.Errorf("%s: %s; pass a template, or the output of %s", doc.Name, otherKind(doc.Text), eitherCommand)
	case lists > 1:
		return out, fmt.Errorf("%s: mixes the output of several commands; save each in its own file", doc.Name)
	case out.NextToken != "":
		return out, fmt.Errorf("%s: is only one page of the output (it has a NextToken); run %s without --max-items or --no-paginate",
			doc.Name, command)
	case len(out.Stacks)+len(out.StackResources)+len(out.StackResourceSummaries) == 0:
		return out, fmt.Errorf("%s: lists nothing; check the region and the profile, and run %s", doc.Name, command)
	case len(out.StackResources) == describeLimit:
		return out, fmt.Errorf("%s: may be incomplete, since describe-stack-resources stops at %d resources; run %s instead",
			doc.Name, describeLimit, command)
	}
	return out, nil
}

// otherKind names JSON that is not the output of one of the three commands.
func otherKind(data []byte) string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(data, &fields) // The caller has decoded it as an object.
	for _, kind := range []struct{ field, description string }{
		{"StackSummaries", "is the output of list-stacks, which has no tags"},
		{"StackEvents", "is the output of describe-stack-events"},
		{"StackResourceDrifts", "is the output of describe-stack-resource-drifts"},
		{"StackResourceDetail", "is the output of describe-stack-resource, which has one resource only"},
		{"ChangeSetId", "is a change set"},
		{"StackSet", "is a stack set"},
		{"terraform_version", "is a Terraform plan or state"},
		{"StackName", "is only a piece of the output, as --query leaves it"},
		{"LogicalResourceId", "is only a piece of the output, as --query leaves it"},
	} {
		if _, ok := fields[kind.field]; ok {
			return kind.description
		}
	}
	return "does not describe stacks or their resources"
}
