package eval

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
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

// isFileFunction reports whether a function takes a path first. It is evaluated for the files inside the project.
func isFileFunction(name string) bool {
	return slices.Contains([]string{
		"file", "filebase64", "fileexists", "fileset", "templatefile",
		"filemd5", "filesha1", "filesha256", "filesha512", "filebase64sha256", "filebase64sha512",
	}, name)
}

// file evaluates such a function.
func (f *frame) file(name string, e *hclsyntax.FunctionCallExpr) *Value {
	outer := f.inPath
	f.inPath = true
	given := f.eval(e.Args[0])
	f.inPath = outer

	others, _ := f.all(e.Args[1:])
	result := unknown()
	path, info := f.find(given)
	switch {
	case info == nil:
	case name == "fileset" && len(others) == 1:
		result = f.fileset(path, others[0])
	case !info.Mode().IsRegular():
	case name == "fileexists":
		result = boolean(true)
	case name == "file":
		result = f.read(path, info)
	case name == "filebase64":
		result = f.library("base64encode", []*Value{f.read(path, info)}, f.placeOf(e))
	case name == "templatefile" && len(others) == 1:
		result = f.render(f.read(path, info), others[0])
	default: // filemd5 does to a file what md5 does to a string
		result = f.library(strings.TrimPrefix(name, "file"), []*Value{f.read(path, info)}, f.placeOf(e))
	}
	if result.Kind == Unknown {
		f.doubts++
	}
	return result.marked(given.ownMarks() | f.heldMarks(others...))
}

// find returns the real name of a path, and what is there. That is nil if it lies outside the project,
// or is missing, since it may be made before Terraform runs.
func (f *frame) find(given *Value) (path string, info fs.FileInfo) {
	path, known := given.String()
	if !known || f.Module.FS == nil || len(path) > maxTagText || !f.spend(stepsPerFile+len(path)/4) {
		return "", nil
	}

	// A path starts from the Terragrunt file that it stands in, or else from where Terraform runs.
	if c := f.config(); c != nil {
		path = c.Beside(path)
	} else {
		path = filename.From(f.entry.module.Code().Dir, path)
	}
	found := f.entry.tree.texts.files.Of(path, func() (found foundFile) {
		real, err := f.Module.FS.EvalSymlinks(path)
		if err == nil && filename.Within(f.entry.tree.root, real) {
			found.path = real
			found.info, _ = f.Module.FS.Stat(real)
		}
		return found
	})
	return found.path, found.info
}

// A foundFile is an answer of find.
type foundFile struct {
	path string
	info fs.FileInfo
}

func (f *frame) read(path string, info fs.FileInfo) *Value {
	if info.Size() > maxString || !f.spend(int(info.Size())/bytesPerStep) {
		return unknown()
	}
	content, err := f.Module.FS.ReadFile(path)
	if err != nil || !utf8.Valid(content) {
		return unknown()
	}
	return Text(string(content))
}

// fileset lists the files below a directory whose names from there match a pattern.
func (f *frame) fileset(top string, glob *Value) *Value {
	pattern, known := glob.String()
	pattern = path.Clean(pattern)
	start, _ := doublestar.SplitPattern(pattern)
	if !known || !filename.Within(f.entry.tree.root, filepath.Join(top, start)) {
		return unknown()
	}

	names := &Value{Kind: List, shape: ofStrings}
	for dirs := []string{start}; len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := f.Module.FS.ReadDir(filepath.Join(top, dirs[0])) // a missing directory has no files
		if !f.spend(stepsPerFile + len(entries)) {
			return unknown()
		}
		for _, entry := range entries {
			name := path.Join(dirs[0], entry.Name())
			mayMatchBelow := strings.Contains(pattern, "**") || strings.Count(name, "/") < strings.Count(pattern, "/")
			matches, _ := doublestar.Match(pattern, name)
			switch {
			case entry.IsDir() && mayMatchBelow:
				dirs = append(dirs, name)
			case !entry.IsDir() && matches:
				names.Items = append(names.Items, Text(name))
			}
		}
	}
	return toSet(names)
}

// render fills a template in.
func (f *frame) render(template, variables *Value) *Value {
	text, known := template.String()

	// Most templates are given something that only a plan knows, and are not worth parsing.
	printsUnknown := func(e Entry) bool { return e.Value.Kind == Unknown && strings.Contains(text, "${"+e.Key+"}") }
	if !strings.Contains(text, "%{") && slices.ContainsFunc(variables.Entries, printsUnknown) {
		return unknown()
	}
	e := f.entry.tree.texts.templates.Of(text, func() hclsyntax.Expression {
		parsed, _ := syntax.ParseTemplate(text)
		return parsed
	})
	if !known || e == nil || variables.Kind != Map || !f.spend(len(text)/4) {
		return unknown()
	}

	outer := f.Scope
	defer func() { f.Scope = outer }()
	for _, variable := range variables.Entries {
		f.Scope = f.bind(variable.Key, variable.Value)
	}

	// The template's offsets mean nothing in the argument, so the result is given no place.
	result := f.eval(e)
	if rendered, known := result.String(); known {
		return Text(rendered)
	}
	return unknown()
}
