package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
)

// ReadOnly returns the blocker for an edit in a file or directory that is never written, or nil if r is nil.
// All warnings that end in its reason become one finding.
func (p *Plan) ReadOnly(r *module.ReadOnly) *diag.Blocker {
	if r == nil {
		return nil
	}
	b := diag.NotRewritten.Blocks("%s", r.Reason())
	if !slices.Contains(p.readOnly, b.Reason) {
		p.readOnly = append(p.readOnly, b.Reason)
	}
	return b
}

// LeaveAlone reports a module about which nothing else is said, since it is neither edited nor checked.
func (p *Plan) LeaveAlone(d *diag.Diagnostic, r *module.ReadOnly) {
	d.Says(diag.NotRewritten, "left alone: %s", p.ReadOnly(r).Reason)
	if p.code.Settings.Enabled(d.Rule) && !p.code.File(d.File).Excluded && !p.code.Exempt(d.Position, d.Rule) {
		p.proposals = append(p.proposals, &Proposal{id: idOf(d), diagnostic: d, number: len(p.proposals)})
	}
}

// writesReadOnly returns why a fix must not be made, for all that it would write besides the place that its check asked about.
func (p *Plan) writesReadOnly(fix Fix) *diag.Blocker {
	edits := slices.Concat(fix.Edits, fix.First)
	if fix.Attr != nil {
		edits = append(edits, splice.Edit{File: fix.Attr.File})
	}
	for _, e := range edits {
		if f := p.code.File(e.File); f != nil && f.ReadOnly() != nil {
			return p.ReadOnly(f.ReadOnly())
		}
	}
	for _, s := range fix.Sources {
		if s.Missing && s.Module.ReadOnly != nil {
			return p.ReadOnly(s.Module.ReadOnly)
		}
	}
	return nil
}

// markReadOnly gives a finding its Cause, if that is a read-only file or directory.
// One in a called module moves to the call, which is where the user can see it.
// It returns false if every such call is exempt.
func (p *Plan) markReadOnly(f *Finding) (wanted bool) {
	i := slices.IndexFunc(p.readOnly, func(reason string) bool { return strings.HasSuffix(f.Message, ": "+reason) })
	if i < 0 || f.Rule != diag.NotRewritten {
		return true
	}
	f.Cause = p.readOnly[i]
	f.needs = []string{strings.TrimSuffix(strings.TrimSuffix(f.Message, ": "+f.Cause), "; not fixed")}
	calls := callsInto(f.Module, f.Cause, map[*module.Module]bool{})
	if len(calls) == 0 {
		return true
	}
	exempt := func(c *module.Call) bool {
		return p.code.SkippedCall(c) || p.code.Exempt(diag.StartOf(c.Base()), f.Rule)
	}
	if calls = slices.DeleteFunc(calls, exempt); len(calls) == 0 {
		return false
	}
	f.Through(f.File)
	for _, c := range calls {
		f.Through(c.Base().File)
	}
	at := diag.At(calls[0].Decl)
	f.Position, f.Module, f.Address = at.Position, at.Module, at.Address
	return true
}

// callsInto returns the calls by which the rest of the project comes to a module that is read-only for a reason.
func callsInto(m *module.Module, reason string, seen map[*module.Module]bool) (calls []*module.Call) {
	covered := func(m *module.Module) bool { return m.ReadOnly != nil && m.ReadOnly.Reason() == reason }
	if seen[m] || !covered(m) {
		return nil
	}
	seen[m] = true
	for _, c := range m.Callers {
		if covered(c.Module) {
			calls = append(calls, callsInto(c.Module, reason, seen)...)
		} else if !c.Module.Broken() {
			calls = append(calls, c)
		}
	}
	return calls
}

// joinReadOnly leaves one finding for each read-only file or directory, at the first of their places.
func joinReadOnly(findings []*Finding) []*Finding {
	first := map[string]*Finding{}
	return slices.DeleteFunc(findings, func(f *Finding) bool {
		if f.Cause == "" {
			return false
		}
		joined := first[f.Cause]
		if joined == nil {
			first[f.Cause], joined = f, f
		} else {
			joined.Affecting(f.Affects...)
		}
		if earlier := cmp.Or(cmp.Compare(f.File.Path, joined.File.Path), f.Offset-joined.Offset) < 0; earlier {
			joined.Position, joined.Module, joined.Address, joined.Secret = f.Position, f.Module, f.Address, f.Secret
		}
		if joined.Key != f.Key {
			joined.Key = ""
		}
		if !slices.Contains(joined.needs, f.needs[0]) {
			joined.needs = append(joined.needs, f.needs[0])
		}
		return joined != f
	})
}

// readOnlyMessage says what a read-only file or directory needs, and why it does not get it.
func readOnlyMessage(needs []string, cause string) string {
	const most = 8
	if len(needs) > most {
		needs = append(needs[:most:most], fmt.Sprintf("and %d more", len(needs)-most))
	}
	return strings.Join(needs, ", ") + ": " + cause
}
