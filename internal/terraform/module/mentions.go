package module

import "github.com/tagfix/tagfix/internal/terraform/syntax"

// Mentions returns the arguments in which a name appears. It is the index on which package refs answers who reads a value.
//
// Overridden arguments are left out. So are the addresses in moved, removed and import blocks,
// which look like references but read nothing.
func (m *Module) Mentions(ref syntax.Ref) []*syntax.Attr {
	if m.mentions == nil {
		m.mentions = map[syntax.Ref][]*syntax.Attr{}
		for _, f := range m.Files {
			for _, found := range f.Text.mentions() {
				m.indexMention(found)
			}
		}
	}
	return m.mentions[ref]
}

// A mention is an argument with the names in it.
type mention struct {
	attr *syntax.Attr
	refs []syntax.Ref
}

func findMentions(f *syntax.File) (found []mention) {
	for _, b := range f.Blocks {
		if b.Type == "moved" || b.Type == "removed" {
			continue
		}
		syntax.EachAttr(b, func(a *syntax.Attr) {
			isAddress := a.Name == "to" && a.Parent.Type == "import"
			if refs := a.Refs(); len(refs) > 0 && !isAddress {
				found = append(found, mention{a, refs})
			}
		})
	}
	return found
}

func (m *Module) indexMention(found mention) {
	if m.overridden(found.attr) {
		return
	}
	for _, ref := range found.refs {
		// An argument that repeats a name is listed once.
		list := m.mentions[ref]
		if len(list) == 0 || list[len(list)-1] != found.attr {
			m.mentions[ref] = append(list, found.attr)
		}
	}
}

func (m *Module) overridden(a *syntax.Attr) bool {
	if a.Parent.Parent != nil {
		return false
	}
	if a.Parent.Type == "locals" {
		return m.locals[a.Name] != a
	}
	d := m.owners[a.Parent]
	return d != nil && len(d.Blocks) > 1 && d.Attr(a.Name) != a
}
