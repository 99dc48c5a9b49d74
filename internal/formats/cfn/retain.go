package cfn

import (
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
)

// An Unretained resource would be deleted with its stack, or nothing shows that it would not.
type Unretained struct {
	LogicalID, File string
	Line            int
	Reason          string // the cause, then the way out
}

// Unretained returns those among the resources of the templates, and of the stacks that have one.
func (in Input) Unretained() (found []Unretained) {
	for _, t := range in.Templates {
		for _, logicalID := range t.order {
			d := t.declared[logicalID]
			if reason := t.deletion(d); reason != "" && in.atRisk(t, logicalID) {
				found = append(found, Unretained{logicalID, t.File, d.line, reason})
			}
		}
		for _, key := range t.unexpanded {
			if len(t.listings) == 0 {
				reason := "nothing shows that the resources which this stands for are retained; pass the output of " + getTemplate
				found = append(found, Unretained{key.Value, t.File, key.Line, reason})
			}
		}
	}
	for _, r := range in.Resources {
		if r.hasTemplate() && r.declaration() == nil && !stackOnly(r.Type) {
			reason := fmt.Sprintf("%s does not declare it, so nothing shows that it is retained; pass the output of %s",
				r.listing.templates[0].File, getTemplate)
			found = append(found, Unretained{r.LogicalID, r.File, r.Line, reason})
		}
	}
	return found
}

// atRisk is false for a resource that a condition left out, and for a nested stack, unless it is known that its own resources are not judged.
func (in Input) atRisk(t *Template, logicalID string) bool {
	d := t.declared[logicalID]
	mayExist := func(l *listing) bool {
		if r := l.resource(logicalID); r != nil {
			return slices.Contains(in.Resources, r)
		}
		return field(d.node, "Condition") == nil // the listing may be older than the template
	}
	if len(t.listings) == 0 {
		return !stackOnly(d.cfnType) && d.cfnType != nestedStackType
	}
	return !stackOnly(d.cfnType) && slices.ContainsFunc(t.listings, mayExist)
}

// deletion says what deleting the stack does to a resource, or returns "" if it keeps it.
func (t *Template) deletion(d *declaration) string {
	const wayOut = "; give it DeletionPolicy: Retain, and deploy that"
	policy := field(d.node, "DeletionPolicy")
	function, _ := call(policy)
	switch {
	case function != "":
		return "its DeletionPolicy is computed, so deleting the stack may delete it" + wayOut
	case text(policy) == "Retain", text(policy) == "RetainExceptOnCreate":
		return ""
	case text(policy) == "Snapshot":
		return "deleting the stack would delete this " + d.cfnType + ", and keep only a snapshot" + wayOut
	}
	return "deleting the stack would delete this " + d.cfnType + wayOut
}

func (r *Resource) hasTemplate() bool { return r.listing != nil && len(r.listing.templates) > 0 }

func (r *Resource) declaration() *declaration {
	if !r.hasTemplate() {
		return nil
	}
	return r.listing.templates[0].declarationOf(r)
}

func stackOnly(cfnType string) bool {
	rules := catalog.ImportRules(cfnType)
	return len(rules) > 0 && rules[0].IDs[0] == catalog.StackOnly
}
