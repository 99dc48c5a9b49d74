package verify

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// byOperation reports whether a key goes, or gets another value, just as an operation asks.
// A map may serve tags and labels at once, so either spelling will do.
func (c *comparison) byOperation(change TagChange) bool {
	return change.Before != nil && slices.ContainsFunc(c.spellings(change.Entry), func(o settings.Operations) bool {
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
		old, _ := change.was.Entry(change.Key)
		twin, hasTwin := change.was.Entry(renamed)
		agrees := !hasTwin || twin.Value.Same(change.Before) || table.SameValue(old, twin) || isSet
		return agrees && valueAsAsked(o, renamed, change.Before, change.now.Get(renamed))
	})
}

// valueAsAsked reports whether each value that a key may now have is one that it had, or the new one for that.
func valueAsAsked(o settings.Operations, key string, before, after *eval.Value) bool {
	if eval.Identical(before, after) {
		return true
	}
	var allowed []string
	if set, isSet := o.Set[key]; set.Expression {
		return true
	} else if isSet {
		allowed = append(allowed, set.Text)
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

// operations returns those that are asked for in a module instance.
func (c *comparison) operations(in *eval.Instance, f catalog.Family) settings.Operations {
	return c.before.Settings.OperationsIn(in.Entry().Name, f)
}

// spellings returns those of an entry module, for tags and for labels.
func (c *comparison) spellings(entry *module.Module) []settings.Operations {
	s := c.before.Settings
	return []settings.Operations{s.OperationsIn(entry.Name, catalog.Tags), s.OperationsIn(entry.Name, catalog.Labels)}
}

// byMap reports whether a key goes or changes since a map that has it is dropped or added on the way to a row,
// or since --at gives the row a value for it.
func (c *comparison) byMap(row table.Row, change TagChange) bool {
	s := c.before.Settings
	maps := s.Maps.Drop

	// The same run may rename the key, in the new map too.
	operations := c.operations(row.In, row.Family)
	names := append(operations.OldNames(change.Key), change.Key)
	if change.After != nil || change.now.Get(operations.Renamed(change.Key)) != nil {
		maps = slices.Concat(maps, s.Maps.Add)
	}
	for in := row.In; in != nil; in = in.Parent {
		mayHaveKey := func(v settings.Value) bool {
			return reach.Unresolved(in.Module, v) == "" && slices.ContainsFunc(names, in.Eval(v.Attr).Tags().MayHave)
		}
		if slices.ContainsFunc(maps, mayHaveKey) {
			return true
		}
	}
	isAsked := func(v settings.Value) bool {
		v = v.As(row.Family)
		return v.Key == change.Key && (v.Expression || change.After.Same(eval.Text(v.Text)))
	}
	return len(s.At) > 0 && s.OperationsOnly && change.After != nil && slices.ContainsFunc(s.ValuesIn(change.Entry.Name), isAsked)
}

// revalued reports whether an operation has changed a value, which may be one that was not known.
func (c *comparison) revalued(f catalog.Family, change TagChange) bool {
	o := c.before.Settings.OperationsIn(change.Entry.Name, f)
	differs := change.Before != nil && change.After != nil && !eval.Identical(change.Before, change.After)
	return differs && o.Revalues(change.Key) && valueAsAsked(o, change.Key, change.Before, change.After)
}

// halfRenamed reports whether a target gets a key's new name without losing the old one, and no shared tags bring it.
func (c *comparison) halfRenamed(row table.Row, change TagChange) bool {
	var oldNames []string
	for _, o := range c.spellings(change.Entry) {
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
