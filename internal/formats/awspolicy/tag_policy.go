package awspolicy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
)

const (
	assign       = "@@assign"
	add          = "@@append"
	remove       = "@@remove"
	childControl = "@@operators_allowed_for_child_policies"
)

type object map[string]json.RawMessage

// A tag is what the tag policies so far say of one key.
type tag struct {
	name                     string // in lowercase, which is also its spelling unless tag_key gives another
	key, values, requiredFor setting
}

// A setting is a field of a tag policy, which later policies inherit.
type setting struct {
	items  []string
	file   string   // the last that changed it
	barred []string // the operators that later policies may not use
}

var policyField = regexp.MustCompile(`"(tag_\w+|enforced_for|report_required_tag_for|@@\w+)"\s*:`)

// isTagPolicy tells a policy's "tags" from those of a resource, and from an Azure parameter of that name.
// One with no field at all must be the whole document.
func isTagPolicy(tags json.RawMessage, document []byte) bool {
	if !bytes.HasPrefix(tags, []byte("{")) {
		return false
	}
	if policyField.Match(tags) {
		return true
	}
	var whole map[string]map[string]object
	if json.Unmarshal(document, &whole) != nil {
		return false
	}
	hasFields := func(fields object) bool { return len(fields) > 0 }
	return len(whole) == 1 && !slices.ContainsFunc(slices.Collect(maps.Values(whole["tags"])), hasFields)
}

func (s *Set) addTagPolicy(doc policyfile.Document, data []byte) error {
	var policy struct{ Tags object }
	if err := json.Unmarshal(data, &policy); err != nil {
		return err
	}
	if len(policy.Tags) > maxKeys {
		return errTooManyKeys
	}
	for _, name := range ordered.Keys(policy.Tags) {
		var fields object
		switch {
		case name == childControl:
		case strings.TrimSpace(name) == "" || json.Unmarshal(policy.Tags[name], &fields) != nil:
			return fmt.Errorf(`tag %q: write it as "costcenter": {"tag_key": {"@@assign": "CostCenter"}}`, name)
		default:
			if err := s.addTag(doc.Name, strings.ToLower(name), fields); err != nil {
				return fmt.Errorf("tag %q: %w", name, err)
			}
		}
	}
	return nil
}

func (s *Set) addTag(file, name string, fields object) error {
	t := ordered.First(s.tags, func(t *tag) bool { return t.name == name })
	if t == nil {
		t = &tag{name: name}
		s.tags = append(s.tags, t)
	}
	// enforced_for says where AWS refuses a wrong tag. It is as wrong elsewhere, and no more required there.
	settings := map[string]*setting{
		"tag_key": &t.key, "tag_value": &t.values, "report_required_tag_for": &t.requiredFor, "enforced_for": {},
	}
	for _, field := range ordered.Keys(fields) {
		set := settings[field]
		if field == childControl {
			continue
		}
		if set == nil {
			hint := spell.Hint(field, ordered.Keys(settings))
			s.found.drop(file, "tag %q has the field %q, which is not checked; %s", name, field, hint)
			continue
		}
		before := *set
		replaced, err := set.apply(file, fields[field])
		if err != nil {
			return fmt.Errorf("%s %w", field, err)
		}
		if replaced {
			s.found.Notes = append(s.found.Notes, fmt.Sprintf("%s: replaces the %s that %s gives %q; "+
				"pass only the policies above this account, the organisation's first", file, field, before.file, name))
		}
	}

	// A limit on the whole tag holds for each of its fields.
	for _, set := range settings {
		if err := set.bar(fields[childControl]); err != nil {
			return err
		}
	}
	if len(t.key.items) > 1 || !strings.EqualFold(t.spelling(), name) {
		return fmt.Errorf("tag_key is %s; AWS takes only the tag's own name there, in any letter case", policyfile.SomeOf(t.key.items))
	}
	return nil
}

// apply reports whether it has replaced what another policy assigned. An effective policy has plain values in place of operators.
func (s *setting) apply(file string, field json.RawMessage) (replaced bool, err error) {
	var operators object
	if json.Unmarshal(field, &operators) != nil {
		operators = object{assign: field}
	}
	known := []string{assign, add, remove, childControl}
	for operator := range operators {
		if !slices.Contains(known, operator) {
			return false, fmt.Errorf("takes only the operators %s", strings.Join(known, ", "))
		}
	}

	// The operators apply in this order, unless an earlier policy has barred them.
	for _, operator := range []string{assign, add, remove} {
		if operators[operator] == nil || slices.Contains(s.barred, operator) {
			continue
		}
		items, err := texts(operators[operator])
		switch {
		case err != nil:
			return false, err
		case operator == assign:
			replaced = slices.ContainsFunc(s.items, func(item string) bool { return !slices.Contains(items, item) })
		case operator == add:
			items = slices.Concat(s.items, items)
		default:
			items = ordered.Without(s.items, func(item string) bool { return slices.Contains(items, item) })
		}
		s.items = ordered.Distinct(items)
		s.file = file
		if len(s.items) > maxItems {
			return false, errTooManyItems
		}
	}
	return replaced, s.bar(operators[childControl])
}

// bar keeps later policies from the operators that a list of allowed ones lacks.
func (s *setting) bar(list json.RawMessage) error {
	if list == nil {
		return nil
	}
	allowed, err := texts(list)
	if err != nil {
		return fmt.Errorf("%s %w", childControl, err)
	}
	for _, operator := range []string{assign, add, remove} {
		if !slices.Contains(allowed, operator) && !slices.Contains(allowed, "@@all") {
			s.barred = append(s.barred, operator)
		}
	}
	return nil
}

var errTooManyItems = fmt.Errorf("has more than the limit of %d items; check that it is the right file", maxItems)

// texts reads a string or a list of them. Numbers and switches count as they are written.
func texts(raw json.RawMessage) (all []string, err error) {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil || items == nil {
		items = []json.RawMessage{raw}
	}
	if len(items) > maxItems {
		return nil, errTooManyItems
	}
	for _, item := range items {
		text := string(item)
		if strings.ContainsAny(text[:1], "{[n") {
			return nil, errors.New("must be a string, or a list of strings")
		}
		_ = json.Unmarshal(item, &text) // Anything but a string leaves it as it is.
		all = append(all, text)
	}
	return all, nil
}

func (t *tag) spelling() string {
	if len(t.key.items) == 0 {
		return t.name
	}
	return t.key.items[0]
}

// addTo gives a rule for wherever the key is present, and one for the types that must have it.
func (t *tag) addTo(keys *Keys) {
	rule := ruleOn(t.spelling(), t.values.items)
	rule.Wildcards = true
	rule.Optional = true
	keys.Rules = append(keys.Rules, rule)

	types, unmapped := typesOf(t.requiredFor.items, catalog.TypesOfPolicyName)
	if len(types) > 0 {
		rule.Types = types
		rule.Optional = false
		keys.Rules = append(keys.Rules, rule)
	}
	if len(unmapped) > 0 {
		keys.drop(t.requiredFor.file, requiresUnmapped, "the tag policy", strconv.Quote(rule.Key), policyfile.SomeOf(unmapped))
	}
}
