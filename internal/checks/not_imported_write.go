package checks

import (
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/internal/cfn"
	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/edit"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// An importWriter adds import blocks to the one root module of a run.
type importWriter struct {
	*Pass
	module  *project.Module
	blocker *diag.Blocker
	taken   map[syntax.Ref]bool // the addresses that something is imported into
}

func newImportWriter(p *Pass) *importWriter {
	w := &importWriter{Pass: p, taken: map[syntax.Ref]bool{}}
	entries := slices.DeleteFunc(slices.Clone(p.Code.Modules), func(m *project.Module) bool { return !m.Selected || !m.Entry() })
	switch {
	case p.Settings.OneFile:
		w.blocker = NotImported.Blocks("import blocks go in a file of their own; run tagfix on the directory")
	case len(entries) == 0:
		w.blocker = NotImported.Blocks("there is no configuration to import into; write a .tf file with a provider block first")
	case len(entries) > 1:
		w.blocker = NotImported.Blocks("the paths hold %d root modules; name the one that is to have the imports", len(entries))
	case entries[0].Broken():
		w.blocker = NotImported.Blocks("%s has a file that cannot be read; correct that first", entries[0].Path)
	case entries[0].ReadOnly != nil:
		w.blocker = NotImported.Blocks("%s", entries[0].ReadOnly.Reason())
	default:
		w.module = entries[0]
		for _, i := range p.Code.Imports(w.module) {
			w.taken[i.To] = true
		}
	}
	return w
}

// canImportInto holds for a resource of the root module that has one instance, and no import yet.
func (w *importWriter) canImportInto(d *project.Decl, resourceType string) bool {
	single := d.Attr("count") == nil && d.Attr("for_each") == nil
	return d.Module == w.module && d.Ref.Root == resourceType && single && !w.taken[d.Ref]
}

// write imports into the resource that is marked as the counterpart, which may be nil.
func (w *importWriter) write(i cfn.Import, marked *project.Decl) {
	d := &diag.Diagnostic{InputFile: i.File, InputLine: i.Line, Address: i.LogicalID, Module: w.module}
	d.Says(NotImported, "%s %q has no import block", i.Type, i.PhysicalID)
	if w.blocker != nil {
		w.Report(d.NotFixed(w.blocker))
		return
	}
	to := w.address(i, marked)
	w.taken[to] = true
	lookup, id := "", splice.Quote(i.ID)
	if l := i.Lookup; l != nil {
		data := w.unused(syntax.Ref{Root: "data." + l.Type, Name: to.Name})
		w.taken[data] = true
		lookup = fmt.Sprintf("data %q %q {\n  %s = %s\n}\n\n", l.Type, data.Name, l.Argument, splice.Quote(l.Value))
		id = data.Root + "." + data.Name + "." + l.Attribute
	}
	block := fmt.Sprintf("%simport {\n  to = %s.%s\n  id = %s\n}", lookup, to.Root, to.Name, id)
	d.Message += fmt.Sprintf("; it becomes %s.%s", to.Root, to.Name)
	edits := []splice.Edit{splice.AddAtEnd(w.ImportsFile(w.module), block)}
	if named := w.module.Resource(to); named != nil && marked == nil && w.Settings.Enabled(diag.StackTags) && !w.Code.Unwanted(named.Decl) {
		w.origins[named.Decl] = []origin{{i.Stack, i.LogicalID}}
		edits = append(edits, w.originComment(named.Decl)...)
	}
	w.Propose(d, edit.Fix{Edits: edits})
}

// address prefers a resource that is already written. Converters name theirs after the logical ID.
func (w *importWriter) address(i cfn.Import, marked *project.Decl) syntax.Ref {
	if marked != nil {
		return marked.Ref
	}
	for _, r := range w.module.Resources {
		hasOtherOrigin := commentedOrigins(r.Base()) != nil || w.origins[r.Decl] != nil
		if i.NamesMatch(r.Ref.Name) && w.canImportInto(r.Decl, i.To) && !hasOtherOrigin {
			return r.Ref
		}
	}
	return w.unused(syntax.Ref{Root: i.To, Name: i.Name()})
}

func (w *importWriter) unused(wanted syntax.Ref) syntax.Ref {
	ref := wanted
	for n := 2; w.taken[ref] || w.module.Resource(ref) != nil; n++ {
		ref.Name = fmt.Sprint(wanted.Name, "_", n)
	}
	return ref
}
