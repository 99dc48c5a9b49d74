package table

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Secrets returns the arguments in a file that give a sensitive variable its value, or that mark text as sensitive.
func (tab *Table) Secrets(f *syntax.File) []*syntax.Attr {
	if tab.secrets == nil {
		tab.secrets = map[*syntax.File][]*syntax.Attr{}
		for _, m := range tab.Modules {
			for _, f := range m.Files {
				if f.Text.MayBeSecret {
					tab.findMarkedText(f.File)
				}
			}
			for _, v := range m.Variables {
				if syntax.IsTrue(v.Attr("sensitive")) {
					tab.findSecrets(v)
				}
			}
		}
	}
	return tab.secrets[f]
}

// markedText matches a call of sensitive with text in it, or in a call that it starts with.
var markedText = regexp.MustCompile(`\bsensitive\([^)]*["<]`)

func (tab *Table) findMarkedText(f *syntax.File) {
	for _, b := range f.Blocks {
		syntax.EachAttr(b, func(a *syntax.Attr) {
			if markedText.Match(a.Text()) {
				tab.secrets[f] = append(tab.secrets[f], a)
			}
		})
	}
}

func (tab *Table) findSecrets(v *module.Decl) {
	values := v.Module.ValuesOf(v.Ref.Name)
	if input, found := tab.Instances(v.Module)[0].Inputs().Entry(v.Ref.Name); found {
		values = append(values, input.Value.At.Attr)
	}
	for _, call := range v.Module.Callers {
		values = append(values, call.Attr(v.Ref.Name))
	}
	for _, a := range values {
		// A reference gives nothing away; text or a number does.
		if a != nil && bytes.ContainsAny(a.Text(), `"<0123456789`) && string(a.Text()) != `""` {
			tab.secrets[a.File] = append(tab.secrets[a.File], a)
		}
	}
}

// SecretKey reports whether a key of some tags comes out of a value that is withheld, rather than being written in plain code.
func (tab *Table) SecretKey(tags *eval.Value, e eval.Entry) bool {
	if !e.Value.Withheld() {
		return false
	}
	// The environment's names for its tags are no secret.
	if e.At.Attr == nil {
		return e.Value.Sensitive
	}
	isWritten := bytes.Contains(e.At.Attr.Text(), []byte(e.Key))
	return !isWritten || (tags.Sensitive && slices.Contains(tab.Secrets(e.At.Attr.File), e.At.Attr))
}

// GivesVariables reports whether a file is a variable file or a Terragrunt file.
// Those hold secrets that no variable declares as such, so reports quote none of their lines.
func (tab *Table) GivesVariables(f *syntax.File) bool {
	file := tab.File(f)
	return file.From != nil || !module.IsConfiguration(file.ID.Name)
}

// SecretLine reports whether a line holds part of a sensitive variable's value.
func (tab *Table) SecretLine(f *syntax.File, line int) bool {
	return slices.ContainsFunc(tab.Secrets(f), func(a *syntax.Attr) bool {
		first, _ := f.Position(a.Start)
		last, _ := f.Position(a.End)
		return first <= line && line <= last
	})
}
