package plancheck

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
)

// Managed is an object that the state will hold and that exists already: the plan imports it, or it was there.
type Managed struct {
	Type, Name string
	IDs        []string
	Values     []string // of its top-level attributes; never to be shown
}

func (r *resource) managed() (m Managed, is bool) {
	if actions := r.Change.Actions; r.before == nil || (!actions.NoOp() && !actions.Update()) {
		return m, false
	}
	m = Managed{Type: r.Type, Name: r.Name}
	if r.Change.Importing != nil {
		m.IDs = []string{r.Change.Importing.ID}
	}
	for name, value := range r.before {
		switch value.(type) {
		case string, json.Number, bool:
			m.Values = append(m.Values, fmt.Sprint(value))
			if name == "id" || name == "arn" {
				m.IDs = append(m.IDs, fmt.Sprint(value))
			}
		}
	}
	return m, true
}

// excuse records the changed attributes that are harmless, and returns the others.
func (r *resource) excuse(names []string) []string {
	_, byReason := ordered.Group(names, r.harmless)
	for _, reason := range ordered.Keys(byReason) {
		if reason != "" {
			r.excused = append(r.excused, strings.Join(byReason[reason], ", ")+" ("+reason+")")
		}
	}
	return byReason[""]
}

// harmless says why an attribute differs only because the resource is being imported, or returns "".
func (r *resource) harmless(name string) string {
	if r.Change.Importing == nil {
		return ""
	}
	before := r.before[name]
	after := r.after[name]
	switch {
	case sameJSON(before, after):
		return "the same JSON, laid out differently"
	case before == nil && !isUnknown(after) && catalog.OnlyInState(name, after == false):
		return "only Terraform has it, so an import cannot read it"
	case isUnknown(after) && !r.configures(name) && (isEmpty(before) || !mayBeDynamicBlock(before)):
		return "the provider works it out"
	}
	return ""
}

// configures is true where the plan does not show the code.
func (r *resource) configures(name string) bool {
	return r.block == nil || r.block.Expressions[name] != nil
}

func sameJSON(a, b any) bool {
	var documents [2]any
	for n, value := range []any{a, b} {
		text, _ := value.(string)
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if !strings.ContainsAny(text, "{[") || !json.Valid([]byte(text)) || decoder.Decode(&documents[n]) != nil {
			return false
		}
	}
	return reflect.DeepEqual(documents[0], documents[1])
}

// importAdvice is the way out for a change that a resource shows as it is imported.
func (r *resource) importAdvice(names []string) string {
	unreadable := ordered.Filter(names, func(name string) bool { return isEmpty(r.before[name]) })
	switch {
	case r.Change.Importing == nil:
		return ""
	case len(unreadable) > 0 && !slices.ContainsFunc(unreadable, r.configures):
		return "; the import found no value for " + strings.Join(unreadable, ", ") + ", and the provider has a default: list it in ignore_changes"
	case len(unreadable) > 0:
		return "; the import found no value for " + strings.Join(unreadable, ", ") + ": remove it, or list it in ignore_changes"
	}
	return "; make the code say what is deployed"
}
