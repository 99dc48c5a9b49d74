package eval

import "github.com/tagfix/tagfix/internal/ordered"

// Limits on evaluation, in steps of about one expression node. Past them a value is unknown.
const (
	// StepsPerArgument may always be spent on one argument, with all that it refers to.
	StepsPerArgument = 500
	// SpareSteps are shared by the arguments of one entry module that need more.
	SpareSteps = 1_000_000
	// MaxDepth bounds nested expressions and chains of references together.
	MaxDepth = 2_000
	// MaxInstances bounds how often one module call is evaluated apart, below one entry module. A further instance
	// is one of those if it has the same inputs. All others are merged into one whose inputs are unknown.
	MaxInstances = 512
	// MaxInstanceDepth is how many calls deep that is done at all. Real trees are shallower.
	MaxInstanceDepth = 8
)

// The entry modules of one tree share their spare steps too, so that one costly
// module cannot be paid for again by each of its callers.
const (
	sparePerTree  = 2 * SpareSteps
	sparePerEntry = 20_000 // what each adds; about twice the average of a large monorepo
)

// spareAlone is for an expression that belongs to no module. One in the config is worked out again for each directory,
// so it gets only enough for some hundred kilobytes of text.
const spareAlone = 10_000

// What dearer work costs, in steps.
const (
	stepsPerCall     = 4   // of a library function
	stepsPerTurn     = 25  // of a for_each, and of each block in a call's further instances
	stepsPerFile     = 50  // looked up on disk
	stepsPerFraction = 100 // printed in decimal
	bytesPerStep     = 32
	visitsPerStep    = 32 // of elements, in search of marks
)

// Limits on sizes.
const (
	maxString  = 1 << 20
	maxTagText = 4096 // a key, or a value of a final tag
	maxTags    = 128  // keys that are kept of one final tag map
	maxRepeats = 256  // elements of one for_each that are looked at one by one
	maxNesting = 32   // of a value that goes to or comes from a library function
	maxParts   = 16
	maxChoices = 16
	joinDepth  = 4 // below this, two values that differ are simply unknown
)

// spend takes steps from the budget, and reports whether there were enough.
func (f *frame) spend(steps int) bool {
	e := f.entry
	switch {
	case e.depth > MaxDepth:
		e.cuts++
		return false
	case steps <= e.allowance:
		e.allowance -= steps
		return true
	}
	return e.draw(steps)
}

// affordable returns the most steps that spend would grant.
func (f *frame) affordable() int {
	return max(f.entry.allowance, min(f.entry.spare, f.entry.tree.spare))
}

// draw takes from the spare steps alone. It pays for work that earns new allowances.
func (e *entry) draw(steps int) bool {
	if steps > min(e.spare, e.tree.spare) {
		e.cuts++
		return false
	}
	e.spare -= steps
	e.tree.spare -= steps
	return true
}

// spendOnEntries pays for a visit to the entries of v and of the maps in it, down to a depth.
func (f *frame) spendOnEntries(v *Value, depth int) bool {
	if !f.spend(len(v.Entries)) {
		return false
	}
	return depth <= 1 || ordered.All(v.Entries, func(e Entry) bool { return f.spendOnEntries(e.Value, depth-1) })
}

// read takes note of a value that an evaluation uses.
func (e *entry) read(v *Value) *Value {
	if v.CutShort {
		e.cuts++
	}
	return v
}

// since returns the result of an evaluation, marked as cut short if there are more cuts than when it began.
func (e *entry) since(cuts int, v *Value) *Value {
	if e.cuts == cuts {
		return v
	}
	return v.with(func(c *Value) { c.CutShort = true })
}
