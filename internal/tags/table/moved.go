package table

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Move is a moved block, in one instance of its module. Its addresses start at the entry module, and have no indexes.
type Move struct{ entry, from, to string }

// Moves returns those of the group.
func (tab *Table) Moves() (moves []Move) {
	for _, m := range tab.Modules {
		for _, b := range m.Moves {
			from := b.Attr("from")
			to := b.Attr("to")
			if from == nil || to == nil {
				continue
			}
			for _, in := range tab.Instances(m) {
				moves = append(moves, Move{in.Entry().Name, in.Address + movedAddress(from), in.Address + movedAddress(to)})
			}
		}
	}
	return moves
}

// movedAddress returns the address in an argument, less its indexes.
func movedAddress(a *syntax.Attr) string {
	steps, _ := hcl.AbsTraversalForExpr(a.Expr()) // Terraform refuses anything else
	isIndex := func(step hcl.Traverser) bool {
		_, is := step.(hcl.TraverseIndex)
		return is
	}
	return strings.Join(syntax.Steps(ordered.Without(steps, isIndex)), ".")
}

// Undo returns the address that a row had before the move, if the move concerns it or a call above it.
func (m Move) Undo(row diag.Affected) (former diag.Affected, moved bool) {
	rest, moved := strings.CutPrefix(row.Address, m.to)
	if !moved || row.Entry != m.entry || (rest != "" && rest[0] != '.') {
		return row, false
	}
	return diag.Affected{Entry: row.Entry, Address: m.from + rest}, true
}
