// Package awspolicy finds the tag keys that AWS Organizations tag policies and the required-tags rule of AWS Config ask for.
package awspolicy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/ordered"
)

// Limits, far above what AWS accepts: it takes a tag policy of 10,000 characters.
const (
	maxBytes = 1 << 20 // of one policy or rule
	maxKeys  = 1000    // in all policies together
	maxItems = 5000    // in one list
)

// Keys is what a set of policies asks of tags.
type Keys struct {
	Rules   []require.Rule
	Dropped []policyfile.Dropped
	Notes   []string
}

// A Set holds policies. The zero value is empty and ready to use.
type Set struct {
	tags  []*tag
	found Keys // all but what the tags give
}

// Keys returns what the policies ask for together.
func (s *Set) Keys() Keys {
	keys := Keys{slices.Clone(s.found.Rules), slices.Clone(s.found.Dropped), s.found.Notes}
	for _, t := range s.tags {
		t.addTo(&keys)
	}
	return keys
}

// envelope has the fields that tell the shapes apart. Their types are open, since the document may be anything.
type envelope struct {
	Tags, Statement                      json.RawMessage
	EffectivePolicy, Policy              json.RawMessage
	PolicyContent, Content               json.RawMessage
	ConfigRules, ConfigRule              json.RawMessage
	OrganizationConfigRules              json.RawMessage
	OrganizationManagedRuleMetadata      json.RawMessage
	Source, RuleIdentifier, Tag1Key      json.RawMessage
	PolicyType, PolicySummary, NextToken json.RawMessage
}

// Add reads a document, as it is written or as the AWS CLI prints it. A tag policy is laid over the earlier ones, as an account's
// is over the organisation's. The error is [policyfile.ErrOther] for anything that is not AWS's, and does not name the file.
func (s *Set) Add(doc policyfile.Document) error { return s.add(doc, doc.JSON, 0) }

func (s *Set) add(doc policyfile.Document, data []byte, depth int) error {
	const deepest = 5 // a list, in a command's output, of rules with their metadata
	var e envelope
	var text string
	data = bytes.TrimSpace(data)
	switch {
	case depth > deepest || len(data) == 0:
		return policyfile.ErrOther
	case data[0] == '[':
		return s.addEach(doc, data, depth)
	case json.Unmarshal(data, &text) == nil: // the CLI prints a policy as JSON inside a string
		return s.add(doc, []byte(text), depth+1)
	case json.Unmarshal(data, &e) != nil:
		return policyfile.ErrOther
	}

	// The fields that it has say what it is.
	isConfigRule := e.RuleIdentifier != nil || bytes.Contains(e.Source, []byte(`"SourceIdentifier"`))
	var read func(policyfile.Document, []byte) error
	switch {
	case isTagPolicy(e.Tags, data):
		read = s.addTagPolicy
	case isConfigRule:
		read = s.addConfigRule
	case e.Tag1Key != nil:
		read = s.addParameters
	case e.Statement != nil:
		read = s.refuseStatements
	default:
		return s.unwrap(doc, e, depth)
	}
	if len(data) > maxBytes {
		return fmt.Errorf("is larger than the limit of %d MiB for an AWS policy; check that it is the right file", maxBytes>>20)
	}
	if err := read(doc, data); err != nil {
		return err
	}
	if len(s.tags)+len(s.found.Rules) > maxKeys {
		return errTooManyKeys
	}
	return nil
}

var errTooManyKeys = fmt.Errorf("takes the AWS policies past the limit of %d keys; pass only those that apply to this code", maxKeys)

// unwrap reads what a command's output holds.
func (s *Set) unwrap(doc policyfile.Document, e envelope, depth int) error {
	inner := slices.Concat(e.EffectivePolicy, e.Policy, e.PolicyContent, e.Content, e.ConfigRule, e.OrganizationManagedRuleMetadata)
	if listing := slices.Concat(e.ConfigRules, e.OrganizationConfigRules); listing != nil {
		if bytes.HasPrefix(e.NextToken, []byte(`"`)) {
			s.found.drop(doc.Name, "this is one page of a longer list of Config rules; save it without --max-items or --no-paginate")
		}
		if err := s.add(doc, listing, depth+1); !errors.Is(err, policyfile.ErrOther) {
			return err
		}
		return nil // an account need not have any rule
	}
	err := s.add(doc, inner, depth+1)
	isOrganizations := e.PolicyType != nil || e.PolicySummary != nil
	if isOrganizations && errors.Is(err, policyfile.ErrOther) && !doc.Found {
		return errors.New("is a policy of AWS Organizations, but holds no tag policy; ask for one with --policy-type TAG_POLICY")
	}
	return err
}

// addEach takes a list for AWS's if any item is. The others are such things as an organisation's custom rules.
func (s *Set) addEach(doc policyfile.Document, data []byte, depth int) error {
	var items []json.RawMessage
	_ = json.Unmarshal(data, &items) // Anything else leaves it empty.
	result := policyfile.ErrOther
	for i, item := range items {
		err := s.add(doc, item, depth+1)
		switch {
		case err == nil:
			result = nil
		case !errors.Is(err, policyfile.ErrOther):
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return result
}

// ruleOn starts a rule for AWS, which takes a blank value like any other.
func ruleOn(key string, values []string) require.Rule {
	return require.Rule{Key: key, OneOf: values, Cloud: catalog.AWS, MayBeBlank: true}
}

// typesOf maps AWS's names of resource types to Terraform's.
func typesOf(names []string, mapping func(name string) []string) (types, unmapped []string) {
	for _, name := range ordered.Distinct(names) {
		mapped := mapping(name)
		types = append(types, mapped...)
		if len(mapped) == 0 {
			unmapped = append(unmapped, name)
		}
	}
	return ordered.Set(types), unmapped
}

func (k *Keys) drop(file, format string, args ...any) {
	k.Dropped = append(k.Dropped, policyfile.Dropped{File: file, Message: fmt.Sprintf(format, args...)})
}

const requiresUnmapped = "%s requires %s on %s, for which no Terraform type is known; add a require block with the types"
