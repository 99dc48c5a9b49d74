package verify

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// byOperation reports whether a key goes, or gets another value, just as an operation asks.
// A map may serve tags and labels at once, so either spelling will do.
func (c *comparison) byOperation(change TagChange) bool {
	return change.Before != nil && slices.ContainsFunc(c.before.Settings.Operations[:], func(o settings.Operations) bool {
		renamed := o.Renamed(change.Key)
		switch {
		case change.After != nil:
			return o.Revalues(change.Key) && valueAsAsked(o, change.Key, change.Before, change.After)
		case o.Removes(change.Key):
			return true
		case renamed == change.Key || change.now.Get(renamed) == nil:
			return false
		}
		_, isSet := o.Set[renamed]
		twin := change.was.Get(renamed)
		agrees := twin == nil || twin.Same(change.Before) || isSet
		return agrees && valueAsAsked(o, renamed, change.Before, change.now.Get(renamed))
	})
}

// valueAsAsked reports whether each value that a key may now have is one that it had, or the new one for that.
func valueAsAsked(o settings.Operations, key string, before, after *eval.Value) bool {
	if eval.Identical(before, after) {
		return true
	}
	var allowed []string
	if value, isSet := o.Set[key]; isSet {
		allowed = append(allowed, value)
	}
	was, _ := before.Possible()
	for _, v := range was {
		text := v.Text()
		allowed = append(allowed, text, o.NewValue(key, text))
	}
	now, _ := after.Possible()
	return len(now) > 0 && !slices.ContainsFunc(now, func(v *eval.Value) bool {
		return !slices.Contains(allowed, v.Text())
	})
}

// revalued reports whether an operation has changed a value, which may be one that was not known.
func (c *comparison) revalued(f catalog.Family, change TagChange) bool {
	both := change.Before != nil && change.After != nil
	return both && c.before.Settings.Operations[f].Revalues(change.Key) && !eval.Identical(change.Before, change.After) &&
		valueAsAsked(c.before.Settings.Operations[f], change.Key, change.Before, change.After)
}

// halfRenamed reports whether a target gets a key's new name without losing the old one, and no shared tags bring it.
func (c *comparison) halfRenamed(row table.Row, change TagChange) bool {
	var oldNames []string
	for _, o := range c.before.Settings.Operations {
		oldNames = append(oldNames, o.OldNames(change.Key)...)
	}
	lost := func(old string) bool {
		return slices.ContainsFunc([]string{old, catalog.Labels.Key(old)}, func(key string) bool {
			return change.was.Get(key) != nil && change.now.Get(key) == nil
		})
	}
	return len(oldNames) > 0 && !slices.ContainsFunc(oldNames, lost) && !c.gains(row)
}

// gains is Plan.Gains for an instance of any run. The plan knows only those of the code's own tree.
func (c *comparison) gains(row table.Row) bool {
	return slices.ContainsFunc(c.before.Instances(row.Module), func(in *eval.Instance) bool {
		return in.Address == row.In.Address && in.Entry() == row.In.Entry() && c.plan.Gains(row.At(in))
	})
}
