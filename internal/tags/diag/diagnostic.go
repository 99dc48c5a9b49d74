package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Position is a place in a configuration or variable file.
type Position struct {
	File   *syntax.File
	Offset int
}

// PositionOf returns where an argument starts.
func PositionOf(a *syntax.Attr) Position { return Position{a.File, a.Start} }

// StartOf returns where a block starts.
func StartOf(b *syntax.Block) Position { return Position{b.File, b.Start} }

// PositionAt returns where something in an expression starts, or the zero position if it is written nowhere.
func PositionAt(p eval.Place) Position {
	if p.Attr == nil {
		return Position{}
	}
	return Position{p.Attr.File, p.Offset}
}

// A Diagnostic is one cause, at the place where its fix belongs.
type Diagnostic struct {
	Position
	Module   *module.Module
	Address  string // within the module
	Rule     *Rule
	Severity Severity
	Key      string
	Message  string   // what is wrong, or what is not done
	Blocker  *Blocker // why it is not done; nil if no edit is refused
	Affects  []Affected
	Via      []*syntax.File // other files that bring it into view when a path names them
	Secret   bool           // its line holds a sensitive value

	// OnceEdited is what the next run gives in its place, if that stands in text which the edits write.
	OnceEdited []*Diagnostic
	unfixed    bool // Message says what is wrong, and Blocker why that stays so

	// These replace Position and Module in a diagnostic about another kind of input, such as a stack's description.
	InputFile string
	InputLine int
}

// Affected names a resource or call in one module instance.
type Affected struct {
	Entry   string // the entry module's directory in the project
	Address string // from there
}

// Sorted returns each of them once, by address.
func Sorted(affected []Affected) []Affected {
	affected = slices.Clone(affected)
	slices.SortFunc(affected, func(a, b Affected) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Entry, b.Entry))
	})
	return slices.Compact(affected)
}

// At starts a diagnostic on a block.
func At(d *module.Decl) *Diagnostic {
	return &Diagnostic{Position: StartOf(d.Base()), Module: d.Module, Address: d.Address()}
}

// AtBlockOf starts a diagnostic on whichever of d and its overrides holds an argument, which may be nil.
func AtBlockOf(d *module.Decl, a *syntax.Attr) *Diagnostic {
	at := At(d)
	if a != nil {
		at.Through(at.File).Position = StartOf(syntax.Top(a))
	}
	return at
}

// AtPlace starts a diagnostic on something in an expression.
func AtPlace(p eval.Place) *Diagnostic {
	address := "local." + p.Attr.Name
	if d := p.Module.Owner(p.Attr); d != nil {
		address = d.Address()
	} else if top := syntax.Top(p.Attr); p.Module.ConfigOf(p.Attr.File) != nil && (top == nil || top.Type != "locals") {
		address = "inputs"
	} else if inVariableFile := top == nil; inVariableFile {
		address = "var." + p.Attr.Name
	}
	return &Diagnostic{Position: PositionAt(p), Module: p.Module, Address: address}
}

// AtAttr starts a diagnostic on an argument.
func AtAttr(m *module.Module, a *syntax.Attr) *Diagnostic {
	return AtPlace(eval.Place{Module: m, Attr: a, Offset: a.Start})
}

// Says sets the rule and the message.
func (d *Diagnostic) Says(rule *Rule, format string, args ...any) *Diagnostic {
	d.Rule = rule
	d.Severity = rule.Severity
	d.Message = fmt.Sprintf(format, args...)
	d.Blocker = nil
	d.unfixed = false
	return d
}

// Refusing says what is not done, and why not.
func (d *Diagnostic) Refusing(b *Blocker, format string, args ...any) *Diagnostic {
	d.Says(b.Rule, format, args...).Blocker = b
	return d
}

// Text words the whole diagnostic.
func (d *Diagnostic) Text() string {
	switch {
	case d.Blocker == nil:
		return d.Message
	case d.unfixed:
		return Sentence(d.Message+"; not fixed", d.Blocker.String())
	}
	return Sentence(d.Message, d.Blocker.String())
}

// Cause is the same for the diagnostics that one blocker gives, and for those that say the same of one address but for the key.
func (d *Diagnostic) Cause() string {
	cause := d.Address + " " + d.Text()
	if b := d.Blocker; b != nil && b.ReadOnly == nil {
		cause = cmp.Or(b.origin, b.Reason)
	}
	return strings.ReplaceAll(cause, strconv.Quote(d.Key), "")
}

// MoveTo puts the diagnostic where another stands.
func (d *Diagnostic) MoveTo(other *Diagnostic) {
	d.Position = other.Position
	d.Module = other.Module
	d.Address = other.Address
}

// NotFixed turns the diagnostic into the warning that its fix cannot be made.
func (d *Diagnostic) NotFixed(b *Blocker) *Diagnostic {
	d.Refusing(b, "%s", d.Message).unfixed = true
	return d
}

// Affecting adds to Affects.
func (d *Diagnostic) Affecting(affected ...Affected) *Diagnostic {
	d.Affects = append(d.Affects, affected...)
	return d
}

// Failing makes it an error, if it is to fail the run.
func (d *Diagnostic) Failing(fails bool) *Diagnostic {
	if fails {
		d.Severity = Error
	}
	return d
}

// Through adds to Via.
func (d *Diagnostic) Through(files ...*syntax.File) *Diagnostic {
	d.Via = append(d.Via, files...)
	return d
}

// OnKey sets Key.
func (d *Diagnostic) OnKey(key string) *Diagnostic {
	d.Key = key
	return d
}

// QuoteAll words a list of keys.
func QuoteAll(texts []string) string { return strings.Join(ordered.Map(texts, strconv.Quote), ", ") }

// InHost returns the position in the file on disk, for one in code that stands in a heredoc.
func (p Position) InHost() Position {
	if p.File != nil && p.File.Host != nil {
		p.File = p.File.Host
	}
	return p
}
