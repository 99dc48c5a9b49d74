package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/analyze"
)

// A Starter is a project's first config, made from the habits that it already has.
type Starter struct {
	analyze.Conventions
	TFLint []analyze.Requirement
}

// Create writes the config to path, which must not exist.
func (s Starter) Create(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(s.render())
	if err = errors.Join(err, f.Close()); err != nil {
		// Half a config would block the next attempt.
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func (s Starter) render() []byte {
	var b bytes.Buffer
	b.WriteString("# Settings for tagfix. Flags beat them; see \"tagfix --help\".\n")

	b.WriteString("\n# Where the shared tags come from, in order of preference.\n")
	sources := s.Sources
	if len(sources) == 0 {
		sources = []string{"var.tags"}
	} else if s.Following > 0 {
		fmt.Fprintf(&b, "# %s already reaches %d of %d taggable resources.\n", quote(sources[0]), s.Following, s.Resources)
	}
	fmt.Fprintf(&b, "source = %s\n", longList(sources))

	if len(s.LabelSources) > 0 && !slices.Equal(s.LabelSources, []string{"var.labels"}) {
		fmt.Fprintf(&b, "\n# The same for Google labels.\nlabel_source = %s\n", longList(s.LabelSources))
	}

	b.WriteString("\n# Keys that something outside Terraform sets. Every resource will ignore changes to them.\n")
	if keys := withoutBlanks(s.IgnoredKeys); len(keys) > 0 {
		fmt.Fprintf(&b, "ignore_keys = %s\n", longList(keys))
	} else {
		b.WriteString("# ignore_keys = [\"Creator\"]\n")
	}

	s.renderRequirements(&b)
	return b.Bytes()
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
			fmt.Fprintf(b, "# require %s { types = %s }\n", quote(r.Key), quoteList(r.Types))
		} else {
			fmt.Fprintf(b, "# require %s {\n#   types  = %s\n#   except = %s\n# }\n", quote(r.Key), quoteList(r.Types), quoteList(r.Except))
		}
	}
	if len(common) > 0 {
		b.WriteString("\n# Nearly all resources carry these keys. Uncomment those that must be present.\n")
		for _, key := range common {
			fmt.Fprintf(b, "# require %s {}\n", quote(key))
		}
	} else if len(s.TFLint) == 0 {
		b.WriteString("\n# Keys that must be present.\n# require \"Environment\" { one_of = [\"prod\", \"test\"] }\n")
	}
}

func withoutBlanks(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return strings.TrimSpace(key) == "" })
}

func quote(s string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes())
}

func quoteList(list []string) string {
	parts := make([]string, len(list))
	for i, s := range list {
		parts[i] = quote(s)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// longList puts each item on a line of its own, unless all fit on one.
func longList(list []string) string {
	const room = 80
	if line := quoteList(list); len(line) <= room {
		return line
	}
	var lines strings.Builder
	for _, s := range list {
		lines.WriteString("  " + quote(s) + ",\n")
	}
	return "[\n" + lines.String() + "]"
}
