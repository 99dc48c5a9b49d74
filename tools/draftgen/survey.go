package draftgen

import (
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/ordered"
)

// deepest keeps out the recursive blocks of firewall rules, which are without number.
const deepest = 4

// A survey gathers what is known about one type. A path is the names of nested blocks and an argument, joined by dots.
type survey struct {
	name   string
	schema *tfjson.SchemaBlock
	paths  []string

	zero             []string
	conflicts, needs map[string][]string
	oneOf            []string // comma-separated groups
}

func newSurvey(name string, schema *tfjson.SchemaBlock) *survey {
	s := &survey{name: name, schema: schema, conflicts: map[string][]string{}, needs: map[string][]string{}}
	s.addPaths("", schema)
	return s
}

func (s *survey) addPaths(prefix string, b *tfjson.SchemaBlock) {
	for _, name := range ordered.Keys(b.Attributes) {
		a := b.Attributes[name]
		if a.Required {
			s.oneOf = append(s.oneOf, prefix+name)
		}
		if settable := a.Required || a.Optional; settable && zeroOf(a) != "" && prefix+name != "id" {
			s.paths = append(s.paths, prefix+name)
		}
	}
	for _, name := range ordered.Keys(b.NestedBlocks) {
		if strings.Count(prefix, ".")+1 < deepest && !strings.HasPrefix(s.name, "aws_wafv2_") {
			s.paths = append(s.paths, prefix+name)
			s.addPaths(prefix+name+".", b.NestedBlocks[name].Block)
		}
	}
}

func zeroOf(a *tfjson.SchemaAttribute) string {
	t := a.AttributeType
	switch {
	case t == cty.NilType:
		return ""
	case t.IsMapType():
		return "{}"
	case t.IsCollectionType():
		return "[]"
	case t.IsPrimitiveType():
		return map[string]string{"string": `""`, "number": "0", "bool": "false"}[t.FriendlyName()]
	}
	return ""
}

func (s *survey) fields() (fields []string) {
	sorted := func(names []string) []string { return ordered.Set(names) }
	for _, path := range sorted(s.zero) {
		fields = append(fields, "-"+path)
	}
	for _, path := range s.paths {
		if others := s.conflicts[path]; len(others) > 0 {
			fields = append(fields, path+"!"+strings.Join(sorted(others), ","))
		}
		if others := s.needs[path]; len(others) > 0 {
			fields = append(fields, path+"&"+strings.Join(sorted(others), ","))
		}
	}
	for _, group := range sorted(s.oneOf) {
		fields = append(fields, "?"+group)
	}
	return fields
}
