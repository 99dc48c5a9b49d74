package syntax

import (
	"slices"
	"strings"
)

// A jsonOutliner gives a JSON file the outline that it would have in native
// syntax. Telling blocks from attributes takes a provider's schema, so it knows
// only the blocks that bear on tags.
type jsonOutliner struct {
	file    *File
	strings snippetChecker
	problem *problem
}

func outlineJSON(file *File, onlyValues bool) *problem {
	root, failure := readJSON(file.Src)
	if root == nil || failure != nil {
		return failure
	}
	o := jsonOutliner{file: file}
	for _, object := range o.objects(root, "the file") {
		for key, value := range object.properties {
			if onlyValues {
				o.attr(&file.Body, nil, key, value, meansText)
			} else if strings.HasSuffix(file.Path, ".hcl.json") {
				o.terragrunt(key, value)
			} else {
				o.blocks(&file.Body, nil, key, value, topLevelLabels[key.text], []string{key.text})
			}
		}
	}
	return o.problem
}

// terragrunt adds one of the top-level items of a Terragrunt file.
func (o *jsonOutliner) terragrunt(key, value *jsonValue) {
	labels, isBlock := map[string]int{"terraform": 0, "locals": 0, "generate": 1, "include": 1, "dependency": 1}[key.text]
	if !isBlock {
		o.attr(&o.file.Body, nil, key, value, meansTemplate)
		return
	}
	if hasNoName := key.text == "include" && value.kind == '{' && len(value.items) > 1 && !value.items[1].holdsObjects(); hasNoName {
		labels = 0
	}
	o.blocks(&o.file.Body, nil, key, value, labels, []string{key.text})
}

// properties yields the keys and values of an object that stands for a body or
// for labels, where the key "//" marks a comment.
func (v *jsonValue) properties(yield func(key, value *jsonValue) bool) {
	for i := 0; i < len(v.items); i += 2 {
		if v.items[i].text != "//" && !yield(v.items[i], v.items[i+1]) {
			return
		}
	}
}

// holdsObjects reports whether v has a shape that can stand for blocks.
func (v *jsonValue) holdsObjects() bool {
	if v.kind != '[' {
		return v.kind == '{' || v.kind == 'n'
	}
	return !slices.ContainsFunc(v.items, func(item *jsonValue) bool { return item.kind != '{' })
}

// objects returns the one object, or the array of objects, that v must be.
func (o *jsonOutliner) objects(v *jsonValue, what string) []*jsonValue {
	if o.problem == nil && !v.holdsObjects() {
		o.problem = &problem{v.Start, what + " must hold a JSON object or an array of objects; put the contents between { and }"}
	}
	switch {
	case o.problem != nil:
		return nil
	case v.kind == '{':
		return []*jsonValue{v}
	}
	return v.items
}

// blocks adds the blocks in value, whose key is the last of names: the block
// type and the labels so far.
func (o *jsonOutliner) blocks(body *Body, parent *Block, key, value *jsonValue, labels int, names []string) {
	for _, object := range o.objects(value, `"`+clip([]byte(key.text))+`"`) {
		if len(names) <= labels {
			for label, inner := range object.properties {
				o.blocks(body, parent, label, inner, labels, append(names[:len(names):len(names)], label.text))
			}
			continue
		}
		block := &Block{File: o.file, Parent: parent, Type: names[0], Span: object.Span, Open: object.Start}
		block.Labels = append(block.Labels, names[1:]...)
		if object == value {
			block.Start = key.Start
		}
		body.Blocks = append(body.Blocks, block)
		o.contents(block, object)
	}
}

func (o *jsonOutliner) contents(block *Block, object *jsonValue) {
	for key, value := range object.properties {
		if labels, isBlock := nestedLabels(block, key.text); isBlock && value.holdsObjects() {
			o.blocks(&block.Body, block, key, value, labels, []string{key.text})
		} else {
			o.attr(&block.Body, block, key, value, attrMeaning(block, key.text))
		}
	}
}

func (o *jsonOutliner) attr(body *Body, parent *Block, key, value *jsonValue, meaning stringMeaning) {
	if o.problem != nil {
		return
	}
	attr := &Attr{File: o.file, Parent: parent, Name: key.text, Span: Span{key.Start, value.End}, Value: value.Span, json: value}
	if first := body.add(attr); first != nil {
		o.problem = redefinition(first, attr)
	} else {
		o.problem = value.classify(&o.strings, meaning)
	}
}

// topLevelLabels is the number of labels of each type of block that has any.
var topLevelLabels = map[string]int{
	"resource": 2, "data": 2, "ephemeral": 2, "action": 2,
	"variable": 1, "output": 1, "module": 1, "provider": 1, "check": 1,
}

// nestedLabels says whether name is a block inside parent, and how many labels
// it has. The place matters: a local or a module input may have any name.
func nestedLabels(parent *Block, name string) (labels int, isBlock bool) {
	top := parent
	for top.Parent != nil {
		top = top.Parent
	}
	directlyIn := func(blockType string) bool { return parent == top && top.Type == blockType }
	isResource := top.Type == "resource" || top.Type == "data" || top.Type == "ephemeral"
	switch name {
	case "lifecycle":
		return 0, parent == top && (isResource || top.Type == "removed")
	case "default_tags", "ignore_tags":
		return 0, directlyIn("provider")
	case "required_providers", "cloud":
		return 0, directlyIn("terraform")
	case "backend":
		return 1, directlyIn("terraform")
	case "validation":
		return 0, directlyIn("variable")
	case "dynamic":
		return 1, isResource || top.Type == "provider"
	case "content":
		return 0, parent.Type == "dynamic"
	case "tag", "metadata", "settings", "node_config", "tag_specifications",
		"root_block_device", "ebs_block_device", "default_node_pool":
		return 0, top.Type == "resource"
	}
	return 0, false
}

// attrMeaning says how Terraform reads the strings in an attribute.
func attrMeaning(block *Block, name string) stringMeaning {
	if block.Parent != nil && block.Type != "lifecycle" && block.Type != "dynamic" {
		return meansTemplate
	}
	switch block.Type + "." + name {
	case "variable.default", "variable.description", "output.description":
		return meansText
	case "variable.type", "module.providers", "dynamic.iterator",
		"resource.provider", "data.provider", "ephemeral.provider", "import.provider",
		"resource.depends_on", "data.depends_on", "ephemeral.depends_on", "module.depends_on", "output.depends_on",
		"lifecycle.ignore_changes", "lifecycle.replace_triggered_by",
		"import.to", "moved.from", "moved.to", "removed.from":
		return meansExpression
	}
	return meansTemplate
}
