package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/azpolicy"
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/cfn"
	"github.com/tagfix/tagfix/internal/require"
	"github.com/tagfix/tagfix/internal/textfile"
)

// Read returns the text of a file that an option names. Errors name it as the user did.
func (s *Settings) Read(name string) ([]byte, error) {
	if filepath.IsAbs(name) {
		return textfile.Read(name)
	}
	full := filepath.Join(s.Dir, name)
	data, err := textfile.Read(full)
	if err != nil {
		return nil, errors.New(strings.Replace(err.Error(), full, name, 1))
	}
	return data, nil
}

// ReadSchemas adds the types in provider schemas to the catalog.
func (s *Settings) ReadSchemas(names []string) error {
	for _, name := range names {
		data, err := s.Read(name)
		if err != nil {
			return err
		}
		if err := s.Catalog.AddSchema(name, data); err != nil {
			if malformed := json.Unmarshal(data, &json.RawMessage{}); malformed != nil {
				return fmt.Errorf("%w; write it with: tofu providers schema -json", textfile.ExplainJSON(name, data, malformed))
			}
			return err
		}
	}
	return nil
}

// ReadPolicies adds the keys that Azure policies manage or require.
func (s *Settings) ReadPolicies(names []string) error {
	docs, err := readAll[azpolicy.Document](s, names)
	if len(docs) == 0 {
		return err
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

// ReadStacks reads what the AWS CLI printed about CloudFormation stacks.
func (s *Settings) ReadStacks(names []string) error {
	docs, err := readAll[cfn.Document](s, names)
	if len(docs) > 0 {
		s.Stacks, err = cfn.Read(docs)
	}
	return err
}

func readAll[Document cfn.Document | azpolicy.Document](s *Settings, names []string) ([]Document, error) {
	var docs []Document
	for _, name := range names {
		data, err := s.Read(name)
		if err != nil {
			return nil, err
		}
		docs = append(docs, Document(cfn.Document{Name: name, JSON: data}))
	}
	return docs, nil
}
