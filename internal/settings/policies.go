package settings

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/azpolicy"
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/require"
)

// ReadPolicies adds the keys that Azure policies manage or require.
func (s *Settings) ReadPolicies(names []string) error {
	if len(names) == 0 {
		return nil
	}
	var docs []azpolicy.Document
	for _, name := range names {
		data, err := s.Read(name)
		if err != nil {
			return err
		}
		docs = append(docs, azpolicy.Document{Name: name, JSON: data})
	}
	keys, err := azpolicy.Read(docs)
	if err != nil {
		return err
	}
	for _, key := range keys.Managed {
		if err := s.AddIgnoreKey(key, []string{catalog.Azure.Provider().Type}, keys.ManagedTypes[key]); err != nil {
			return err
		}
	}
	for _, q := range keys.Required {
		// Azure applies modify and append before deny, so a key that policy sets everywhere is never missing.
		setEverywhere := func(key string) bool { return strings.EqualFold(key, q.Key) && keys.ManagedTypes[key] == nil }
		if !slices.ContainsFunc(keys.Managed, setEverywhere) {
			s.Require = append(s.Require, require.Rule{Key: q.Key, OneOf: q.OneOf, Types: q.Types, Except: q.Except, FoldValues: true})
		}
	}
	s.Notices = append(s.Notices, keys.Unresolved...)
	if len(keys.Managed)+len(keys.Required)+len(keys.Unresolved) == 0 {
		s.Notices = append(s.Notices, strings.Join(names, ", ")+": no policy here sets or requires a tag")
	}
	return nil
}
