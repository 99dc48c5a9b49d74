package edit

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Declarations words the variables and locals that a plan's sources lack, and chooses the files for them.
type Declarations struct {
	plan     *Plan
	worded   map[table.ModuleFamily]splice.Patch
	newFiles map[*syntax.File]*module.Module
}

func newDeclarations(p *Plan) *Declarations {
	return &Declarations{plan: p, worded: map[table.ModuleFamily]splice.Patch{}, newFiles: map[*syntax.File]*module.Module{}}
}

// of returns the edit that declares a source's variable or local.
func (ds *Declarations) of(s *reach.Source) splice.Patch {
	// One variable may serve both families.
	tags := ds.plan.after.Source(s.Module, catalog.Tags)
	if ds.plan.Uses(tags.ModuleFamily) && tags.Input == s.Input && s.Input != "" {
		s = tags
	}

	e, done := ds.worded[s.ModuleFamily]
	switch {
	case done:
	case s.Input == "":
		e = ds.local(s)
	default:
		e = ds.variable(s)
	}
	ds.worded[s.ModuleFamily] = e
	return e
}

func (ds *Declarations) variable(s *reach.Source) splice.Patch {
	// A value of several lines is not aligned with the arguments above it.
	fallback := "default     = {}"
	if pairs := ds.plan.Values(s.ModuleFamily).Declared; len(pairs) > 0 {
		fallback = "default = " + strings.ReplaceAll(splice.Object(pairs), "\n", "\n  ")
	}
	description := [catalog.Families]string{"Tags", "Labels"}[s.Family] + " for every resource that takes them."
	block := fmt.Sprintf("variable %q {\n  description = %q\n  type        = map(string)\n  %s\n}", s.Input, description, fallback)

	// pre-commit sets unstaged changes aside as a patch, and drops a hook's edits if that no longer applies.
	return splice.AddVariable(ds.VariablesFile(s), s.Input, block, ds.plan.table.Settings.Staged)
}

// local adds to the module's first locals block, or else puts a new one above its first resource or call.
func (ds *Declarations) local(s *reach.Source) splice.Patch {
	value := splice.Object(ds.plan.Values(s.ModuleFamily).Declared)
	if s.Wraps.Text != "" {
		value = "merge(" + value + ", " + s.Wraps.Text + ")"
	}

	var firstUser *syntax.Block
	for _, f := range s.Module.Files {
		if module.IsOverride(s.Module.Names[f]) || !ds.mayDeclareIn(f, s.Family) {
			continue
		}
		for _, b := range f.Blocks {
			switch b.Type {
			case "resource", "module":
				firstUser = cmp.Or(firstUser, b)
			case "locals":
				// A block on one line would take several edits.
				if edits := splice.AddArgument(b, s.Ref.Name, value); len(edits) == 1 {
					return edits[0]
				}
			}
		}
	}

	block := fmt.Sprintf("locals {\n  %s = %s\n}", s.Ref.Name, strings.ReplaceAll(value, "\n", "\n  "))
	if firstUser == nil {
		return splice.AddVariable(ds.VariablesFile(s), s.Ref.Name, block, false)
	}
	return splice.AddAbove(firstUser, block)
}

// VariablesFile chooses variables.tf, else the file with most variables, else a new one.
func (ds *Declarations) VariablesFile(s *reach.Source) *syntax.File {
	m := s.Module
	if ds.plan.table.Settings.OneFile {
		return m.Files[0].File
	}

	// Any file that will be committed is better than a new one that git would ignore.
	most := 0
	if m.IgnoresNewFiles() {
		most = -1
	}
	var best *module.File
	for _, f := range m.Files {
		name := m.Names[f]
		notOfTheCode := m.Unit != nil && (m.Generates(f) || path.Dir(f.Path) != m.Code().Path)
		if module.IsOverride(name) || !ds.mayDeclareIn(f, s.Family) || notOfTheCode {
			continue
		}
		if name == "variables.tf" || name == "variables.tofu" {
			return f.File
		}
		if n := len(f.Nested("variable")); n > most {
			best = f
			most = n
		}
	}
	if best != nil {
		return best.File
	}
	return ds.newFile(m, "variables")
}

// ImportsFile returns a module's imports.tf, which need not exist yet.
func (ds *Declarations) ImportsFile(m *module.Module) *syntax.File {
	for _, f := range m.Files {
		if name := m.Names[f]; (name == "imports.tf" || name == "imports.tofu") && f.Frozen() == "" {
			return f.File
		}
	}
	return ds.newFile(m, "imports")
}

func (ds *Declarations) mayDeclareIn(f *module.File, family catalog.Family) bool {
	end := diag.Position{File: f.File, Offset: len(f.Src)}
	withdrawn := ds.plan.verdicts.withdrawn[declarationIn(f.File, family)] != nil
	return f.Frozen() == "" && !ds.plan.table.Exempt(end, diag.MissingTags) && !withdrawn
}

// newFile returns the module's one new file for a purpose: variables.tf, else variables_tags.tf, variables_tags2.tf and so on.
func (ds *Declarations) newFile(m *module.Module, purpose string) *syntax.File {
	for f, owner := range ds.newFiles {
		if owner.Code() == m.Code() && strings.HasPrefix(path.Base(f.Path), purpose) {
			return f
		}
	}
	taken := func(stem string) bool { return m.Has(stem+".tf") || m.Has(stem+".tofu") }
	stem := purpose
	if taken(stem) {
		stem = purpose + "_tags"
	}
	for n := 2; taken(stem); n++ {
		stem = fmt.Sprint(purpose, "_tags", n)
	}
	f := &syntax.File{Path: path.Join(m.Code().Path, stem+".tf")}
	ds.newFiles[f] = m
	return f
}

// NewIn returns the module in which a file is to be created, or nil if the file exists.
func (ds *Declarations) NewIn(f *syntax.File) *module.Module { return ds.newFiles[f] }

// MadeBy returns the modules in which the edits of some issues declare a variable.
func (ds *Declarations) MadeBy(issues []*Issue) (modules []*module.Module) {
	declared := map[splice.Patch]*module.Module{}
	for source, e := range ds.worded {
		declared[e] = source.Module
	}
	for _, issue := range issues {
		for _, e := range issue.Edits {
			if e.Prerequisite && declared[e.Patch] != nil {
				modules = append(modules, declared[e.Patch])
			}
		}
	}
	return ordered.Distinct(modules)
}
