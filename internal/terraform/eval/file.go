package eval

import (
	"path/filepath"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// path is known in a root module. In a library it only serves to find the library's own files.
func (f *frame) path(ref syntax.Ref) *Value {
	isRoot := f.entry.module.Root
	rel, err := filepath.Rel(f.entry.module.Code().Dir, f.Module.Code().Dir)
	switch {
	case err != nil || f.Module.FS == nil || f.entry.tree.isUnsettled(ref):
	case ref.Name == "module" && (isRoot || f.inPath):
		return Text(filepath.ToSlash(rel))
	case ref.Name == "root" && isRoot:
		return Text(".")
	}
	return unknown()
}

// file evaluates file and fileexists, for files inside the project.
func (f *frame) file(name string, arg hclsyntax.Expression) *Value {
	outer := f.inPath
	f.inPath = true
	given := f.eval(arg)
	f.inPath = outer
	path, known := given.String()
	if !known || len(path) > maxTagText || !f.spend(stepsPerFile+len(path)/4) {
		return f.doubt().marked(given.ownMarks())
	}

	// A path starts from the Terragrunt file that it stands in, or else from where Terraform runs.
	if c := f.config(); c != nil {
		path = c.Beside(path)
	} else {
		path = filename.From(f.entry.module.Code().Dir, path)
	}
	return f.read(path, name == "fileexists").marked(given.ownMarks())
}

func (f *frame) read(path string, onlyExists bool) *Value {
	if f.Module.FS == nil {
		return f.doubt()
	}

	// A file that is missing now may be made before Terraform runs.
	path, err := f.Module.FS.EvalSymlinks(path)
	if err != nil || !filename.Within(f.entry.tree.root, path) {
		return f.doubt()
	}

	info, err := f.Module.FS.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return f.doubt()
	case onlyExists:
		return boolean(true)
	case info.Size() > maxString || !f.spend(int(info.Size())/bytesPerStep):
		return f.doubt()
	}
	content, err := f.Module.FS.ReadFile(path)
	if err != nil || !utf8.Valid(content) {
		return f.doubt()
	}
	return Text(string(content))
}
