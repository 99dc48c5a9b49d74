package refs

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Name is one way for a module's code to refer to a value.
type Name struct {
	Module    *module.Module
	Ref       syntax.Ref
	Attribute string       // of a resource, or the output of a call; empty for the whole value
	ForEach   *syntax.Attr // for each.value or an iterator: the argument whose elements it stands for
}

// Names returns those under which the value of an argument can be read.
// block is the declaration that holds it, or nil. It is given, since an argument that an edit adds belongs to no module yet.
func Names(m *module.Module, block *module.Decl, a *syntax.Attr) (names []Name) {
	top := syntax.Top(a)
	switch {
	case m.ConfigOf(a.File) != nil:
		return UnitNames(m)
	case top == nil: // in a variable file
		return []Name{{Module: m, Ref: syntax.Var(a.Name)}}
	case top.Type == "locals":
		return []Name{{Module: m, Ref: syntax.Local(a.Name)}}
	case block == nil:
		return nil
	case a.Name == "for_each":
		return []Name{Elements(m, a)}
	case block.Provider != nil:
		return defaultsNames(m)
	case a.Parent != top:
		return nil
	case top.Type == "variable":
		return []Name{{Module: m, Ref: block.Ref}}
	case top.Type == "output":
		for _, call := range m.Callers {
			names = append(names, Name{Module: call.Module, Ref: call.Ref, Attribute: block.Ref.Name})
		}
	case block.Call != nil && block.Call.Child != nil && !module.IsMetaArgument(a.Name):
		return []Name{{Module: block.Call.Child, Ref: syntax.Var(a.Name)}}
	case block.Resource != nil:
		for _, attribute := range attributesOf(a.Name) {
			names = append(names, Name{Module: m, Ref: block.Ref, Attribute: attribute})
		}
	}
	return names
}

// Elements returns the name of the elements of a for_each, within the block that it repeats.
func Elements(m *module.Module, forEach *syntax.Attr) Name {
	iterator := "each"
	if forEach.Parent.Type == "dynamic" {
		iterator = syntax.Iterator(forEach.Parent)
	}
	return Name{Module: m, Ref: syntax.Ref{Root: iterator, Name: "value"}, ForEach: forEach}
}

// UnitNames returns the names that a unit's Terragrunt files may give a value to: any variable, and all that is generated.
func UnitNames(m *module.Module) []Name {
	names := []Name{{Module: m, Ref: module.HoleRef()}}
	for _, v := range m.Variables {
		names = append(names, Name{Module: m, Ref: v.Ref})
	}
	return names
}

// defaultsNames returns the attributes that may show a provider's defaults, in a module and in all that it calls.
func defaultsNames(top *module.Module) (names []Name) {
	for _, m := range top.WithCalled() {
		for _, r := range m.Resources {
			for _, attribute := range showingDefaults(r) {
				names = append(names, Name{Module: m, Ref: r.Ref, Attribute: attribute})
			}
		}
	}
	return names
}

// Readers returns the arguments that read the value. Those that only wait for it, by depends_on, are not among them.
func (n Name) Readers() (readers []*syntax.Attr) {
	if n.ForEach != nil {
		return n.readersOfElements()
	}
	for _, a := range n.Module.Mentions(n.Ref) {
		if !OnlyOrders(a) && (n.Attribute == "" || reads(n.Module, a, n.Ref, n.Attribute)) {
			readers = append(readers, a)
		}
	}

	// Within its own block, a resource is called self.
	for _, a := range n.Module.Mentions(syntax.Ref{Root: "self", Name: n.Attribute}) {
		if d := n.Module.Owner(a); d != nil && d.Ref == n.Ref {
			readers = append(readers, a)
		}
	}
	return readers
}

// OnlyOrders reports whether an argument is a depends_on. A local of that name is a value like any other.
func OnlyOrders(a *syntax.Attr) bool { return a.Name == "depends_on" && a.Parent.Type != "locals" }

