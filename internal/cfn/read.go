package cfn

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
)

// Read takes the output of describe-stacks, describe-stack-resources and
// list-stack-resources in any mix. It leaves out what was deleted, though not
// what a deletion retained, and resources that exist only in CloudFormation.
func Read(docs []Document) (Input, error) {
	r := reader{stacks: map[string]Stack{}, seen: map[[3]string]int{}}
	var errs []error
	for _, doc := range docs {
		switch out, err := decode(doc); {
		case err != nil:
			errs = append(errs, err)
		case out.Stacks != nil:
			errs = append(errs, r.addStacks(doc.Name, out.Stacks))
		default:
			errs = append(errs, r.addResources(doc, slices.Concat(out.StackResources, out.StackResourceSummaries)))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return Input{}, err
	}
	return r.input(), nil
}

type reader struct {
	stacks    map[string]Stack
	resources []Resource
	seen      map[[3]string]int // places in resources, by type and IDs
}

func (r *reader) addStacks(file string, stacks []stackOutput) error {
	live := 0
	for i, out := range stacks {
		if out.StackName == "" || (out.StackStatus == "" && out.Tags == nil) {
			return fmt.Errorf("%s: stack %d lacks its name or its tags; save the output of %s without --query", file, i+1, describeStacks)
		}
		// A stack under review is an empty shell for a change set.
		if out.StackStatus == "DELETE_COMPLETE" || out.StackStatus == "REVIEW_IN_PROGRESS" {
			continue
		}
		live++
		stack := Stack{Name: out.StackName, Tags: map[string]string{}, Described: true}
		for _, tag := range out.Tags {
			if tag.Key == "" {
				return fmt.Errorf("%s: stack %q has a tag without a key; save the output of %s unchanged", file, stack.Name, describeStacks)
			}
			if !catalog.AWS.Provider().Reserves(tag.Key) {
				stack.Tags[tag.Key] = tag.Value
			}
		}
		if earlier, ok := r.stacks[stack.Name]; ok && !maps.Equal(earlier.Tags, stack.Tags) {
			return fmt.Errorf("%s: stack %q was already given, with other tags; pass only the current output of %s",
				file, stack.Name, describeStacks)
		}
		r.stacks[stack.Name] = stack
	}
	if live == 0 {
		return fmt.Errorf("%s: holds only stacks that are deleted or not yet created; pass the output of %s from while the stack exists",
			file, describeStacks)
	}
	return nil
}

func (r *reader) addResources(doc Document, items []json.RawMessage) error {
	rest, line := doc.JSON, 1
	for _, item := range items {
		skipped := max(0, bytes.Index(rest, item))
		line += countLines(rest[:skipped])
		rest = rest[skipped:]

		var out struct{ StackName, LogicalResourceID, PhysicalResourceID, ResourceType, ResourceStatus string }
		if err := json.Unmarshal(item, &out); err != nil || out.LogicalResourceID == "" || out.ResourceType == "" {
			return fmt.Errorf("%s:%d: this resource lacks its logical ID or its type; save the output of %s without --query",
				doc.Name, line, listResources)
		}
		if out.ResourceStatus == "DELETE_COMPLETE" || out.PhysicalResourceID == "" || isPseudo(out.ResourceType) {
			continue
		}
		// Both commands may have been given for one stack, and only one names it.
		identity := [3]string{out.ResourceType, out.LogicalResourceID, out.PhysicalResourceID}
		if i, ok := r.seen[identity]; ok {
			r.resources[i].Stack = cmp.Or(r.resources[i].Stack, out.StackName)
			continue
		}
		r.seen[identity] = len(r.resources)
		r.resources = append(r.resources, Resource{
			Stack: out.StackName, LogicalID: out.LogicalResourceID, PhysicalID: out.PhysicalResourceID, Type: out.ResourceType,
			File: doc.Name, Line: line + countLines(item[:max(0, bytes.Index(item, []byte(`"LogicalResourceId"`)))]),
		})
	}
	return nil
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

func isPseudo(resourceType string) bool {
	return resourceType == "AWS::CDK::Metadata" || strings.HasPrefix(resourceType, "AWS::CloudFormation::WaitCondition")
}

func (r *reader) input() Input {
	var onlyStack string
	if names := slices.Collect(maps.Keys(r.stacks)); len(names) == 1 {
		onlyStack = names[0]
	}
	in := Input{Resources: r.resources}
	for i, resource := range in.Resources {
		if resource.Stack == "" {
			in.Resources[i].Stack = onlyStack
		} else if _, ok := r.stacks[resource.Stack]; !ok {
			r.stacks[resource.Stack] = Stack{Name: resource.Stack}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.stacks)) {
		in.Stacks = append(in.Stacks, r.stacks[name])
	}
	return in
}
