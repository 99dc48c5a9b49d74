package terragrunt

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// readSource finds the module that the unit runs.
func (u *unit) readSource() {
	var source *syntax.Attr
	for _, c := range u.Config.Merged() {
		for _, b := range c.Nested("terraform") {
			source = cmp.Or(b.Attr("source"), source)
		}
	}

	switch {
	case source != nil:
		u.SourceAt = source
		u.followSource()
	case len(u.Errors) > 0:
		// The text of a unit that does not parse may still name its module, which must not be taken for one that nothing runs.
		for _, guess := range module.GuessSources(u.Config.Src) {
			u.Code = u.localSource(u.Dir, guess)
		}
	case u.SourceAt != nil && !u.Unread && !u.holdsCode(u.Home):
		u.leaveUnread("", "the file that it includes is not known")
	}
}

// followSource takes a source that chooses between a remote and a local path for the local one.
func (u *unit) followSource() {
	a := u.SourceAt
	leaves := refs.Follow(u.scope.Module, a, a.Expr())
	source, known := u.value(u.Config, a).String()
	dirs := []string{u.localSource(u.Dir, source)}
	for _, leaf := range leaves {
		if dirs[0] == "" && len(leaf.Rest) == 0 {
			dirs = append(dirs, u.localSource(u.Dir, u.scope.EvalPart(leaf.Attr, leaf.Expr).Text()))
		}
	}
	dirs = slices.DeleteFunc(ordered.Distinct(dirs), func(dir string) bool { return dir == "" })

	var start, end string
	if len(leaves) == 1 {
		start, end = u.knownEnds(leaves[0])
	}
	switch {
	case len(dirs) == 1 && (dirs[0] == u.Home || u.holdsCode(dirs[0])):
		u.Code = dirs[0]
	case len(dirs) == 1:
		u.leaveUnread(dirs[0], "its source holds no Terraform files")
	case known:
		u.Source = source
	case isAddress(start):
		u.Source, _, _ = strings.Cut(start, "?") // what is not known is usually its version
	default:
		u.leaveUnread(end, "its source is not known")
	}
}

// leaveUnread records that the unit's module is not known, but for the end of its path, which may be empty.
func (u *unit) leaveUnread(end, why string) {
	u.Unread = true
	u.Remark = "is not read: " + why
	u.Source = "(not known)"
	end, _, _ = strings.Cut(end, "?")
	u.CodeEnd = strings.Trim(path.Clean("/"+end), "/")
}

// knownEnds returns the text of a template before its first part that is not known, and after its last.
func (u *unit) knownEnds(leaf refs.Leaf) (start, end string) {
	template, isTemplate := leaf.Expr.(*hclsyntax.TemplateExpr)
	if !isTemplate {
		return "", ""
	}
	for _, part := range template.Parts {
		text, known := u.scope.EvalPart(leaf.Attr, part).String()
		end += text
		if !known {
			start = cmp.Or(start, end)
			end = ""
		}
	}
	return start, end
}

func isAddress(source string) bool {
	return strings.Contains(source, "://") || strings.Contains(source, "::") || strings.HasPrefix(source, "git@")
}

// localSource returns the directory that a source in dir names, or "" if it is remote. It need not start with a dot.
func (u *unit) localSource(dir, source string) string {
	source, _, _ = strings.Cut(strings.TrimPrefix(source, "file://"), "?")
	name := u.original(filename.From(dir, source))
	if !strings.HasPrefix(source, ".") && !filepath.IsAbs(source) {
		if _, err := u.files.FS.Stat(name); err != nil || source == "" {
			return ""
		}
	}
	return u.files.Resolve(name)
}

func (u *unit) holdsCode(dir string) bool {
	entries, _ := u.files.FS.ReadDir(dir) // a missing directory holds none
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return module.IsConfiguration(e.Name()) })
}

// callRemote stands in for a module that is not at hand with a call of it, which passes on the input that takes its tags.
func (u *unit) callRemote() {
	source := u.Source
	version := ""
	if address, isRegistry := strings.CutPrefix(source, "tfr://"); isRegistry {
		address, query, _ := strings.Cut(address, "?")
		source = strings.TrimPrefix(address, "/")
		version = strings.TrimPrefix(query, "version=")
	}
	if u.files.RemoteInput != nil {
		u.Input = u.files.RemoteInput(source, version)
	}

	code := fmt.Sprintf("module \"source\" {\nsource = %s\nversion = %s\n", splice.Quote(source), splice.Quote(version))
	if u.Input != "" {
		code += fmt.Sprintf("%[1]s = var.%[1]s\n}\nvariable %[1]q {\ntype = map(string)\ndefault = {}\n", u.Input)
	}
	from := u.Config.File
	if u.SourceAt != nil {
		from = u.scope.Module.ConfigOf(u.SourceAt.File).File
	}
	u.Generated = append(u.Generated, module.Generated{Name: "source.tf", File: u.reader.Synthetic(from, u.SourceAt, code+"}\n")})
}
