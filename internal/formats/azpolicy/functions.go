package azpolicy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
)

// call evaluates the template functions that policies use to spell tag names
// and effects. Any other, such as resourceGroup(), is unknown.
func (s *scope) call(name string, args []value) value {
	if name == "if" && len(args) == 3 && args[0].known() {
		if args[0].is("true") {
			return args[1]
		}
		return args[2]
	}
	if !ordered.All(args, value.known) {
		return value{}
	}
	switch {
	case name == "concat" && len(args) > 0:
		return concat(args)
	case name == "format" && len(args) > 0:
		return format(args[0].String(), args[1:])
	case name == "createarray":
		var list []any
		for _, arg := range args {
			list = append(list, arg.data)
		}
		return value{list}
	case name == "and":
		return value{ordered.All(args, func(arg value) bool { return arg.is("true") })}
	case name == "or":
		return value{slices.ContainsFunc(args, func(arg value) bool { return arg.is("true") })}
	case name == "true", name == "false":
		return value{name == "true"}
	case name == "current" && len(args) == 0:
		return s.current[""]
	case len(args) == 1:
		return s.callWithOne(name, args[0])
	case len(args) == 2:
		return compareTwo(name, args[0], args[1])
	}
	return value{}
}

func (s *scope) callWithOne(name string, arg value) value {
	text, isText := arg.text()
	length := len([]rune(text)) + len(arg.items()) + len(arg.keys())
	switch {
	case name == "parameters":
		return s.parameter(text)
	case name == "current":
		return s.current[strings.ToLower(text)]
	case name == "not":
		return value{!arg.is("true")}
	case name == "empty":
		return value{length == 0}
	case name == "length":
		return value{float64(length)}
	case name == "first":
		return index(arg, value{"0"})
	case name == "string" && isText:
		return value{text}
	case name == "tolower" && isText:
		return value{strings.ToLower(text)}
	case name == "toupper" && isText:
		return value{strings.ToUpper(text)}
	case name == "trim" && isText:
		return value{strings.TrimSpace(text)}
	}
	return value{}
}

func compareTwo(name string, a, b value) value {
	left, leftOK := a.text()
	right, rightOK := b.text()
	if name == "equals" && leftOK && rightOK {
		return value{left == right}
	}
	x, xOK := a.data.(float64)
	y, yOK := b.data.(float64)
	if holds, ok := compareNumbers(x, name, y); ok && xOK && yOK {
		return value{holds}
	}
	return value{}
}

// compareNumbers is not ok unless operator compares numbers.
func compareNumbers(a float64, operator string, b float64) (holds, ok bool) {
	holds, ok = map[string]bool{
		"equals": a == b, "notequals": a != b,
		"less": a < b, "lessorequals": a <= b,
		"greater": a > b, "greaterorequals": a >= b,
	}[operator]
	return holds, ok
}

func concat(args []value) value {
	var text strings.Builder
	var list []any
	for _, arg := range args {
		text.WriteString(arg.String())
		items, _ := arg.data.([]any)
		list = append(list, items...)
		if text.Len()+len(list) > maxTextLength {
			return value{}
		}
	}
	if args[0].isList() {
		return value{list}
	}
	return value{text.String()}
}

func format(pattern string, args []value) value {
	var text strings.Builder
	for text.Len() <= maxTextLength {
		literal, rest, found := strings.Cut(pattern, "{")
		text.WriteString(literal)
		if !found {
			return value{text.String()}
		}
		var number string
		number, pattern, _ = strings.Cut(rest, "}")
		i, err := strconv.Atoi(number)
		if err != nil || i < 0 || i >= len(args) {
			break
		}
		text.WriteString(args[i].String())
	}
	return value{}
}