func (n Name) readersOfElements() (readers []*syntax.Attr) {
	iterator := n.Ref.Root
	blocks := []*syntax.Block{n.ForEach.Parent}
	if owner := n.Module.Owner(n.ForEach); owner != nil && n.ForEach.Parent.Type != "dynamic" {
		blocks = owner.Blocks
	}

	isIterator := func(ref syntax.Ref) bool { return ref.Root == iterator }
	for _, b := range blocks {
		syntax.EachAttr(b, func(a *syntax.Attr) {
			// An inner dynamic block may have an iterator of the same name.
			if slices.ContainsFunc(a.Refs(), isIterator) && Iterated(n.Module, a, iterator) == n.ForEach {
				readers = append(readers, a)
			}
		})
	}
	return readers
}

// reads reports whether an argument may read one attribute of a resource, or one output of a call.
func reads(m *module.Module, a *syntax.Attr, ref syntax.Ref, attribute string) bool {
	if plainlyReadsOthers(a.Text(), ref, m.Declared(ref).Repeated(), attribute) {
		return false
	}
	names, whole := Attributes(m, a, ref)
	return whole || slices.Contains(names, attribute)
}

// plainlyReadsOthers reports whether a text uses an address only to select other attributes, such as the id.
// Most arguments do, and this saves parsing them.
func plainlyReadsOthers(text []byte, ref syntax.Ref, repeated bool, attribute string) (plain bool) {
	for {
		_, rest, found := bytes.Cut(text, []byte(ref.Root))
		if !found {
			return plain
		}
		text = rest
		if bytes.HasPrefix(rest, []byte("[")) {
			return false
		}
		rest, isDotted := bytes.CutPrefix(rest, []byte("."))
		rest, isNamed := bytes.CutPrefix(rest, []byte(ref.Name))
		if !isDotted || !isNamed || syntax.StartsWithName(rest) {
			continue // this is another address
		}

		if repeated {
			index := plainIndex.Find(rest)
			if index == nil {
				return false
			}
			rest = rest[len(index):]
		}
		selected, selects := bytes.CutPrefix(rest, []byte("."))
		if !selects || !syntax.StartsWithName(selected) || bytes.HasPrefix(selected, []byte(attribute)) {
			return false
		}
		plain = true
	}
}

var plainIndex = regexp.MustCompile(`^\[[\w.*"-]*\]`)

// String returns the name as code spells it.
func (n Name) String() string {
	return strings.TrimSuffix(n.Ref.String()+"."+n.Attribute, ".")
}

// Downstream returns the arguments of the name's own module that read the value, themselves or by way of other values.
// It does not go on through the attributes of a resource.
func (n Name) Downstream() (readers []*syntax.Attr) {
	ordered.Closure([]Name{n}, func(name Name) (next []Name) {
		for _, a := range name.Readers() {
			if name.Module == n.Module {
				readers = append(readers, a)
			}
			block := name.Module.Owner(a)
			if block == nil || a.Name == "for_each" || (block.Resource == nil && block.Provider == nil) {
				next = append(next, Names(name.Module, block, a)...)
			}
		}
		return next
	})
	return readers
}

// fileCall matches a call of file, templatefile, filemd5 and their like.
var fileCall = regexp.MustCompile(`file\w*\(`)

// FileReaders returns the arguments of a module that may read a file whose name has an extension.
func FileReaders(m *module.Module, extension string) (readers []*syntax.Attr) {
	// The name may be built anywhere in the module, but its end is written out, unless fileset finds it.
	namesOne := func(f *module.File) bool {
		return f.Text.ListsFiles || bytes.Contains(f.Src, []byte(extension+`"`))
	}
	if !slices.ContainsFunc(m.Files, namesOne) {
		return nil
	}
	m.EachAttr(func(a *syntax.Attr) {
		if fileCall.Match(a.Text()) {
			readers = append(readers, a)
		}
	})
	return readers
}
