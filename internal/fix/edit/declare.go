package edit

import (
	"fmt"
	"path"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// declaration returns the edit that declares a source's variable or local.
func (p *Plan) declaration(s *reach.Source) splice.Edit {
	if tags := p.after.Source(s.Module, catalog.Tags); p.used[tags.ModuleFamily] && tags.Input == s.Input && s.Input != "" {
		s = tags // one variable serves both families
	}
	if e, done := p.declarations[s.ModuleFamily]; done {
		return e
	}
	if s.Input == "" {
		p.declarations[s.ModuleFamily] = p.localDeclaration(s)
		return p.declarations[s.ModuleFamily]
	}
	value, alignment := "{}", "    "
	if pairs := p.values[s.ModuleFamily].Declared; len(pairs) > 0 {
		value, alignment = strings.ReplaceAll(splice.Object(pairs), "\n", "\n  "), "" // a value of several lines is not aligned
	}
	description := [catalog.Families]string{"Tags", "Labels"}[s.Family] + " for every resource that takes them."
	block := fmt.Sprintf("variable %q {\n  description = %q\n  type        = map(string)\n  default%s = %s\n}",
		s.Input, description, alignment, value)
	// pre-commit sets unstaged changes aside as a patch, and drops a hook's edits if that no longer applies.
	p.declarations[s.ModuleFamily] = splice.AddVariable(p.VariablesFile(s), s.Input, block, p.code.Settings.Staged)
	return p.declarations[s.ModuleFamily]
}

// localDeclaration adds to the module's first locals block, or else puts a new one above its first resource or call.
func (p *Plan) localDeclaration(s *reach.Source) splice.Edit {
	value := splice.Object(p.values[s.ModuleFamily].Declared)
	if s.Wraps.Text != "" {
		value = "merge(" + value + ", " + s.Wraps.Text + ")"
	}
	var users []*syntax.Block
	for _, f := range s.Module.Files {
		if module.IsOverride(s.Module.Names[f]) || !p.mayDeclareIn(f, s.Family) {
			continue
		}
		for _, b := range f.Blocks {
			if b.Type == "resource" || b.Type == "module" {
				users = append(users, b)
			} else if b.Type == "locals" && len(splice.AddArgument(b, s.Ref.Name, value)) == 1 { // it is not on one line
				return splice.AddArgument(b, s.Ref.Name, value)[0]
			}
		}
	}
	block := fmt.Sprintf("locals {\n  %s = %s\n}", s.Ref.Name, strings.ReplaceAll(value, "\n", "\n  "))
	if len(users) == 0 {
		return splice.AddVariable(p.VariablesFile(s), s.Ref.Name, block, false)
	}
	return splice.AddAbove(users[0], block)
}

// VariablesFile chooses variables.tf, else the file with most variables, else a new one.
func (p *Plan) VariablesFile(s *reach.Source) *syntax.File {
	m := s.Module
	if p.code.Settings.OneFile {
		return m.Files[0].File
	}
	var best *module.File
	most := 0
	if m.IgnoresNewFiles() {
		most = -1 // any file that will be committed is better than a new one
	}
	for _, f := range m.Files {
		name := m.Names[f]
		notOfTheCode := m.Unit != nil && (m.Generates(f) || path.Dir(f.Path) != m.Code().Path)
		if module.IsOverride(name) || !p.mayDeclareIn(f, s.Family) || notOfTheCode {
			continue
		}
		if name == "variables.tf" || name == "variables.tofu" {
			return f.File
		}
		if n := len(f.Nested("variable")); n > most {
			best, most = f, n
		}
	}
	if best != nil {
		return best.File
	}
	return p.newFile(m, "variables")
}

// ImportsFile returns a module's imports.tf, which need not exist yet.
func (p *Plan) ImportsFile(m *module.Module) *syntax.File {
	for _, f := range m.Files {
		if name := m.Names[f]; (name == "imports.tf" || name == "imports.tofu") && f.Frozen() == "" && f.ReadOnly() == nil {
			return f.File
		}
	}
	return p.newFile(m, "imports")
}

func (p *Plan) mayDeclareIn(f *module.File, family catalog.Family) bool {
	end := diag.Position{File: f.File, Offset: len(f.Src)}
	return f.Frozen() == "" && !p.code.Exempt(end, diag.MissingTags) && p.withdrawn[declarationIn(f.File, family)] == nil
}

// newFile returns the module's one new file for a purpose: variables.tf, else variables_tags.tf, variables_tags2.tf and so on.
func (p *Plan) newFile(m *module.Module, purpose string) *syntax.File {
	for f, owner := range p.newFiles {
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
	p.newFiles[f] = m
	return f
}

// NewIn returns the module in which a file is to be created, or nil if the file exists.
func (p *Plan) NewIn(f *syntax.File) *module.Module { return p.newFiles[f] }

// Declaring returns the modules in which the edits of some findings declare a variable.
func (p *Plan) Declaring(findings []*Finding) (modules []*module.Module) {
	declared := map[splice.Edit]*module.Module{}
	for source, e := range p.declarations {
		declared[e] = source.Module
	}
	for _, f := range findings {
		for _, e := range f.Edits {
			if e.Prerequisite && declared[e.Edit] != nil {
				modules = append(modules, declared[e.Edit])
			}
		}
	}
	return ordered.Distinct(modules)
}
