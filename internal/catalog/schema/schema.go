// Package schema reads the output of `tofu providers schema -json` and says where each resource type keeps its tags.
package schema

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/textfile"
)

// Resource is what a schema shows about one resource type.
type Resource struct {
	Name     string
	Provider string // the last part of the provider's address, such as "google-beta"
	Tags     Tags
}

// These structs leave out descriptions and data sources and keep types undecoded,
// which is most of a 20 MB file.
type document struct {
	FormatVersion string `json:"format_version"`
	Providers     map[string]struct {
		Resources map[string]struct {
			Block block `json:"block"`
		} `json:"resource_schemas"`
	} `json:"provider_schemas"`
}

type block struct {
	Attributes map[string]attribute `json:"attributes"`
	Blocks     map[string]struct {
		Block block `json:"block"`
	} `json:"block_types"`
}

type attribute struct {
	Type   json.RawMessage `json:"type"`
	Nested *struct {
		Attributes map[string]attribute `json:"attributes"`
		Mode       string               `json:"nesting_mode"`
	} `json:"nested_type"`
	Optional   bool `json:"optional"`
	Required   bool `json:"required"`
	Deprecated bool `json:"deprecated"`
}

const wayOut = "write it with `tofu providers schema -json` (or terraform) in an initialized module"

// Read returns every resource type in a schema, ordered by provider address and name. Errors start with the file's name.
func Read(file string, schemaJSON []byte) ([]Resource, error) {
	doc, err := decode(file, schemaJSON)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, wayOut)
	}
	var resources []Resource
	for _, address := range ordered.Keys(doc.Providers) {
		provider := path.Base(address)
		types := doc.Providers[address].Resources
		for _, name := range ordered.Keys(types) {
			resources = append(resources, Resource{name, provider, findTags(provider, name, types[name].Block)})
		}
	}
	if len(resources) == 0 {
		return nil, fmt.Errorf("%s: the providers in this schema have no resource types; %s", file, wayOut)
	}
	return resources, nil
}

func decode(name string, schemaJSON []byte) (document, error) {
	var doc document
	err := json.Unmarshal(schemaJSON, &doc)
	if err != nil && !json.Valid(schemaJSON) {
		return doc, textfile.ExplainJSON(name, schemaJSON, err)
	}
	if err != nil || len(doc.Providers) == 0 {
		return doc, fmt.Errorf(`%s: not a provider schema: found no "provider_schemas" of the expected shape`, name)
	}
	if major, _, _ := strings.Cut(doc.FormatVersion, "."); major != "0" && major != "1" {
		return doc, fmt.Errorf("%s: the schema has format_version %q, and only 0.x and 1.x are understood", name, doc.FormatVersion)
	}
	return doc, nil
}
