package terragrunt

import (
	"bytes"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// readGenerators reads what the unit generates, by blocks, by the attribute generate, and by remote_state.
func (u *unit) readGenerators() {
	generators := u.scope.Setting(u.Config, "generate")
	state := u.scope.Setting(u.Config, "remote_state")
	if generators.Open || state.Open {
		u.doubt("")
	}
	for _, e := range generators.Entries {
		u.readGenerator(e)
	}
	if e, found := state.Entry("generate"); found && e.Value.Kind != eval.Null {
		u.readGenerator(e)
	}
}

// doubt records that a file of the module may or may not be generated. With no name, that may be any.
func (u *unit) doubt(name string) {
	u.Opaque = true
	u.Unsure = append(u.Unsure, name)
}

func (u *unit) readGenerator(generator eval.Entry) {
	sure := !generator.Maybe && !generator.Value.Open
	setting := func(name string) string {
		e, found := generator.Value.Entry(name)
		if !found {
			return ""
		}
		sure = sure && !e.Maybe && e.Value.Known()
		return e.Value.Text()
	}
	disabled := setting("disable") == "true"
	name := path.Clean(strings.TrimPrefix(setting("path"), filepath.ToSlash(u.Dir)+"/"))
	g := module.Generated{Name: name, Replaces: setting("if_exists") != "skip"}
	isModuleFile := module.IsConfiguration(name) && !strings.Contains(name, "/")
	switch {
	case disabled:
		if setting("if_disabled") == "remove" {
			u.Generated = append(u.Generated, module.Generated{Name: name, Replaces: true})
		}
		return
	case name == ".":
		u.doubt("")
		return
	case !isModuleFile:
		u.VarsElsewhere = u.VarsElsewhere || module.IsVarFile(name)
		return
	}

	// That of remote_state has no contents of its own. It writes a backend.
	contents, hasContents := generator.Value.Entry("contents")
	if hasContents {
		g.File = u.contents(contents)
	}
	unreadable := hasContents && g.File == nil
	switch {
	case module.IsOverride(name) && (unreadable || !sure):
		u.doubt("")
	case unreadable || !sure:
		u.doubt(name)
	}
	u.Generated = append(u.Generated, g)
}

// contents returns the code that a generator writes, or nil if it cannot be read.
func (u *unit) contents(contents eval.Entry) *module.File {
	a := contents.At.Attr
	if a == nil {
		return nil
	}
	c := u.scope.Module.ConfigOf(a.File)
	text, known := contents.Value.String()

	var f *module.File
	switch written := syntax.Bare(contents.Written()).(type) {
	case *hclsyntax.TemplateExpr:
		if bytes.HasPrefix(c.Src[written.Range().Start.Byte:], []byte("<<")) {
			f = u.heredoc(c, a, written)
		}
	case *hclsyntax.FunctionCallExpr:
		name := ""
		if len(written.Args) > 0 {
			name = c.Beside(u.scope.EvalPart(a, written.Args[0]).Text())
		}
		if written.Name == "file" && u.isFile(name) {
			// A header that calls a template generated is meant for its copies.
			f = u.files.Open(name)
			f.Template = true
			f.EditGenerated = true
			return f
		}
		if written.Name == "templatefile" && len(written.Args) == 2 && u.isFile(name) {
			f = u.template(c, module.Hole{Attr: a, Variables: written.Args[1]}, name, known)
		}
	}

	// Code that is not written out can still be read, if all of its text is known.
	if known && (f == nil || f.Text.Err != nil) {
		f = u.reader.Synthetic(c.File, a, text)
		f.Withheld = f.Withheld || contents.Value.Withheld()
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
