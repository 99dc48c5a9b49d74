package cfn

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/tagfix/tagfix/internal/ordered"
)

// maxTemplateSize leaves room for get-template's layout of CloudFormation's own limit, which is 1 MB.
const maxTemplateSize = 8 << 20

const getTemplate = "`aws cloudformation get-template --stack-name NAME --template-stage Processed --output json`"

// A Template declares the resources of a stack.
type Template struct {
	File     string
	Deployed bool // it is what get-template printed, not a file that may be yet to be deployed

	root        *yaml.Node
	declared    map[string]*declaration // by logical ID
	order       []string
	unexpanded  []*yaml.Node // the keys of loops and includes, which only the processed template spells out
	transformed bool
	listings    []*listing
}

type declaration struct {
	cfnType string
	line    int // 0 if the template is a string within the file
	node    *yaml.Node
}

// declarationOf returns nil for a namesake of another type, unless a transform may have changed the type.
func (t *Template) declarationOf(r *Resource) *declaration {
	if d := t.declared[r.LogicalID]; d != nil && (d.cfnType == r.Type || t.transformed) {
		return d
	}
	return nil
}

// isTemplate tells a template, which may be broken, from the other documents. Those are JSON, and YAML ones are named as such.
func isTemplate(text []byte) bool {
	var fields map[string]json.RawMessage
	if json.Unmarshal(text, &fields) == nil {
		return fields["Resources"] != nil || fields["TemplateBody"] != nil
	}
	return templateKey.Match(text)
}

// A section's name as a key, at the start of a line or after an escaped line end.
var templateKey = regexp.MustCompile(`(?m)(^|\\n|[{,"])\s*["']?(Resources|TemplateBody|AWSTemplateFormatVersion)\\?["']?\s*:`)

func readTemplate(doc Document) (*Template, error) {
	if len(doc.Text) > maxTemplateSize {
		return nil, fmt.Errorf("%s: is larger than the limit of %d MiB for a template; pass the output of %s",
			doc.Name, maxTemplateSize>>20, getTemplate)
	}
	root, err := parse(doc.Text)
	t := &Template{File: doc.Name, root: root, declared: map[string]*declaration{}}
	if body := field(root, "TemplateBody"); body != nil {
		t.root = body
		t.Deployed = true
	}

	// get-template prints a YAML template as one string.
	inString := err == nil && t.root.Kind == yaml.ScalarNode
	if inString {
		t.Deployed = true
		t.root, err = parse([]byte(t.root.Value))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the template cannot be read (%w); correct it, or pass the output of %s", doc.Name, err, getTemplate)
	}

	t.transformed = field(t.root, "Transform") != nil
	for key, node := range entries(field(t.root, "Resources")) {
		d := &declaration{cfnType: text(field(node, "Type")), node: node}
		if inString {
			key.Line = 0
		}
		d.line = key.Line
		if d.cfnType == "" {
			t.unexpanded = append(t.unexpanded, key)
			continue
		}
		t.declared[key.Value] = d
		t.order = append(t.order, key.Value)
	}
	if len(t.declared) == 0 {
		return nil, fmt.Errorf("%s: the template declares no resource; pass the output of %s", doc.Name, getTemplate)
	}
	return t, nil
}

// parse reads JSON too, which is YAML but for two escapes: of a slash, and of half a surrogate pair. No ID holds the second.
func parse(source []byte) (*yaml.Node, error) {
	if json.Valid(source) {
		source = jsonEscape.ReplaceAll(source, []byte("$1$2"))
	}
	var document yaml.Node
	if err := yaml.Unmarshal(source, &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 {
		return nil, errors.New("it is empty")
	}
	return document.Content[0], nil
}

var jsonEscape = regexp.MustCompile(`(\\\\)|\\(/)|\\u[dD][89a-fA-F][0-9a-fA-F]{2}`)

// entries yields the keys and values of a mapping, those that it merges in with << first.
func entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(*yaml.Node, *yaml.Node) bool) {
		own := pairs(n)
		var merged [][]*yaml.Node
		for _, pair := range own {
			if pair[0].Value == "<<" {
				merged = append(merged, pairs(pair[1])...)
			}
		}
		for _, pair := range append(merged, own...) {
			if pair[0].Value != "<<" && !yield(pair[0], unaliased(pair[1])) {
				return
			}
		}
	}
}

func pairs(n *yaml.Node) [][]*yaml.Node {
	n = unaliased(n)
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	return slices.Collect(slices.Chunk(n.Content, 2))
}

func unaliased(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// field returns the last value of a key in a mapping, or nil.
func field(n *yaml.Node, name string) (found *yaml.Node) {
	for key, value := range entries(n) {
		if key.Value == name {
			found = value
		}
	}
	return found
}

// items returns the elements of a sequence.
func items(n *yaml.Node) []*yaml.Node {
	if n == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return ordered.Map(n.Content, unaliased)
}

func text(n *yaml.Node) string {
	if n == nil || n.Kind != yaml.ScalarNode {
		return ""
	}
	return n.Value
}
