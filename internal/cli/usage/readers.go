package usage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/config"
	"github.com/tagfix/tagfix/internal/ordered"
)

// A reader stores the values of a flag whose setting is not a plain list of strings.
type reader func(args []string) error

// listOf replaces the config's list, with one item for each value.
func listOf[T any](dst *[]T, item func(string) T) reader {
	return func(args []string) error {
		*dst = ordered.Map(args, item)
		return nil
	}
}

func rule(name string) analyze.Rule { return analyze.Rule(name) }

func ignoreKey(key string) analyze.IgnoreKey { return analyze.IgnoreKey{Key: key} }

// requirements overrides the config key by key.
func requirements(dst *[]analyze.Requirement) reader {
	return func(args []string) error {
		given := map[string][]string{}
		for _, arg := range args {
			r, err := parseRequirement(arg)
			if err != nil {
				return err
			}
			if earlier, ok := given[r.Key]; !ok {
				given[r.Key] = r.OneOf
				*dst = append(slices.DeleteFunc(*dst, func(old analyze.Requirement) bool { return old.Key == r.Key }), r)
			} else if !slices.Equal(earlier, r.OneOf) {
				return fmt.Errorf("--require names %q twice; list its values once, as KEY=A,B", r.Key)
			}
		}
		return nil
	}
}

func parseRequirement(arg string) (analyze.Requirement, error) {
	key, values, limited := strings.Cut(arg, "=")
	r := analyze.Requirement{Key: key}
	if limited {
		r.OneOf = splitCommas(values)
	}
	if strings.TrimSpace(key) == "" || slices.Contains(r.OneOf, "") {
		return r, fmt.Errorf("--require %q is not KEY or KEY=A,B, such as Stage=prod,test", arg)
	}
	// This is nearly always a list of keys, which would be reported missing on every resource.
	if strings.Contains(key, ",") {
		return r, fmt.Errorf("--require %q takes one key; repeat the flag, or name a key that holds a comma in %s",
			arg, config.FileName)
	}
	return r, nil
}

func splitCommas(list string) []string {
	return ordered.Map(strings.Split(list, ","), strings.TrimSpace)
}
