package cfn

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An evaluator works out values of a template in one stack, as far as IDs need them. An empty result means unknown.
type evaluator struct {
	*listing
	template *Template
	steps    int
}

// maxSteps bounds one resource's work, which aliases could otherwise multiply without end.
const maxSteps = 10_000

// call returns the intrinsic function that a node is, in the long or the short form.
func call(n *yaml.Node) (function string, argument *yaml.Node) {
	if n == nil {
		return "", nil
	}
	if name, short := strings.CutPrefix(n.Tag, "!"); short && !strings.HasPrefix(name, "!") {
		plain := *n
		plain.Tag = ""
		return name, &plain
	}
	if only := pairs(n); len(only) == 1 {
		if name, long := strings.CutPrefix(only[0][0].Value, "Fn::"); long || name == "Ref" {
			return name, unaliased(only[0][1])
		}
	}
	return "", nil
}

func (e *evaluator) value(n *yaml.Node) string {
	e.steps++
	if e.steps > maxSteps {
		return ""
	}
	function, argument := call(n)
	args := items(argument)
	switch {
	case function == "" && !strings.Contains(text(n), "{{resolve:"):
		return text(n)
	case function == "Ref":
		return e.ref(text(argument))
	case function == "GetAtt" && len(args) == 2:
		return e.attribute(text(args[0]) + "." + e.value(args[1]))
	case function == "GetAtt":
		return e.attribute(text(argument))
	case function == "Sub" && len(args) == 2:
		return e.substitute(text(args[0]), args[1])
	case function == "Sub":
		return e.substitute(text(argument), nil)
	case function == "Join" && len(args) == 2:
		return e.join(text(args[0]), items(args[1]))
	case function == "FindInMap" && len(args) >= 3:
		return e.value(field(field(field(field(e.template.root, "Mappings"), e.value(args[0])), e.value(args[1])), e.value(args[2])))
	case function == "ImportValue":
		return e.export(e.value(argument))
	}
	return ""
}

// isNoValue reports whether a property is written out, but as not set.
func isNoValue(n *yaml.Node) bool {
	function, argument := call(n)
	return function == "Ref" && text(argument) == "AWS::NoValue"
}

func (e *evaluator) mayBeNoValue(n *yaml.Node) bool {
	e.steps++
	if e.steps > maxSteps {
		return true
	}
	function, argument := call(n)
	return isNoValue(n) || (function == "If" && slices.ContainsFunc(items(argument), e.mayBeNoValue))
}

// ref does not take a parameter's default, which the stack may have overridden.
func (e *evaluator) ref(name string) string {
	if r := e.resource(name); r != nil {
		return r.PhysicalID
	}
	if pseudo, is := strings.CutPrefix(name, "AWS::"); is {
		return e.pseudoParameter(pseudo)
	}
	return e.stacks[e.stack].parameters[name]
}

func (l *listing) pseudoParameter(name string) string {
	if name == "StackName" {
		return l.stack
	}
	arn := l.stacks[l.stack].arn
	if n := slices.Index([]string{"", "Partition", "", "Region", "AccountId"}, name); n > 0 && name != "" && isARN(arn) {
		return strings.Split(arn, ":")[n]
	}
	return ""
}

// attribute knows a nested stack's outputs, and the attributes that are the physical ID by another name.
func (e *evaluator) attribute(reference string) string {
	logicalID, name, _ := strings.Cut(reference, ".")
	r := e.resource(logicalID)
	if r == nil {
		return ""
	}
	if output, is := strings.CutPrefix(name, "Outputs."); is {
		return e.stacks[r.nestedStack()].outputs[output]
	}
	_, kind := splitType(r.Type)
	plainID := !isARN(r.PhysicalID) && !strings.Contains(r.PhysicalID, "|")
	short := strings.TrimPrefix(strings.ToLower(name), kind)
	switch {
	case short == "arn" && isARN(r.PhysicalID), short == "id" && plainID, name == "QueueUrl":
		return r.PhysicalID
	case short == "arn" && plainID:
		return nameOnly + r.PhysicalID
	}
	return ""
}

// nameOnly starts an ARN of which only the resource's name is known. It serves {Prop.name}, and is never part of an ID.
const nameOnly = "arn:?:?:?:?:?/"

var variable = regexp.MustCompile(`\$\{[^}]*\}`)

func (e *evaluator) substitute(pattern string, variables *yaml.Node) string {
	return replaceAll(variable, pattern, func(match string) string {
		name := strings.TrimSpace(match[2 : len(match)-1])
		given := field(variables, name)
		switch {
		case given != nil:
			return e.value(given)
		case strings.Contains(name, "."):
			return e.attribute(name)
		}
		return e.ref(name)
	})
}

// maxLength is more than any ID has.
const maxLength = 4096

// replaceAll returns "" unless every replacement is known.
func replaceAll(placeholder *regexp.Regexp, pattern string, replacement func(string) string) string {
	known := true
	length := 0
	result := placeholder.ReplaceAllStringFunc(pattern, func(match string) (value string) {
		if known {
			value = replacement(match)
			length += len(value)
			known = value != "" && length <= maxLength
		}
		return value
	})
	if !known {
		return ""
	}
	return result
}

func (e *evaluator) join(separator string, parts []*yaml.Node) string {
	var values []string
	length := 0
	for _, part := range parts {
		value := e.value(part)
		length += len(value) + len(separator)
		if value == "" || length > maxLength {
			return ""
		}
		values = append(values, value)
	}
	return strings.Join(values, separator)
}

func (e *evaluator) export(name string) string {
	for _, stack := range e.stacks {
		if value, found := stack.exports[name]; found {
			return value
		}
	}
	return ""
}
