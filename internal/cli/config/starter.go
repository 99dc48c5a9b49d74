package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/splice"
)

// A Starter is a project's first config, made from the habits that it already has.
type Starter struct {
	analyze.Conventions
	TFLint    []analyze.Requirement
	Inventory string // as --inventory prints it
}

// Create writes the config to path, which must not exist.
func (s Starter) Create(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(s.render())
	err = errors.Join(err, f.Close())
	if err != nil {
		// Half a config would block the next attempt.
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func (s Starter) render() []byte {
	var b bytes.Buffer
	b.WriteString("# Settings for tagfix. Flags beat them; see \"tagfix --help\".\n")

	s.renderSources(&b)
	if len(s.Demonstrations) > 0 {
		fmt.Fprintf(&b, "\n# This is a published module, so its examples and tests are left alone.\nexclude = %s\n", longList(s.Excluded()))
	}
	b.WriteString("\n# Keys that something outside Terraform sets. Every resource will ignore changes to them.\n")
	keys := withoutBlanks(s.IgnoredKeys)
	if len(keys) > 0 {
		b.WriteString("# Some resources or policies here name these. Keep those that are set on all resources.\n")
	} else {
		keys = []string{"Creator"}
	}
	fmt.Fprintf(&b, "# ignore_keys = %s\n", strings.ReplaceAll(longList(keys), "\n", "\n# "))
	s.renderRequirements(&b)
	if s.Inventory != "" {
		b.WriteString("\n# The tags when this was written. \"tagfix --inventory\" shows them as they are now.\n#\n")
	}
	for line := range strings.Lines(s.Inventory) {
		b.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
	return b.Bytes()
}

func (s Starter) renderSources(b *bytes.Buffer) {
	const most = 8
	b.WriteString("\n# Where the shared tags come from. With auto, each module keeps those that it has, and one with none gets provider defaults or var.tags.\n")
	commonest := func(a, b string) int { return cmp.Or(s.Found[b]-s.Found[a], cmp.Compare(a, b)) }
	names := slices.SortedFunc(maps.Keys(s.Found), commonest)
	lacking := s.Resources
	if s.Resources > 0 {
		fmt.Fprintf(b, "# Taggable resources by where theirs came from when this was written:\n")
	}
	for n, name := range names {
		lacking -= s.Found[name]
		if n < most {
			fmt.Fprintf(b, "# %6d  %s\n", s.Found[name], splice.Quote(name))
		}
	}
	if lacking > 0 {
		fmt.Fprintf(b, "# %6d  had none\n", lacking)
	}
	b.WriteString("source = \"auto\"\n")
}

// Excluded returns globs that match the directories of examples and tests, whatever is in their names.
func (s Starter) Excluded() []string {
	return ordered.Map(s.Demonstrations, func(dir string) string { return glob.Escape(dir) + "/**" })
}

// renderRequirements writes them as comments: what is required is the team's decision.
func (s Starter) renderRequirements(b *bytes.Buffer) {
	if len(s.TFLint) > 0 {
		fmt.Fprintf(b, "\n# %s requires these keys, and tagfix checks them until this file has a require block.\n", tflintFileName)
	}
	common := withoutBlanks(s.CommonKeys)
	for _, r := range s.TFLint {
		common = slices.DeleteFunc(common, func(key string) bool { return key == r.Key })
		if len(r.Except) == 0 {
			fmt.Fprintf(b, "# require %s { types = %s }\n", splice.Quote(r.Key), splice.List(r.Types))
		} else {
			fmt.Fprintf(b, "# require %s {\n#   types  = %s\n#   except = %s\n# }\n", splice.Quote(r.Key), splice.List(r.Types), splice.List(r.Except))
		}
	}
	if len(common) > 0 {
		b.WriteString("\n# Nearly all resources carry these keys. Uncomment those that must be present.\n")
		for _, key := range common {
			fmt.Fprintf(b, "# require %s {}\n", splice.Quote(key))
		}
	} else if len(s.TFLint) == 0 {
		b.WriteString("\n# Keys that must be present.\n# require \"Environment\" { one_of = [\"prod\", \"test\"] }\n")
	}
}

func withoutBlanks(keys []string) []string {
	return ordered.Without(keys, func(key string) bool { return strings.TrimSpace(key) == "" })
}

// longList puts each item on a line of its own, unless all fit on one.
func longList(list []string) string {
	const room = 80
	if line := splice.List(list); len(line) <= room {
		return line
	}
	return "[\n  " + strings.Join(splice.QuoteEach(list), ",\n  ") + ",\n]"
}
