package analyze

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/fix/verify"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// Impact is what the edits of a result's findings do to the final tags of resources.
// It comes from making those edits in memory, and comparing the code before and after.
type Impact struct {
	// Changes are by entry module, address and key.
	Changes []TagChange
	// Unknown counts the resources and calls of remote modules that get a source whose keys are not all known.
	Unknown int
	// EmptySources are the sources, such as "var.tags", that the edits bring somewhere though they hold no key yet.
	EmptySources []string
	// Unplaced are the keys of [Options.Tags] that no resource has or gets.
	Unplaced []string
}

// An Action is what happens to a key.
type Action string

// The actions.
const (
	Add    Action = "add"
	Change Action = "change"
	Remove Action = "remove"
)

// A TagChange is what happens to one key of one resource, or of the tags that a remote module is given.
type TagChange struct {
	Module  string // the entry module's directory, relative to the project's root
	Address string // from there, such as "module.web.aws_instance.this"
	Block   string // the module's directory and the address within it, which all instances of one block share
	Remote  bool   // it is a call of a remote module
	Key     string
	Action  Action
	// Before and After are nil where the key is not set, and where its value
	// is not known, is sensitive, comes from the environment, or depends on the variable file.
	Before, After *string
}

func tagChanges(found []verify.TagChange) []TagChange {
	changes := make([]TagChange, len(found))
	for n, c := range found {
		changes[n] = TagChange{
			Module: c.Entry.Name, Address: c.Address, Block: c.Target.Module.Name + " " + c.Target.Address(), Remote: c.Target.Call != nil,
			Key: c.Key, Action: Change, Before: shown(c.Before), After: shown(c.After),
		}
		if c.Before == nil {
			changes[n].Action = Add
		} else if c.After == nil {
			changes[n].Action = Remove
		}
	}
	return changes
}

func shown(v *eval.Value) *string {
	if v == nil || v.Withheld() {
		return nil
	}
	if text, known := v.String(); known {
		return &text
	}
	return nil
}

// totalImpact joins the impact of all groups.
func totalImpact(s *settings.Settings, parts []part) (total Impact) {
	var all []TagChange
	placed := map[string]bool{}
	for _, p := range parts {
		all = append(all, p.Impact.Changes...)
		total.Unknown += p.Impact.Unknown
		total.EmptySources = ordered.Distinct(append(total.EmptySources, p.Impact.EmptySources...))
		maps.Copy(placed, p.placed)
	}
	total.Unplaced = slices.DeleteFunc(s.AskedKeys(), func(key string) bool { return placed[key] })

	// Each variable file gives a change of its own. They become one, which shows the values that all agree on.
	order := func(a, b TagChange) int {
		return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.Address, b.Address),
			cmp.Compare(a.Key, b.Key), cmp.Compare(a.Action, b.Action))
	}
	slices.SortFunc(all, order)
	for n, c := range all {
		if n == 0 || order(all[n-1], c) != 0 {
			total.Changes = append(total.Changes, c)
		}
		last := &total.Changes[len(total.Changes)-1]
		last.Before = agreed(last.Before, c.Before)
		last.After = agreed(last.After, c.After)
	}
	return total
}

func agreed(a, b *string) *string {
	if a == nil || b == nil || *a != *b {
		return nil
	}
	return a
}
