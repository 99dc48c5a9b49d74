package awspolicy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/ordered"
)

// RequiredTags identifies the one Config rule that is about tags.
const RequiredTags = "REQUIRED_TAGS"

// A ConfigRule is a use of the required-tags rule.
type ConfigRule struct {
	Name       string
	Parameters []byte   // {"tag1Key": "Stage", "tag1Value": "prod,test"}
	Types      []string // such as AWS::S3::Bucket; none means all
	Narrowed   bool     // it judges only one resource, or those that have some tag
}

func (s *Set) addConfigRule(doc policyfile.Document, data []byte) error {
	var written struct {
		ConfigRuleName, ConfigRuleState string
		InputParameters                 json.RawMessage
		Source                          struct{ SourceIdentifier string }
		Scope                           struct {
			ComplianceResourceTypes      []string
			ComplianceResourceID, TagKey string
		}
		// An organisation's rule has other names for the same.
		RuleIdentifier, ResourceIDScope, TagKeyScope string
		ResourceTypesScope                           []string
	}
	if err := json.Unmarshal(data, &written); err != nil {
		return errors.New("is not a Config rule as AWS has them; pass the output of `aws configservice describe-config-rules`")
	}
	if cmp.Or(written.Source.SourceIdentifier, written.RuleIdentifier) != RequiredTags || written.ConfigRuleState == "DELETING" {
		return nil
	}
	rule := ConfigRule{
		Name: written.ConfigRuleName, Parameters: written.InputParameters,
		Types:    slices.Concat(written.Scope.ComplianceResourceTypes, written.ResourceTypesScope),
		Narrowed: cmp.Or(written.Scope.ComplianceResourceID, written.Scope.TagKey, written.ResourceIDScope, written.TagKeyScope) != "",
	}
	if text := ""; json.Unmarshal(written.InputParameters, &text) == nil {
		rule.Parameters = []byte(text)
	}
	return s.AddConfigRule(doc.Name, rule)
}

func (s *Set) addParameters(doc policyfile.Document, data []byte) error {
	return s.AddConfigRule(doc.Name, ConfigRule{Parameters: data})
}

// AddConfigRule requires a rule's keys. The error does not name the file.
func (s *Set) AddConfigRule(file string, c ConfigRule) error {
	label := fmt.Sprintf("the Config rule %q", cmp.Or(c.Name, "required-tags"))
	rules, err := readParameters(c.Parameters)
	if err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	if len(c.Types) > maxItems {
		return fmt.Errorf("%s %w", label, errTooManyItems)
	}
	var keys []string
	for _, rule := range rules {
		keys = append(keys, rule.Key)
	}
	if c.Narrowed {
		s.found.drop(file, "%s requires %s only of resources with a certain tag or ID; add --require if it holds for this code",
			label, policyfile.SomeOf(keys))
		return nil
	}
	types, unmapped := typesOf(c.Types, catalog.TypesOfConfigName)
	if len(unmapped) > 0 {
		s.found.drop(file, requiresUnmapped, label, policyfile.SomeOf(keys), policyfile.SomeOf(unmapped))
	}
	for _, rule := range rules {
		rule.Types = types
		if len(types) > 0 || len(c.Types) == 0 {
			s.found.Rules = append(s.found.Rules, rule)
		}
	}
	return nil
}

var parameterName = regexp.MustCompile(`^(tag\d)(Key|Value)$`)

func readParameters(data []byte) (rules []require.Rule, err error) {
	const example = `{"tag1Key": "Stage", "tag1Value": "prod,test"}`
	var parameters object
	if json.Unmarshal(data, &parameters) != nil {
		return nil, fmt.Errorf("its InputParameters are not JSON such as %s", example)
	}
	text := func(name string) string {
		if parameters[name] == nil {
			return ""
		}
		items, _ := texts(parameters[name])
		return strings.TrimSpace(strings.Join(items, ","))
	}
	for _, name := range ordered.Keys(parameters) {
		match := parameterName.FindStringSubmatch(name)
		if match == nil {
			return nil, fmt.Errorf("it has no parameter %q; write them as in %s", name, example)
		}
		if match[2] != "Key" || text(name) == "" {
			continue
		}
		var values []string
		for value := range strings.SplitSeq(text(match[1]+"Value"), ",") {
			value = strings.TrimSpace(value)
			if value != "" {
				values = append(values, value)
			}
		}
		if len(values) > maxItems {
			return nil, fmt.Errorf("%sValue %w", match[1], errTooManyItems)
		}
		rules = append(rules, ruleOn(text(name), values))
	}
	if len(rules) == 0 {
		return nil, fmt.Errorf("its InputParameters name no key; write them as in %s", example)
	}
	return rules, nil
}
