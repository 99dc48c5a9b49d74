package analyze

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/cfn"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/require"
	"github.com/tagfix/tagfix/internal/syntax"
)

// settings are the options, checked, with the files that they name read in.
type settings struct {
	Options
	catalog      *catalog.Catalog
	sources      [families][]reference
	requirements []requirement
	stacks       cfn.Input
	notices      []string
}

// A reference is a place that shared tags may come from, such as var.tags.
type reference struct {
	flow.Origin
	text string
}

type requirement struct {
	require.Rule
	tflintRule string
}

func newSettings(o Options) (settings, error) {
	s := settings{Options: o, catalog: catalog.New()}
	s.Tags, s.IgnoreKeys = maps.Collect(maps.All(o.Tags)), slices.Clone(o.IgnoreKeys)
	if s.Now.IsZero() {
		s.Now = time.Now()
	}
	for _, q := range o.Require {
		s.requirements = append(s.requirements, requirement{require.Rule{Key: q.Key, OneOf: q.OneOf, Pattern: q.Pattern, Types: q.Types, Except: q.Except}, q.TFLintRule})
	}
	for _, step := range []func() error{s.readSources, s.readSchemas, s.readPolicies, s.checkNames, s.checkIgnoreKeys, s.checkTags, s.readStacks} {
		if err := step(); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *settings) enabled(rule Rule) bool {
	return (len(s.Only) == 0 || slices.Contains(s.Only, rule)) && !slices.Contains(s.Disable, rule)
}

// readSources ends each list with a variable, which is the one to declare where a module has none of them.
func (s *settings) readSources() error {
	for f, given := range [families][]string{s.Sources, s.LabelSources} {
		for _, text := range given {
			r, err := parseReference(text)
			if err != nil {
				return err
			}
			s.sources[f] = append(s.sources[f], r)
		}
		if !slices.ContainsFunc(s.sources[f], reference.isVariable) {
			s.sources[f] = append(s.sources[f], variableReference(family(f).String()))
		}
	}
	return nil
}

func (r reference) isVariable() bool { return r.Ref.Root == "var" && r.Path == "" }

func variableReference(name string) reference {
	return namedReference(syntax.Ref{Root: "var", Name: name})
}

func namedReference(ref syntax.Ref) reference {
	return reference{flow.Origin{Ref: ref}, ref.Root + "." + ref.Name}
}

func parseReference(text string) (reference, error) {
	bad := fmt.Errorf("source %q: not a reference that tagfix can follow; write var.NAME, local.NAME or module.NAME.OUTPUT", text)
	e, err := syntax.ParseExpr(text)
	if err != nil {
		return reference{}, bad
	}
	traversal, diags := hcl.AbsTraversalForExpr(e)
	steps := project.Steps(traversal)
	if diags.HasErrors() || strings.Join(steps, ".") != text || len(steps) < 2 ||
		steps[0] != "var" && steps[0] != "local" && (steps[0] != "module" || len(steps) < 3) {
		return reference{}, bad
	}
	return reference{flow.Origin{Ref: syntax.Ref{Root: steps[0], Name: steps[1]}, Path: flow.PathOf(steps[2:]...)}, text}, nil
}

func (s *settings) checkNames() error {
	for _, rule := range slices.Concat(s.Only, s.Disable) {
		if !slices.Contains(Rules(), rule) {
			return fmt.Errorf("there is no rule %q", rule)
		}
	}
	if s.Partition != "" && !slices.Contains(catalog.Partitions(), s.Partition) {
		return fmt.Errorf("partition %q: not an AWS partition; use one of %s", s.Partition, strings.Join(catalog.Partitions(), ", "))
	}
	for _, name := range s.Follow {
		if known := []string{followLaunchTemplate, followVolumes, followNodePool}; !slices.Contains(known, name) {
			return fmt.Errorf("follow %q: use one of %s", name, strings.Join(known, ", "))
		}
	}
	for _, q := range s.requirements {
		for _, glob := range slices.Concat(q.Types, q.Except) {
			if _, err := path.Match(glob, ""); err != nil {
				return fmt.Errorf("require %q: %q is not a valid glob of resource types", q.Key, glob)
			}
		}
	}
	return nil
}

func (s *settings) checkIgnoreKeys() error {
	for _, k := range s.IgnoreKeys {
		if prefix, _ := k.prefix(); prefix == "" {
			return fmt.Errorf("ignore key %q is empty; to ignore every key, use --ignore-all-tags", k.Key)
		}
		for _, provider := range k.Providers {
			switch _, isPrefix := k.prefix(); {
			case catalog.CloudOf(provider) == "":
				return fmt.Errorf("ignore key %q: provider %q is not one of aws, azurerm and google", k.Key, provider)
			case isPrefix && catalog.CloudOf(provider) == catalog.Azure:
				return fmt.Errorf("ignore key %q: %s", k.Key, noPrefixes)
			}
		}
	}
	switch {
	case s.Narrow && s.IgnoreAllTags:
		return errors.New("--narrow undoes --ignore-all-tags; use one of them")
	case s.Narrow && len(s.IgnoreKeys) == 0:
		return errors.New("--narrow needs the keys that policy manages, or it would leave none ignored; add --ignore-key or --policy")
	}
	return nil
}

func (s *settings) checkTags() error {
	for _, key := range slices.Sorted(maps.Keys(s.Tags)) {
		if strings.TrimSpace(key) == "" || reserved(key) {
			return fmt.Errorf("tag %q: the key is blank, or has the prefix aws:, which AWS reserves; choose another", key)
		}
		for _, q := range s.requirements {
			if problem, _ := q.CheckValue(catalog.Type{}, s.Tags[key]); q.Key == key && problem != "" {
				s.notices = append(s.notices, fmt.Sprintf("tag %q is not added, since its value %s", key, problem))
				delete(s.Tags, key)
				break
			}
		}
	}
	return nil
}
