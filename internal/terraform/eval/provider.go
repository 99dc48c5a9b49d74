package eval

import (
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// Provider returns the configuration behind a provider name, and the instance that holds it, or nils.
func (in *Instance) Provider(name string) (*module.Provider, *Instance) {
	for ; in != nil; in = in.Parent {
		if p := in.Module.Provider(name); p != nil {
			return p, in
		}
		if in.Call != nil {
			name = in.Call.Passes(name)
		}
	}
	return nil, nil
}

// Defaults returns the default tags or labels of a provider. One that is not
// configured has none, unless what runs the module, or an unreadable file, may configure it.
func (in *Instance) Defaults(name string) *Value {
	p, holder := in.Provider(name)
	if in.entry.module.MayReplace(p) {
		return join(in.defaultsOf(p, holder), unknown(), joinDepth)
	}
	return in.defaultsOf(p, holder)
}

func (in *Instance) defaultsOf(p *module.Provider, holder *Instance) *Value {
	switch {
	case p == nil && !in.entry.module.Broken():
		return in.entry.tree.noTags
	case p == nil:
		return &Value{Kind: Map, Open: true}
	case p.Defaults() == nil:
		return in.entry.tree.noTags
	case holder.Parent != nil && in.mergedBelow(holder):
		return &Value{Kind: Map, Open: true}
	// A dynamic block may make no defaults at all.
	case p.Defaults().Parent.Type == "content":
		turns := holder.ScopesOf(p.Defaults())
		if len(turns) == 0 {
			return in.entry.tree.noTags
		}
		defaults := turns[0].Eval(p.Defaults())
		if turns[0].Maybe {
			defaults = join(defaults, &Value{Kind: Null}, joinDepth)
		}
		return defaults.Tags()
	}
	return holder.shared(p.Defaults()).Tags()
}

// mergedBelow reports whether the instance also stands for chains that do not go through holder.
func (in *Instance) mergedBelow(holder *Instance) bool {
	for in != holder && !in.Merged {
		in = in.Parent
	}
	return in != holder
}

// Version returns the version of a provider type that is in force: the locked
// one, else the newest that every module below the entry module allows.
func (in *Instance) Version(providerType string) (catalog.Version, error) {
	e := in.entry
	key := providerOf{e.module.Dir, providerType}
	if v, done := e.tree.versions[key]; done {
		return v, nil
	}

	// Without a lock file, gather the constraints of all modules that the entry module calls.
	v, err := catalog.Pinned(e.module.Locks[providerType])
	if err != nil {
		var constraints []string
		for _, m := range e.module.WithCalled() {
			constraints = append(constraints, m.Constraints(providerType)...)
		}
		v, err = catalog.Newest(providerType, ordered.Set(constraints))
	}
	e.tree.versions[key] = v
	return v, err
}

// A providerOf is a provider type below the entry module in a directory.
type providerOf struct{ dir, providerType string }
