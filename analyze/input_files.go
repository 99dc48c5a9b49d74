package analyze

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/azpolicy"
	"github.com/tagfix/tagfix/internal/cfn"
	"github.com/tagfix/tagfix/internal/require"
	"github.com/tagfix/tagfix/internal/textfile"
)

func (s *settings) read(name string) ([]byte, error) {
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

func (s *settings) readSchemas() error {
	for _, name := range s.Schemas {
		data, err := s.read(name)
		if err != nil {
			return err
		}
		if err := s.catalog.AddSchema(name, data); err != nil {
			if malformed := json.Unmarshal(data, &json.RawMessage{}); malformed != nil {
				return fmt.Errorf("%w; write it with: tofu providers schema -json", textfile.ExplainJSON(name, data, malformed))
			}
			return err
		}
	}
	return nil
}

func (s *settings) readPolicies() error {
	if len(s.Policies) == 0 {
		return nil
	}
	var docs []azpolicy.Document
	for _, name := range s.Policies {
		data, err := s.read(name)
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
		s.IgnoreKeys = append(s.IgnoreKeys, IgnoreKey{Key: key, Providers: []string{"azurerm"}, Types: keys.ManagedTypes[key]})
	}
	for _, q := range keys.Required {
		// Azure applies modify and append before deny, so a key that policy sets is never missing.
		if !slices.ContainsFunc(keys.Managed, func(key string) bool { return strings.EqualFold(key, q.Key) && keys.ManagedTypes[key] == nil }) {
			s.requirements = append(s.requirements, requirement{Rule: require.Rule{Key: q.Key, OneOf: q.OneOf, Types: q.Types, Except: q.Except, FoldValues: true}})
		}
	}
	s.notices = append(s.notices, keys.Unresolved...)
	if len(keys.Managed)+len(keys.Required)+len(keys.Unresolved) == 0 {
		s.notices = append(s.notices, strings.Join(s.Policies, ", ")+": no policy here sets or requires a tag")
	}
	return nil
}

func (s *settings) readStacks() error {
	if len(s.CloudFormation) == 0 {
		return nil
	}
	var docs []cfn.Document
	for _, name := range s.CloudFormation {
		data, err := s.read(name)
		if err != nil {
			return err
		}
		docs = append(docs, cfn.Document{Name: name, JSON: data})
	}
	var err error
	s.stacks, err = cfn.Read(docs)
	return err
}
