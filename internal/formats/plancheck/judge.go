package plancheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// judge describes a change that is more than tags, or reports whether tags change.
func (r *resource) judge(c causes) (message string, tagOnly bool) {
	actions := r.Change.Actions
	switch {
	case actions.NoOp():
		return "", false
	case actions.Create():
		return "will be created", false
	case actions.Delete() && r.DeposedKey != "":
		return "has an object left over from a failed replacement, which will be destroyed", false
	case actions.Delete():
		return "will be destroyed" + because(r.ActionReason), false
	case actions.Forget():
		return "will be removed from the state, though not destroyed", false
	case len(actions) == 2 && slices.Contains(actions, tfjson.ActionCreate):
		return r.describeReplacement(c), false
	case !actions.Update() || r.before == nil || r.after == nil:
		return fmt.Sprintf("has the planned actions %q, which cannot be checked", actions), false
	}

	names, tagsChanged := r.changedAttributes()
	names = r.excuse(names)
	if len(names) == 0 {
		return "", tagsChanged
	}
	message = "changes more than tags: " + r.listAttributes(names) + cmp.Or(r.likelyCause(names, c), r.importAdvice(names))
	if !r.catalogued && r.kind.Path == nil && slices.ContainsFunc(names, looksLikeTags) {
		message += "; if this type keeps its tags there, pass its provider's schema with --schema"
	}
	return message, false
}

func looksLikeTags(name string) bool { return strings.HasSuffix(name, "tags") }

func (r *resource) describeReplacement(c causes) string {
	var names []string
	for _, path := range r.Change.ReplacePaths {
		if steps, _ := path.([]any); len(steps) > 0 && !slices.Contains(names, fmt.Sprint(steps[0])) {
			names = append(names, fmt.Sprint(steps[0]))
		}
	}
	if len(names) == 0 {
		return "will be replaced" + because(r.ActionReason)
	}
	return "will be replaced because of a change to " + r.listAttributes(names) + r.likelyCause(names, c)
}

func because(reason tfjson.ActionReason) string {
	phrase, ok := map[tfjson.ActionReason]string{
		tfjson.ActionReasonReplaceBecauseCannotUpdate:    "the provider cannot update it in place",
		tfjson.ActionReasonReplaceBecauseTainted:         "it is tainted",
		tfjson.ActionReasonReplaceByRequest:              "-replace asked for it",
		tfjson.ActionReasonReplaceByTriggers:             "something in its replace_triggered_by changes",
		tfjson.ActionReasonDeleteBecauseNoResourceConfig: "it is not in the configuration",
		tfjson.ActionReasonDeleteBecauseWrongRepetition:  "count or for_each was added or removed",
		tfjson.ActionReasonDeleteBecauseCountIndex:       "its index is beyond count",
		tfjson.ActionReasonDeleteBecauseEachKey:          "its key is not in for_each",
		tfjson.ActionReasonDeleteBecauseNoModule:         "its module is not in the configuration",
		tfjson.ActionReasonDeleteBecauseNoMoveTarget:     "it was moved to an address that is not in the configuration",
	}[reason]
	switch {
	case ok:
		return " because " + phrase
	case reason != "":
		return " (" + string(reason) + ")"
	}
	return ""
}

func (r *resource) listAttributes(names []string) string {
	names = slices.Clone(names)
	for i, name := range names {
		if holdsUnknown(r.after[name]) {
			names[i] += " (known after apply)"
		}
	}
	return spell.Some(names, 8)
}

// causes holds where unknown values can come from, as addresses without instance keys.
type causes struct {
	reads      []string        // data sources whose read waits for the apply, sorted
	attributes map[string]bool // those that turn unknown on an updated resource
}

func findCauses(changes []*tfjson.ResourceChange) causes {
	c := causes{attributes: map[string]bool{}}
	for _, change := range changes {
		marks, _ := change.Change.AfterUnknown.(object)
		switch {
		case change.Change.Actions.Read() && change.ActionReason != tfjson.ActionReasonReadBecauseCheckNested:
			c.reads = append(c.reads, syntax.WithoutIndexes(change.Address))
		case change.Change.Actions.Update():
			for name, mark := range marks {
				if mark == true {
					c.attributes[syntax.WithoutIndexes(change.Address)+"."+name] = true
				}
			}
		}
	}
	c.reads = ordered.Set(c.reads)
	return c
}

// likelyCause says why some of the named attributes are unknown, if any are.
func (r *resource) likelyCause(names []string, c causes) string {
	prefix := ""
	if r.ModuleAddress != "" {
		prefix = syntax.WithoutIndexes(r.ModuleAddress) + "."
	}

	// Look for a cause among what the unknown attributes refer to.
	unknowns := ordered.Filter(names, func(name string) bool { return holdsUnknown(r.after[name]) })
	references := map[string]bool{}
	if r.block != nil {
		for _, name := range unknowns {
			r.config.references(prefix, r.block.Expressions[name], references)
		}
	}
	for _, reference := range ordered.Keys(references) {
		if _, found := slices.BinarySearch(c.reads, reference); found {
			return "; likely cause: " + reference + " is not read until apply"
		}
		if c.attributes[reference] {
			return "; likely cause: " + reference + " turns unknown when that resource changes"
		}
	}
	if len(unknowns) > 0 && len(c.reads) > 0 { // The plan does not show a path through locals.
		return "; possible cause: the deferred read of " + spell.Some(c.reads, 3)
	}
	return ""
}
