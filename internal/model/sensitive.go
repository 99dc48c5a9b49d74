package model

import (
	"bytes"
	"slices"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// Secrets returns the arguments in a file that give a sensitive variable its value.
func (c *Code) Secrets(f *syntax.File) []*syntax.Attr {
	if c.secrets == nil {
		c.secrets = map[*syntax.File][]*syntax.Attr{}
		for _, m := range c.Modules {
			for _, v := range m.Variables {
				if project.IsTrue(v.Attr("sensitive")) {
					c.findSecrets(v)
				}
			}
		}
	}
	return c.secrets[f]
}

func (c *Code) findSecrets(v *project.Decl) {
	values := v.Module.ValuesOf(v.Ref.Name)
	for _, call := range v.Module.Callers {
		values = append(values, call.Attr(v.Ref.Name))
	}
	for _, a := range values {
		// A reference gives nothing away; text or a number does.
		if a != nil && bytes.ContainsAny(a.Text(), `"<0123456789`) && string(a.Text()) != `""` {
			c.secrets[a.File] = append(c.secrets[a.File], a)
		}
	}
}

// SecretLine reports whether a line holds part of a sensitive variable's value.
func (c *Code) SecretLine(f *syntax.File, line int) bool {
	return slices.ContainsFunc(c.Secrets(f), func(a *syntax.Attr) bool {
		first, _ := f.Position(a.Start)
		last, _ := f.Position(a.End)
		return first <= line && line <= last
	})
}
