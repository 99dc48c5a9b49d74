package load

import (
	"cmp"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/textfile"
)

// Atmos and Terraform Stacks give a module its inputs and providers from files that tagfix does not read.
// It only finds out which modules those are.

func isWrapperFile(name string) bool {
	ofAtmos := name == "atmos.yaml" || name == "atmos.yml"
	return ofAtmos || strings.HasSuffix(name, ".tfcomponent.hcl") || strings.HasSuffix(name, ".tfstack.hcl")
}

// markWrapped marks those modules, and says once for each wrapper where their tags live.
func (l *loader) markWrapped() {
	for _, f := range l.wrappers {
		wrapper := &module.ReadOnly{
			Path: f.ID.Path, Cause: "has Terraform Stacks run this code", Remedy: "change its tags in the stack's component and deployment files",
		}
		var modules []*module.Module
		if filepath.Ext(f.ID.Name) == ".hcl" {
			for _, source := range module.GuessSources(l.textOf(f)) {
				modules = append(modules, l.modules[l.resolve(filepath.Join(filepath.Dir(f.ID.Real), source))])
			}
		} else {
			wrapper.Cause = "has Atmos run this code"
			wrapper.Remedy = "change its tags in the vars and providers of the stacks' YAML files"
			components := l.atmosComponents(f)
			modules = ordered.Filter(l.listed, func(m *module.Module) bool { return filename.Within(components, m.Dir) })
		}

		for _, m := range modules {
			if m == nil || m.Unit != nil {
				continue
			}
			m.Wrapper = wrapper
			m.Unseen = wrapper
			if m.Selected {
				l.notice("%s sets inputs and providers that tagfix does not read, so those are unknown; %s", wrapper.Path, wrapper.Remedy)
			}
		}
	}
}

// atmosComponents returns the directory below which an atmos.yaml has its components.
func (l *loader) atmosComponents(f *module.File) string {
	var config struct {
		BasePath   string `yaml:"base_path"`
		Components struct {
			Terraform struct {
				BasePath string `yaml:"base_path"`
			}
		}
	}
	if err := yaml.Unmarshal(l.textOf(f), &config); err != nil {
		l.notice("%s cannot be read (%v), so its components are looked for in components/terraform; put it right", f.ID.Path, err)
	}
	components := filepath.Join(config.BasePath, cmp.Or(config.Components.Terraform.BasePath, "components/terraform"))

	// The file often lies in a tree for a container image, far below the directory that its paths start from.
	start := filename.Nearest(filepath.Dir(f.ID.Real), func(dir string) bool {
		_, err := l.FS.Stat(filename.From(dir, components))
		return err == nil
	})
	return l.resolve(filename.From(cmp.Or(start, l.Root), components))
}

// textOf returns the text of a wrapper's file. If there is none, it says so: the modules that it runs are then taken for plain ones.
func (l *loader) textOf(f *module.File) []byte {
	text, err := textfile.Decode(f.Text.Content())
	if f.Text.Err != nil {
		l.notice("%s may set inputs and providers, but %s", f.ID.Path, f.Text.Err.Message)
	} else if err != nil {
		return f.Text.Content() // only some words of it are needed, and those are ASCII
	}
	return text
}
