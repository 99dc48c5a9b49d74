package cfn

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
)

// Read takes templates and the output of get-template, describe-stacks, describe-stack-resources and
// list-stack-resources in any mix. It leaves out what was deleted, though not what a deletion retained.
func Read(docs []Document) (Input, error) {
	r := reader{stacks: map[string]Stack{}}
	if err := errors.Join(ordered.Map(docs, r.add)...); err != nil {
		return Input{}, err
	}
	r.nameListings()
	r.matchTemplates()
	return r.input(), nil
}

type reader struct {
	stacks    map[string]Stack
	listings  []*listing
	templates []*Template
	doubts    []Doubt
	order     []string // the stack that each document describes alone, or "" for each new listing
}

func (r *reader) add(doc Document) error {
	if isTemplate(doc.Text) {
		t, err := readTemplate(doc)
		r.templates = append(r.templates, t)
		return err
	}
	out, err := decode(doc)
	switch {
	case err != nil:
		return err
	case out.Stacks != nil:
		return r.addStacks(doc.Name, out.Stacks)
	}
	return r.addResources(doc, slices.Concat(out.StackResources, out.StackResourceSummaries))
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
		stack := out.stack()
		if _, blank := stack.Tags[""]; blank {
			return fmt.Errorf("%s: stack %q has a tag without a key; save the output of %s unchanged", file, stack.Name, describeStacks)
		}
		if earlier, ok := r.stacks[stack.Name]; ok && !maps.Equal(earlier.Tags, stack.Tags) {
			return fmt.Errorf("%s: stack %q was already given, with other tags; pass only the current output of %s",
				file, stack.Name, describeStacks)
		}
		r.doubtStack(file, out)
		r.stacks[stack.Name] = stack
		if len(stacks) == 1 {
			r.order = append(r.order, stack.Name)
		}
	}
	if live == 0 {
		return fmt.Errorf("%s: holds only stacks that are deleted or not yet created; pass the output of %s from while the stack exists",
			file, describeStacks)
	}
	return nil
}

func (out stackOutput) stack() Stack {
	s := Stack{
		Name: out.StackName, Described: true, Nested: out.ParentID != "", arn: out.StackID, parentARN: out.ParentID,
		Tags: map[string]string{}, parameters: map[string]string{}, outputs: map[string]string{}, exports: map[string]string{},
	}
	for _, tag := range out.Tags {
		if !catalog.AWS.Provider().Reserves(tag.Key) {
			s.Tags[tag.Key] = tag.Value
		}
	}
	for _, p := range out.Parameters {
		if hidden := p.ParameterValue == "****"; !hidden {
			s.parameters[p.ParameterKey] = cmp.Or(p.ResolvedValue, p.ParameterValue)
		}
	}
	for _, o := range out.Outputs {
		s.outputs[o.OutputKey] = o.OutputValue
		if o.ExportName != "" {
			s.exports[o.ExportName] = o.OutputValue
		}
	}
	return s
}

type resourceOutput struct{ StackName, LogicalResourceID, PhysicalResourceID, ResourceType, ResourceStatus string }

func (r *reader) addResources(doc Document, items []json.RawMessage) error {
	rest := doc.Text
	line := 1
	var listings []*listing
	for _, item := range items {
		// Keep count of the line, for the findings.
		skipped := max(0, bytes.Index(rest, item))
		line += countLines(rest[:skipped])
		rest = rest[skipped:]
		var out resourceOutput
		err := json.Unmarshal(item, &out)
		idAt := bytes.Index(item, []byte(`"LogicalResourceId"`))
		// Mocks of AWS list a blank entry for a resource that they did not create.
		if blank := out == (resourceOutput{ResourceStatus: out.ResourceStatus}); err == nil && blank && idAt >= 0 {
			continue
		}
		if err != nil || out.LogicalResourceID == "" || out.ResourceType == "" {
			return fmt.Errorf("%s:%d: this resource lacks its logical ID or its type; save the output of %s without --query",
				doc.Name, line, listResources)
		}
		if unsettled(out.ResourceStatus) {
			r.doubt(doc.Name, "%s is %s; save the files again when its stack is at rest", out.LogicalResourceID, out.ResourceStatus)
		}
		if out.ResourceStatus == "DELETE_COMPLETE" || out.PhysicalResourceID == "" {
			continue
		}

		// One file may hold the resources of several stacks.
		l := ordered.First(listings, func(l *listing) bool { return l.stack == out.StackName })
		if l == nil {
			l = &listing{stack: out.StackName, stacks: r.stacks}
			listings = append(listings, l)
		}
		l.resources = append(l.resources, &Resource{
			LogicalID: out.LogicalResourceID, PhysicalID: out.PhysicalResourceID, Type: out.ResourceType,
			File: doc.Name, Line: line + countLines(item[:max(0, idAt)]), listing: l,
		})
	}
	for _, l := range listings {
		r.addListing(l)
	}
	return nil
}

// addListing passes over a repeat: both commands may have been given for one stack, and only one names it.
// A single resource in common shows nothing, since many a stage is called "prod".
func (r *reader) addListing(l *listing) {
	for _, earlier := range r.listings {
		otherStack := l.stack != "" && earlier.stack != "" && l.stack != earlier.stack
		if !otherStack && slices.Equal(l.identities(), earlier.identities()) {
			earlier.stack = cmp.Or(earlier.stack, l.stack)
			return
		}
	}
	r.listings = append(r.listings, l)
	r.order = append(r.order, "")
}

func (l *listing) identities() (all []string) {
	for _, r := range l.resources {
		all = append(all, r.LogicalID+" "+r.Type+" "+r.PhysicalID)
	}
	slices.Sort(all)
	return all
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// input puts together what the documents say. A nested stack whose own resources are listed is no resource itself.
func (r *reader) input() Input {
	in := Input{Templates: r.templates}
	r.doubtTemplates()
	// Where no listing can be told from another, enough of them still covers every stack.
	allListed := len(r.unnamed()) >= len(r.unlisted())
	for _, l := range r.listings {
		for _, resource := range l.resources {
			resource.Stack = l.stack
			if child := resource.nestedStack(); child == "" || (!allListed && !r.isListed(child)) {
				in.Resources = append(in.Resources, resource)
			} else {
				r.doubtChild(resource)
			}
		}
		if _, known := r.stacks[l.stack]; !known && l.stack != "" {
			r.stacks[l.stack] = Stack{Name: l.stack, Nested: slices.Contains(r.children(), l.stack)}
		}
	}
	for _, name := range ordered.Keys(r.stacks) {
		stack := r.stacks[name]
		stack.Listed = allListed || r.isListed(name)
		in.Stacks = append(in.Stacks, stack)
	}
	in.Doubts = slices.Compact(r.doubts)
	return in
}
