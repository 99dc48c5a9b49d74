package module

import (
	"bytes"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// OpenTofu evaluates a call's source and version before all else:
//
//	variable "base" { default = "./modules" }
//	module "m" { source = "${var.base}/m" }
//
// Sources decide which modules form a group, so they are worked out before any is loaded:
// first from defaults alone, and then, once callers are known, less those that may be given another value.

type callArgument struct{ call, name string }

// constant returns the value of a call's source or version, or "".
func (c *Call) constant(name string) string {
	if value, ok := c.Module.computed[callArgument{c.Ref.Name, name}]; ok {
		return value.text
	}
	return syntax.Literal(c.Attr(name))
}

// computeSources fills in m.computed, and returns the local sources in it.
func (m *Module) computeSources() (local []string) {
	if !slices.ContainsFunc(m.Files, func(f *File) bool { return f.findCalls().computed }) {
		return nil
	}
	indexed := m.preview()
	if indexed.Broken() {
		return nil // the file that is not understood may override anything
	}
	m.computed = map[callArgument]computed{}
	for _, c := range indexed.Calls {
		for _, name := range []string{"source", "version"} {
			if c.Attr(name) == nil || syntax.Literal(c.Attr(name)) != "" {
				continue
			}
			if value, ok := compute(indexed, c.Attr(name)); ok {
				m.computed[callArgument{c.Ref.Name, name}] = value
				if name == "source" && isLocal(value.text) {
					local = append(local, value.text)
				}
			}
		}
	}
	return local
}

// preview returns an indexed copy of a module whose group is yet to be loaded.
func (m *Module) preview() *Module {
	for _, f := range m.Files {
		f.load()
	}
	indexed := new(*m)
	indexed.index()
	return indexed
}

// dropUncertainSources forgets the computed sources and versions that may have another value in some run.
func (l *loader) dropUncertainSources() {
	uncertain := map[*Module][]callArgument{}
	for _, m := range l.listed {
		if len(m.computed) == 0 {
			continue
		}
		callers := l.previewCallers(m)
		mayBeSet := func(variable string) bool { return l.setFromOutside(m, variable) || passes(callers, m, variable) }
		for argument, value := range m.computed {
			// In a called module, path.module depends on the way there.
			if (value.readsPath && len(callers) > 0) || slices.ContainsFunc(value.variables, mayBeSet) {
				uncertain[m] = append(uncertain[m], argument)
			}
		}
	}
	for m, arguments := range uncertain {
		for _, argument := range arguments {
			delete(m.computed, argument)
		}
		calls := m.preview().Calls
		maps.DeleteFunc(m.reachable, func(source string, _ *Module) bool {
			return !slices.ContainsFunc(calls, func(c *Call) bool { return c.Source == source })
		})
	}
}

func (l *loader) previewCallers(m *Module) (callers []*Module) {
	for _, caller := range l.listed {
		if slices.Contains(caller.called(), m) {
			callers = append(callers, caller.preview())
		}
	}
	return callers
}

// passes reports whether one of the callers may give a value to a variable of m.
func passes(callers []*Module, m *Module, variable string) bool {
	return slices.ContainsFunc(callers, func(caller *Module) bool {
		return caller.Broken() || slices.ContainsFunc(caller.Calls, func(c *Call) bool {
			return caller.reachable[c.Source] == m && c.Attr(variable) != nil
		})
	})
}

func (u *Unit) mentions(variable string) bool {
	names := func(c *Config) bool { return bytes.Contains(c.src, []byte(variable)) }
	return u != nil && (u.VarsElsewhere || slices.ContainsFunc(u.Configs, names))
}

// setFromOutside reports whether the environment, Terragrunt or a variable file may set a variable of m.
func (l *loader) setFromOutside(m *Module, variable string) bool {
	if _, set := l.getenv("TF_VAR_" + variable); set || m.Unit.mentions(variable) {
		return true
	}
	files := slices.Concat(l.named, l.strays)
	for _, v := range m.VarFiles {
		files = append(files, v.File)
	}
	return slices.ContainsFunc(files, func(f *File) bool {
		f.load()
		return f.err != nil || f.Attr(variable) != nil
	})
}
