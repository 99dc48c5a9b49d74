package schema

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog/table"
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
}

//go:embed exceptions.txt
var exceptions table.Table

// convention is how one provider names things.
type convention struct {
	attribute string
	merged    string // the attribute that holds a resource's tags together with the defaults
	confirm   bool   // attribute means tags only where merged stands beside it
	keyValues bool   // lists of {key, value} are tags too
}

// conventions holds the providers that have more to say than "tags".
var conventions = map[string]convention{
	"aws":         {attribute: "tags", merged: "tags_all"},
	"awscc":       {attribute: "tags", keyValues: true},
	"google":      {attribute: "labels", merged: "effective_labels", confirm: true},
	"google-beta": {attribute: "labels", merged: "effective_labels", confirm: true},
	"oci":         {attribute: "freeform_tags"},
}

func findTags(provider, resourceType string, body block) Tags {
	rules := conventions[provider]
	path, listed := exceptions.Find(resourceType)
	if !listed {
		path = cmp.Or(rules.attribute, "tags")
	}
	steps := strings.Split(path, ".")
	name := steps[len(steps)-1]
	for _, step := range steps[:len(steps)-1] {
		body = body.Blocks[step].Block
	}

	_, defaults := body.Attributes[rules.merged]
	attr := body.Attributes[name]
	switch {
	case listed && hasKeyAndValue(body.Blocks[name].Block.Attributes):
		return Tags{Path: path, Form: TagBlocks}
	case !attr.Optional && !attr.Required, attr.Deprecated:
		return Tags{}
	case attr.isStringMap():
		return Tags{Path: path, Defaults: defaults, Unconfirmed: rules.confirm && !listed && !defaults}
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
