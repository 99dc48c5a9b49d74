package project

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/syntax"
)

// Terragrunt is what is known of the Terragrunt files that run a module.
type Terragrunt struct {
	Path  string         // one file that runs it
	files []*syntax.File // all of the project's, since they include one another
}

// Inputs returns the inputs arguments of all Terragrunt files.
func (t *Terragrunt) Inputs() []*syntax.Attr {
	if t == nil {
		return nil
	}
	var inputs []*syntax.Attr
	for _, f := range t.files {
		if a := f.Attr("inputs"); a != nil {
			inputs = append(inputs, a)
		}
	}
	return inputs
}

// MaySet reports whether any Terragrunt file speaks of the variable.
func (t *Terragrunt) MaySet(variable string) bool {
	return t != nil && slices.ContainsFunc(t.files, func(f *syntax.File) bool { return bytes.Contains(f.Src, []byte(variable)) })
}

// Declares reports whether any Terragrunt file holds the text of a declaration of the variable.
func (t *Terragrunt) Declares(variable string) bool {
	return t.MaySet(`variable "`+variable+`"`) || t.MaySet(`variable \"`+variable+`\"`)
}

// findTerragrunt marks the modules that hold a terragrunt.hcl, or that one names as its source.
func (l *loader) findTerragrunt(modules []*Module) {
	if !slices.ContainsFunc(l.hclFiles, func(name string) bool { return filepath.Base(name) == "terragrunt.hcl" }) {
		return
	}
	files := make([]*syntax.File, len(l.hclFiles))
	for i, name := range l.hclFiles {
		f := l.file(name)
		f.load()
		files[i] = f.File
		sources := terragruntSources(f.File)
		for _, m := range modules {
			here := filepath.Base(name) == "terragrunt.hcl" && filepath.Dir(name) == m.Dir
			if m.Terragrunt == nil && (here || slices.ContainsFunc(sources, m.endsLike)) {
				m.Terragrunt = &Terragrunt{Path: f.path, files: files}
			}
		}
	}
}

// terragruntSources returns the ends of the strings in a terraform block's source,
// as globs such as "/modules/app" or "/modules/*".
func terragruntSources(f *syntax.File) []string {
	var globs []string
	for _, b := range f.Nested("terraform") {
		if a := b.Attr("source"); a != nil {
			_ = hclsyntax.VisitAll(a.Expr(), func(n hclsyntax.Node) hcl.Diagnostics {
				if template, ok := n.(*hclsyntax.TemplateExpr); ok {
					globs = append(globs, sourceGlob(template))
				}
				return nil
			})
		}
	}
	return slices.DeleteFunc(globs, func(glob string) bool { return strings.Trim(glob, "/*") == "" })
}

func sourceGlob(template *hclsyntax.TemplateExpr) string {
	source := ""
	for _, part := range template.Parts {
		text, constant := String(part)
		if !constant {
			text = "*"
		}
		source += text
	}
	source, _, _ = strings.Cut(source, "?")
	if !strings.Contains(source, "/") {
		return ""
	}
	if i := strings.LastIndex(source, "//"); i >= 0 {
		source = source[i:]
	}
	return path.Clean("/" + strings.TrimLeft(source, "*"))
}

func (m *Module) endsLike(glob string) bool {
	parts := strings.Split(filepath.ToSlash(m.Dir), "/")
	end := parts[max(0, len(parts)-strings.Count(glob, "/")):]
	matched, _ := path.Match(glob, "/"+strings.Join(end, "/"))
	return matched
}
