package settings

import (
	"fmt"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
)

// An IgnoreKey is a key that policy manages.
type IgnoreKey struct {
	Key    string
	Prefix bool            // it stands for all keys that start so
	Clouds []catalog.Cloud // none means all
	Types  []string        // globs; none means all
	Except []string        // globs of the types that policy passes over
	// UnlessSet says that policy only fills the key in, so that it is not to be ignored where the code sets it.
	UnlessSet bool
}

// Covers reports whether k names a key.
func (k IgnoreKey) Covers(key string) bool {
	return key == k.Key || (k.Prefix && strings.HasPrefix(key, k.Key))
}

// AddIgnoreKey adds a key as users write it: a trailing "*" or "/" makes it a prefix.
func (s *Settings) AddIgnoreKey(written string, providers, types []string) error {
	key, starred := strings.CutSuffix(written, "*")
	if key == "" {
		return fmt.Errorf("ignore key %q is empty; to ignore every key, use --ignore-all-tags", written)
	}
	k := IgnoreKey{Key: key, Prefix: starred || strings.HasSuffix(key, "/"), Types: types}
	for _, providerType := range providers {
		p := catalog.CloudOf(providerType).Provider()
		switch {
		case p.Cloud == "":
			return fmt.Errorf("ignore key %q: provider %q is not one of %s", written, providerType, strings.Join(catalog.MainProviders(), ", "))
		case k.Prefix && p.NoPrefixes != "" && p.IgnoreBlock == "":
			return fmt.Errorf("ignore key %q: %s", written, p.NoPrefixes)
		default:
			k.Clouds = append(k.Clouds, p.Cloud)
		}
	}
	s.IgnoreKeys = append(s.IgnoreKeys, k)
	return nil
}
