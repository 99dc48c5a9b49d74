package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/formats/cfn"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An importWriter adds import blocks to the one root module of a run.
type importWriter struct {
	pass    *Pass
	module  *module.Module
	blocker *diag.Blocker
	taken   map[syntax.Ref]bool // the addresses that something is imported into
	written map[importedObject]bool
}

// Several resources of a stack may be one importedObject, as two policies of a queue are.
type importedObject struct{ resourceType, id string }

func newImportWriter(p *Pass) *importWriter {
	w := &importWriter{pass: p, taken: map[syntax.Ref]bool{}, written: map[importedObject]bool{}}
	entries := ordered.Filter(p.Table.Modules, func(m *module.Module) bool { return m.Selected && m.Entry() })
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
		for _, i := range importsOf(p.Table, w.module) {
			w.taken[i.To] = true
		}
	}
	return w
}

// write imports into the resource that is marked as the counterpart, which may be nil.
func (w *importWriter) write(i cfn.Import, marked *module.Decl) {
	object := importedObject{i.To, i.ID}
	if i.ID != "" && w.written[object] {
		return
	}
	d := &diag.Diagnostic{InputFile: i.File, InputLine: i.Line, Address: i.LogicalID, Module: w.module}
	d.Says(NotImported, "%s %q has no import block", i.Type, i.PhysicalID)
	if w.blocker != nil {
		w.pass.Plan.Report(d.NotFixed(w.blocker))
		return
	}
	counterpart := w.counterpart(i, marked)
	if b := w.obstacle(i, counterpart); b != nil {
		w.pass.Plan.Report(d.NotFixed(b))
		return
	}

	to := w.unused(syntax.Ref{Root: i.To, Name: i.Name()})
	if counterpart != nil {
		to = counterpart.Ref
	}
	w.taken[to] = true
	w.written[object] = true
	lookup := ""

	// An ID that the stack does not show is looked up by a data source.
	id := splice.Quote(i.ID)
	if l := i.Lookup; l != nil {
		data := w.unused(syntax.Ref{Root: "data." + l.Type, Name: to.Name})
		w.taken[data] = true
		lookup = fmt.Sprintf("data %q %q {\n  %s = %s\n}\n\n", l.Type, data.Name, l.Argument, splice.Quote(l.Value))
		id = data.String() + "." + l.Attribute
	}

	block := fmt.Sprintf("%simport {\n  to = %s\n  id = %s\n}", lookup, to, id)
	d.Message += "; it becomes " + to.String()
	edits := []splice.Patch{splice.AddAtEnd(w.pass.Plan.Declarations.ImportsFile(w.module), block)}
	if counterpart != nil && marked == nil && w.pass.Settings.Enabled(diag.StackTags) && !w.pass.Table.Unwanted(counterpart) {
		w.pass.origins[counterpart] = []origin{{i.Stack, i.LogicalID}}
		edits = append(edits, w.pass.originComment(counterpart)...)
	}
	w.pass.Plan.Propose(d, edit.Fix{Edits: edits})
}

// counterpart returns the block that is already written for an import, or nil. Converters name theirs after the logical ID.
func (w *importWriter) counterpart(i cfn.Import, marked *module.Decl) (named *module.Decl) {
	if marked != nil && (marked.Call != nil || (marked.Ref.Root == i.To && !w.taken[marked.Ref])) {
		return marked
	}

	// The name that a block deploys under says more than the block's own name.
	var deployedAs []*module.Decl
	for _, r := range w.module.Resources {
		hasOtherOrigin := commentedOrigins(r.Base()) != nil || w.pass.origins[r.Decl] != nil
		names := func(i cfn.Import) bool { return i.To == r.Ref.Root && i.IsCalled(deployedName(r)) }
		switch {
		case r.Ref.Root != i.To || w.taken[r.Ref] || hasOtherOrigin:
		case names(i):
			deployedAs = append(deployedAs, r.Decl)
		case i.NamesMatch(r.Ref.Name) && !slices.ContainsFunc(w.pass.lacking, names):
			named = r.Decl
		}
	}
	if len(deployedAs) == 1 {
		return deployedAs[0]
	}
	return named
}

// deployedName returns what a resource's code calls it in the cloud, or "".
func deployedName(r *module.Resource) string {
	kind := r.Type[strings.LastIndexByte(r.Type, '_')+1:]
	for _, argument := range []string{"name", kind + "_name", kind, "identifier", kind + "_identifier"} {
		if a := r.Attr(argument); a != nil {
			return syntax.Literal(a)
		}
	}
	return ""
}

// obstacle keeps one object from getting two blocks, which would then fight over it.
func (w *importWriter) obstacle(i cfn.Import, counterpart *module.Decl) *diag.Blocker {
	byHand := "write its import block by hand"
	if i.ID != "" {
		byHand += ", with id = " + splice.Quote(i.ID)
	}
	unread, hasUnread := w.pass.unread[i.To]
	switch {
	case counterpart == nil && hasUnread:
		return NotImported.Blocks("the import into %s may be of it, but its ID is not known; make that a literal, or %s",
			unread, byHand)
	case counterpart == nil:
		return nil
	case counterpart.Call != nil || counterpart.Module != w.module:
		return NotImported.Blocks("its counterpart is in a called module; %s", byHand)
	case counterpart.Repeated():
		return NotImported.Blocks("%s.%s has count or for_each; %s", i.To, counterpart.Ref.Name, byHand)
	}
	return nil
}

// unused returns an address that is free, by adding a number if need be.
func (w *importWriter) unused(wanted syntax.Ref) syntax.Ref {
	ref := wanted
	for n := 2; w.taken[ref] || w.module.Resource(ref) != nil; n++ {
		ref.Name = fmt.Sprint(wanted.Name, "_", n)
	}
	return ref
}
