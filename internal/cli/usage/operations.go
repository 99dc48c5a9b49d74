package usage

import (
	"fmt"
	"maps"
	"strings"

	"github.com/tagfix/tagfix/analyze"
)

// pairs reads KEY=VALUE arguments over a map of the config, key by key. given is told of each key.
func pairs(flag, form string, dst *map[string]string, given func(key string)) reader {
	return func(args []string) error {
		values := map[string]string{}
		for _, arg := range args {
			key, value, ok := strings.Cut(arg, "=")
			if !ok || strings.TrimSpace(key) == "" {
				return fmt.Errorf("--%s %q is not %s", flag, arg, form)
			}
			if earlier, ok := values[key]; ok && earlier != value {
				return fmt.Errorf("--%s gives %q two values; keep one", flag, key)
			}
			values[key] = value
			given(key)
		}
		*dst = maps.Collect(maps.All(*dst)) // unlike maps.Clone, never nil
		maps.Copy(*dst, values)
		return nil
	}
}

// forgetValue takes a key out of the values of the config, since a flag beats them all.
func forgetValue(inConfig analyze.Options) func(key string) {
	return func(key string) {
		delete(inConfig.Tags, key)
		delete(inConfig.TagExpressions, key)
		for _, path := range inConfig.ByPath {
			delete(path.Tags, key)
			delete(path.TagExpressions, key)
		}
	}
}

// forgetNewValue does the same for the operations on a key's value.
func forgetNewValue(inConfig analyze.Options) func(key string) {
	return func(key string) {
		delete(inConfig.SetValues, key)
		delete(inConfig.SetExpressions, key)
		delete(inConfig.ReplaceValues, key)

	}
}

func replacements(dst *map[string]map[string]string, given func(key string)) reader {
	return func(args []string) error {
		byKey := map[string]map[string]string{}
		for _, arg := range args {
			key, values, _ := strings.Cut(arg, "=")
			old, value, complete := strings.Cut(values, "=")
			if strings.TrimSpace(key) == "" || !complete {
				return fmt.Errorf("--replace-value %q is not KEY=OLD=NEW, such as Stage=prd=prod", arg)
			}
			if earlier, ok := byKey[key][old]; ok && earlier != value {
				return fmt.Errorf("--replace-value gives %q two values for %q; keep one", key, old)
			}
			if byKey[key] == nil {
				byKey[key] = map[string]string{}
				given(key)
			}
			byKey[key][old] = value
		}
		*dst = maps.Collect(maps.All(*dst))
		maps.Copy(*dst, byKey)
		return nil
	}
}
