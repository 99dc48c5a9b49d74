package eval

import (
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// marks say why a value must not be shown, or that it is not the same in each run.
type marks uint8

const (
	sensitive marks = 1 << iota
	ephemeral
	// withheld is Value.Sensitive. It comes with the other two, and stands alone
	// on what would give a secret away though Terraform does not mark it.
	withheld
	// volatile is on what comes from a function such as timestamp.
	volatile
	// environmental is on what comes from the environment. It is not shown, but Terraform has no such mark,
	// so unlike a secret it may be a key or a for_each.
	environmental
	// deferred is on what Terraform learns only at apply. See [Instance.Deferring].
	deferred
)

// secret are the marks that keep a value from being shown.
const secret = sensitive | ephemeral | withheld

// Withheld reports whether no message or report may show the value.
func (v *Value) Withheld() bool { return v.Sensitive || v.marks&environmental != 0 }

// FromEnvironment marks a value that the environment gives.
// A collection is left unmarked, so that what is merged with its elements can still be shown.
func (v *Value) FromEnvironment() *Value {
	if v.Kind != Map && v.Kind != List {
		return v.marked(environmental)
	}
	return v.with(func(c *Value) {
		c.Items = ordered.Map(v.Items, (*Value).FromEnvironment)
		c.Entries = slices.Clone(v.Entries)
		for i, e := range c.Entries {
			c.Entries[i].Value = e.Value.FromEnvironment()
		}
	})
}

// ChangesEveryRun reports whether a value is made from the result of a function such as timestamp.
func (v *Value) ChangesEveryRun() bool { return v.Kind == Unknown && v.marks&volatile != 0 }

// maxVisits bounds the search of one value for marks.
const maxVisits = 100_000

// HoldsSensitive reports whether Terraform marks the value, or anything inside it, as sensitive.
// A mark on a whole collection is not repeated on its elements.
func (v *Value) HoldsSensitive() bool { return v.deepMarks(new(maxVisits), maxNesting)&sensitive != 0 }

// HoldsEphemeral is like HoldsSensitive, for ephemeral values.
func (v *Value) HoldsEphemeral() bool { return v.deepMarks(new(maxVisits), maxNesting)&ephemeral != 0 }

// deepMarks gathers the marks of v and of all inside it, counting down the visits that are left.
func (v *Value) deepMarks(visits *int, depth int) marks {
	found := v.ownMarks()
	if depth == 0 || *visits < v.count() {
		return found
	}
	*visits -= v.count()
	for _, e := range v.Entries {
		found |= e.Value.deepMarks(visits, depth-1)
	}
	for _, item := range v.Items {
		found |= item.deepMarks(visits, depth-1)
	}
	if v.rest != nil {
		found |= v.rest.deepMarks(visits, depth-1)
	}
	return found
}

// ownMarks leaves out those of the value's elements.
func (v *Value) ownMarks() marks {
	if v.Sensitive {
		return v.marks | withheld
	}
	return v.marks
}

func ownMarks(values ...*Value) (found marks) {
	for _, v := range values {
		found |= v.ownMarks()
	}
	return found
}

// mark adds to the marks of a value that is still being made.
func (v *Value) mark(m marks) {
	v.marks |= m &^ withheld
	v.Sensitive = v.Sensitive || m&secret != 0
}

func (v *Value) marked(m marks) *Value {
	if m&^v.ownMarks() == 0 {
		return v
	}
	return v.with(func(c *Value) { c.mark(m) })
}

// unmarked takes a mark off the value itself, as nonsensitive does.
func (v *Value) unmarked(m marks) *Value {
	return v.with(func(c *Value) {
		c.marks = v.marks &^ m
		c.Sensitive = c.marks&secret != 0
	})
}

// possibleMarks returns those that a value in some modules may have.
func possibleMarks(modules []*module.Module) (possible marks) {
	for _, f := range ordered.Collect(modules, (*module.Module).AllFiles) {
		if f.Text.MayBeSecret {
			possible |= secret
		}
		if f.Text.MayBeVolatile {
			possible |= volatile
		}
		if f.Text.ReadsEnvironment {
			possible |= environmental
		}
	}
	return possible
}

// tracksMarks reports whether work that serves only to find marks is worth doing.
func (in *Instance) tracksMarks() bool {
	return in.entry.tree.possible != 0 || len(in.entry.tree.environment) > 0
}

// tracksSecrets is tracksMarks for the dearest of that work, which is done only for the marks that Terraform itself has.
func (in *Instance) tracksSecrets() bool { return in.entry.tree.possible&(secret|deferred) != 0 }

// heldMarks returns the marks at any depth, which most functions and operators put on their result.
func (f *frame) heldMarks(values ...*Value) marks {
	found := ownMarks(values...)
	if !f.tracksMarks() || !f.spend(1) {
		return found
	}
	affordable := min(maxVisits, visitsPerStep*f.affordable())
	left := affordable
	for _, v := range values {
		found |= v.deepMarks(&left, maxNesting)
	}
	f.spend((affordable - left) / visitsPerStep)
	return found
}

// declaredMarks returns those that a variable or output may put on its value.
func (in *Instance) declaredMarks(d *module.Decl) (found marks) {
	maySet := func(name string) bool {
		if d.Attr(name) == nil {
			return false
		}
		set, known := in.shared(d.Attr(name)).Bool()
		return set || !known
	}
	if maySet("sensitive") {
		found |= sensitive
	}
	if maySet("ephemeral") {
		found |= ephemeral
	}
	return found
}
