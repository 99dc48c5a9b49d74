package schema

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog/datafile"
)

// Form is the shape in which a type takes its tags.
type Form int

const (
	Map          Form = iota // a map of strings
	TagBlocks                // one block per tag
	KeyValueList             // a list or set of {key, value}
)

// Tags says where and how a type takes tags.
type Tags struct {
	Path     string // nested block names, then the attribute, joined by dots; "" if it takes none
	Form     Form
	Defaults bool // the provider's default tags reach it
	// Unconfirmed marks Google labels with no effective_labels beside them. They may be configuration,
	// or cloud labels in a provider before 5.0; only another release's schema can tell.
	Unconfirmed bool
	Namespaced  bool // NamespacedAttribute stands beside them

	// Only a provider's source shows these.
	Replaced, MayBeReplaced bool
}

// ParseTags reads the form that the catalog's tables use: "-" for none, or the path with marks such as +defaults.
func ParseTags(text string) Tags {
	path, _, _ := strings.Cut(text, "+")
	has := func(mark string) bool { return strings.Contains(text[len(path):], mark) }
	t := Tags{
		Path: strings.TrimPrefix(path, "-"), Defaults: has("defaults"), Namespaced: has("namespaced"),
		Replaced: has("replaced"), MayBeReplaced: has("unsure"),
	}
	if has("blocks") {
		t.Form = TagBlocks
	} else if has("list") {
		t.Form = KeyValueList
	}
	return t
}

//go:embed exceptions.txt
var exceptions datafile.Table

// A Convention is how a provider names things.
type Convention struct {
	Attribute  string // nested block names, then the attribute, joined by dots
	Merged     string // the attribute that holds a resource's tags together with the defaults
	Namespaced string // the attribute for keys of the form Namespace.Key
	Confirm    bool   // Attribute means tags only where Merged stands beside it
	keyValues  bool   // lists of {key, value} are tags too
	listed     bool   // Attribute is an exception
}

// NamespacedAttribute is where oci keeps keys of the form Namespace.Key.
const NamespacedAttribute = "defined_tags"

// conventions holds the providers that have more to say than "tags".
var conventions = map[string]Convention{
	"aws":         {Merged: "tags_all"},
	"awscc":       {keyValues: true},
	"google":      {Attribute: "labels", Merged: "effective_labels", Confirm: true},
	"google-beta": {Attribute: "labels", Merged: "effective_labels", Confirm: true},
	"oci":         {Attribute: "freeform_tags", Namespaced: NamespacedAttribute},
}

// ConventionOf says where to look for a type's tags.
func ConventionOf(provider, resourceType string) Convention {
	rules := conventions[provider]
	path, listed := exceptions.Find(resourceType)
	rules.Attribute = cmp.Or(path, rules.Attribute, "tags")
	rules.listed = listed
	rules.Confirm = rules.Confirm && !listed
	return rules
}

func findTags(provider, resourceType string, body block) Tags {
	rules := ConventionOf(provider, resourceType)
	path := rules.Attribute
	steps := strings.Split(path, ".")
	name := steps[len(steps)-1]
	for _, step := range steps[:len(steps)-1] {
		body = body.Blocks[step].Block
	}

	_, defaults := body.Attributes[rules.Merged]
	attr := body.Attributes[name]
	switch {
	case rules.listed && hasKeyAndValue(body.Blocks[name].Block.Attributes):
		return Tags{Path: path, Form: TagBlocks}
	case !attr.Optional && !attr.Required, attr.Deprecated:
		return Tags{}
	case attr.isStringMap():
		namespaced := body.Attributes[rules.Namespaced].Optional
		return Tags{Path: path, Defaults: defaults, Namespaced: namespaced, Unconfirmed: rules.Confirm && !defaults}
	case rules.keyValues && attr.isKeyValueList():
		return Tags{Path: path, Form: KeyValueList}
	}
	return Tags{}
}

func (a attribute) isStringMap() bool {
	var words []string
	return json.Unmarshal(a.Type, &words) == nil && slices.Equal(words, []string{"map", "string"})
}

// isKeyValueList refuses elements that need more than a key and a value, which a map cannot supply.
func (a attribute) isKeyValueList() bool {
	if a.Nested == nil || (a.Nested.Mode != "list" && a.Nested.Mode != "set") {
		return false
	}
	for name, field := range a.Nested.Attributes {
		if field.Required && name != "key" && name != "value" {
			return false
		}
	}
	return hasKeyAndValue(a.Nested.Attributes)
}

func hasKeyAndValue(attributes map[string]attribute) bool {
	_, key := attributes["key"]
	_, value := attributes["value"]
	return key && value
}
