package splice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A NewArgument is a place for a map that is not written yet.
type NewArgument struct {
	Holder *syntax.Block
	Name   string
	Block  string // instead of Name: the block to add, with %s for the map
}

// AddMap writes an argument that holds what a change merges and adds.
func AddMap(a NewArgument, c MapChange) []Patch {
	if a.Block != "" {
		return AddBlock(a.Holder, fmt.Sprintf(a.Block, c.alone()))
	}
	return AddArgument(a.Holder, a.Name, c.alone())
}

// alone words, on one line, what a change makes of an empty map.
func (c MapChange) alone() string {
	if len(c.Elements) > 0 {
		return "[" + strings.Join(c.Elements, ", ") + "]"
	}
	parts := slices.Clone(c.Maps)
	if pairs := slices.Concat(c.Add, c.Over); len(pairs) > 0 {
		parts = append(parts, InlineObject(pairs))
	}
	if c.Merge != "" && c.MergeWin {
		parts = append(parts, c.Merge)
	} else if c.Merge != "" {
		parts = slices.Insert(parts, 0, c.Merge)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "merge(" + strings.Join(parts, ", ") + ")"
}
