package terragrunt

import (
	"bytes"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// readGenerators reads what the unit's generate blocks write. Of two with one name, the later wins.
func (u *unit) readGenerators() {
	byName := map[string]*syntax.Block{}
	for _, c := range u.Config.Merged() {
		u.Opaque = u.Opaque || c.Attr("generate") != nil
		for _, b := range c.Nested("generate") {
			byName[strings.Join(b.Labels, "")] = b
		}
	}
	for _, label := range ordered.Keys(byName) {
		u.readGenerator(byName[label])
	}
}

func (u *unit) readGenerator(b *syntax.Block) {
	name, named := u.text(b.Attr("path"))
	disabled, _ := u.scope.Eval(b.Attr("disable")).Bool()
	partOfModule := module.IsConfiguration(name) && !strings.Contains(path.Clean(name), "/")
	switch {
	case disabled:
		return
	case module.IsVarFile(name):
		u.VarsElsewhere = true
		return
	case named && !partOfModule:
		return
	}

	f := u.contents(b.Attr("contents"))
	if f == nil || !named {
		u.Opaque = true
		return
	}
	ifExists, _ := u.text(b.Attr("if_exists"))
	u.Generated = append(u.Generated, module.Generated{Name: path.Base(name), File: f, Replaces: ifExists != "skip"})
}

// contents returns the code that an argument stands for, or nil if it cannot be read.
func (u *unit) contents(a *syntax.Attr) *module.File {
	if a == nil {
		return nil
	}
	c := u.scope.Module.ConfigOf(a.File)
	if call, ok := syntax.Bare(a.Expr()).(*hclsyntax.FunctionCallExpr); ok && call.Name == "file" && len(call.Args) == 1 {
		name, known := u.scope.EvalPart(a, call.Args[0]).String()
		if !known || !u.files.isFile(c.Beside(name)) {
			return nil
		}

		// A header that calls a template generated is meant for its copies.
		f := u.files.Open(c.Beside(name))
		f.Template = true
		f.EditGenerated = true
		return f
	}

	var f *module.File
	if template, ok := a.Expr().(*hclsyntax.TemplateExpr); ok && bytes.HasPrefix(a.Text(), []byte("<<")) {
		f = u.embedded(c, a, template)
	} else if text, known := u.text(a); known {
		f = u.reader.Synthetic(c.File, a, text)
		f.Withheld = f.Withheld || u.scope.Eval(a).Withheld()
	}
	if f == nil || f.Text.Err != nil {
		return nil
	}
	return f
}

// Synthetic returns a file of code that is not written anywhere as it stands. Its findings stand at an argument of from.
func (r *Reader) Synthetic(from *module.File, at *syntax.Attr, code string) *module.File {
	f := r.virtual(from, at, []byte(code))
	f.Synthetic = true
	return f
}

type virtualCode struct {
	from *module.File
	at   *syntax.Attr
	code string
}

// virtual returns the one File for some code that comes from another.
func (r *Reader) virtual(from *module.File, at *syntax.Attr, code []byte) *module.File {
	key := virtualCode{from, at, string(code)}
	if r.virtuals[key] == nil {
		id := module.TextID{Real: from.ID.Real, Path: from.ID.Path, Name: "generated.tf"}
		f := &module.File{ID: id, Text: module.TextOf(code, id), From: from, Anchor: at, EditGenerated: true}
		f.Load()
		r.virtuals[key] = f
	}
	return r.virtuals[key]
}
