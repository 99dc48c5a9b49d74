package terragrunt

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// readSource finds the module that the unit runs. A source that chooses between a remote and a local path is taken for the local one.
func (u *unit) readSource(a *syntax.Attr) {
	u.SourceAt = a
	u.Source = ""
	u.Code = ""

	// The whole comes first, since that is what applies if it is known.
	leaves := refs.Follow(u.scope.Module, a, a.Expr())
	for _, leaf := range append([]refs.Leaf{{Attr: a, Expr: a.Expr()}}, leaves...) {
		source, known := u.scope.EvalPart(leaf.Attr, leaf.Expr).String()
		if known && len(leaf.Rest) == 0 && u.localSource(source) != "" {
			u.Code = u.localSource(source)
			return
		}
	}
	if source, known := u.text(a); known {
		u.Source = source
		return
	}

	// What is not known of a remote source is usually its version.
	if len(leaves) == 1 {
		start := u.knownStart(leaves[0])
		if strings.Contains(start, "://") || strings.Contains(start, "::") {
			u.Source, _, _ = strings.Cut(start, "?")
		}
	}
}

// knownStart returns the text of a template, up to its first part that is not known.
func (u *unit) knownStart(leaf refs.Leaf) (start string) {
	template, isTemplate := leaf.Expr.(*hclsyntax.TemplateExpr)
	if !isTemplate {
		return ""
	}
	for _, part := range template.Parts {
		text, known := u.scope.EvalPart(leaf.Attr, part).String()
		if !known {
			break
		}
		start += text
	}
	return start
}

// localSource returns the directory that a source names, or "" if it is remote.
func (u *unit) localSource(source string) string {
	if !strings.HasPrefix(source, ".") && !filepath.IsAbs(source) {
		return ""
	}
	source, _, _ = strings.Cut(source, "?")
	return u.files.Resolve(filename.From(u.dir, source))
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
	from := u.scope.Module.ConfigOf(u.SourceAt.File).File
	u.Generated = append(u.Generated, module.Generated{Name: "source.tf", File: u.reader.Synthetic(from, u.SourceAt, code+"}\n")})
}
