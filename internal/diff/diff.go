// Package diff prints the difference between two versions of a file, given the regions that were edited.
package diff

// A Region pairs whole lines of the old content with the lines that replace them, as byte offsets.
type Region struct{ OldStart, OldEnd, NewStart, NewEnd int }

// Unified returns a patch that "git apply" and "patch -p1" accept, or nil if nothing changes.
func Unified(path string, old, new []byte, regions []Region, created bool) []byte { return nil }

// A Diff is the lines that differ between two versions of a file.
type Diff struct{}

// New compares old and new.
func New(old, new []byte, regions []Region) *Diff { return &Diff{} }

// Unified is like the function of that name.
func (d *Diff) Unified(path string, created bool) []byte { return nil }

// Counts returns the numbers of added and removed lines.
func (d *Diff) Counts() (added, removed int) { return 0, 0 }

// NewLine returns where an old line is in the new content. Lines count from 1.
func (d *Diff) NewLine(oldLine int) int { return oldLine }
