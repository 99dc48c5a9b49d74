package load

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog/remote/modsource"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// OpenTofu evaluates a call's source and version before all else:
//
//	variable "base" { default = "./modules" }
//	module "m" { source = "${var.base}/m" }
//
// Sources decide which modules form a group, so they are worked out before any is loaded:
// first from defaults alone, and again, once callers are known, without what may be given another value.

// computeSources fills in m.Computed, and returns the local sources in it. unsettled names what is not to be relied on.
func (l *loader) computeSources(m *module.Module, unsettled func(syntax.Ref) bool) (local []string) {
	m.Computed = nil
	if !slices.ContainsFunc(m.Files, func(f *module.File) bool { return f.Text.Calls().Computed }) {
		return nil
	}

	// A file that is not understood may override anything.
	indexed := preview(m)
	if indexed.Broken() {
		return nil
	}

	m.Computed = map[module.CallArgument]string{}
	scope := eval.Early(indexed, l.Root, unsettled)
	for _, c := range indexed.Calls {
		for _, name := range []string{"source", "version"} {
			// OpenTofu refuses a sensitive value here, and a message would show it.
			value := scope.Eval(c.Attr(name))
			text, known := value.String()
			if !known || value.Sensitive || syntax.Literal(c.Attr(name)) != "" {
				continue
			}
			m.Computed[module.CallArgument{Call: c.Ref.Name, Name: name}] = text
			if name == "source" && modsource.IsLocal(text) {
				local = append(local, text)
			}
		}
	}
	return local
}

// preview returns an indexed copy of a module whose group is yet to be loaded.
func preview(m *module.Module) *module.Module {
	indexed := &module.Module{Listing: m.Listing}
	indexed.Unit = nil
	indexed.VarFiles = nil
	indexed.Index()
	return indexed
}

// dropUncertainSources forgets the computed sources and versions that may have another value in some run.
func (l *loader) dropUncertainSources() {
	// Each module is judged by all the callers that it may have, so these are found before any call is dropped.
	callers := map[*module.Module][]*module.Call{}
	for _, caller := range l.listed {
		mayCompute := func(child *module.Module) bool { return len(child.Computed) > 0 }
		if !slices.ContainsFunc(l.notes[caller].called(), mayCompute) {
			continue
		}
		indexed := preview(caller)
		guessCalls(indexed, l.notes[caller].reachable, nil)
		for _, c := range indexed.Calls {
			child := cmp.Or(c.Child, l.notes[caller].reachable[c.Source])
			callers[child] = append(callers[child], c)
		}
	}

	for _, m := range l.listed {
		if len(m.Computed) == 0 {
			continue
		}
		l.computeSources(m, func(ref syntax.Ref) bool {
			// In a called module, path.module depends on the way there.
			if ref.Root == "path" {
				return len(callers[m]) > 0
			}
			mayPass := func(c *module.Call) bool { return c.Module.Broken() || c.Attr(ref.Name) != nil }
			return l.setFromOutside(m, ref.Name) || slices.ContainsFunc(callers[m], mayPass)
		})
		calls := preview(m).Calls
		maps.DeleteFunc(l.notes[m].reachable, func(source string, _ *module.Module) bool {
			return !slices.ContainsFunc(calls, func(c *module.Call) bool { return c.Source == source })
		})
	}
}

// setFromOutside reports whether the environment, Terragrunt or a variable file may set a variable of m.
func (l *loader) setFromOutside(m *module.Module, variable string) bool {
	if _, set := l.Getenv("TF_VAR_" + variable); set {
		return true
	}
	mentions := func(c *module.Config) bool { return bytes.Contains(c.Src, []byte(variable)) }
	if u := m.Unit; u != nil && (u.VarsElsewhere || slices.ContainsFunc(u.Configs, mentions)) {
		return true
	}
	files := slices.Concat(l.given, l.strays)
	for _, v := range m.VarFiles {
		files = append(files, v.File)
	}
	return slices.ContainsFunc(files, func(f *module.File) bool {
		f.Load()
		return f.Text.Err != nil || f.Attr(variable) != nil
	})
}
