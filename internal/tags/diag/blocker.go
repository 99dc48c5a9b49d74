package diag

import (
	"cmp"
	"fmt"

	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A Blocker is why an edit is not made. It is a value that rules can compare and combine, and is worded last.
type Blocker struct {
	Rule   *Rule
	Reason string // the cause, then the way forward
	// ReadOnly is set if the cause is a file or directory that is never written. Reason then only leads up to it, and may be empty.
	ReadOnly *module.ReadOnly
	// Lasting says that no other edit of the run can take the cause away.
	Lasting bool

	origin string // Reason before any words were put in front of it
}

// Blocks returns a blocker that is reported under this rule.
func (r *Rule) Blocks(format string, args ...any) *Blocker {
	return &Blocker{Rule: r, Reason: fmt.Sprintf(format, args...)}
}

// ReadOnly returns the blocker for an edit in a file or directory that is never written, or nil if r is nil.
// All warnings with one such cause become one finding.
func ReadOnly(r *module.ReadOnly) *Blocker {
	if r == nil {
		return nil
	}
	return &Blocker{Rule: NotRewritten, ReadOnly: r}
}

// String words the cause, then the way forward.
func (b *Blocker) String() string {
	if b.ReadOnly == nil {
		return b.Reason
	}
	return Sentence(b.Reason, b.ReadOnly.Reason())
}

// After returns the blocker with some words in front of its reason.
func (b *Blocker) After(format string, args ...any) *Blocker {
	longer := *b
	longer.origin = cmp.Or(b.origin, b.Reason)
	longer.Reason = fmt.Sprintf(format, args...) + b.Reason
	return &longer
}

// About words one resource's blocker for a diagnostic that stands elsewhere.
func (b *Blocker) About(address string) *Blocker {
	return b.After("that would reach %s, and ", address)
}

// Sentence joins a statement and its explanation with a colon. Either may be empty.
func Sentence(statement, explanation string) string {
	if statement == "" || explanation == "" {
		return statement + explanation
	}
	return statement + ": " + explanation
}
