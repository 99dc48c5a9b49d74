package azpolicy

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
)

// truth is what can be said of a condition from partial knowledge.
type truth int

const (
	never truth = iota
	maybe
	always
)

func truthOf(holds bool) truth {
	if holds {
		return always
	}
	return never
}

// other stands for a resource type or a tag value that the rule does not name.
const other = "\x00other"

// resource is a what-if: all that is known is its type and the state of one tag.
type resource struct {
	azureType string
	key       string
	hasTag    bool
	tagValue  string
	// parentTagged says that its resource group and subscription have each tag that the rule reads from them.
	parentTagged bool
}

func tagged(azureType, key, tagValue string) resource {
	return resource{azureType: azureType, key: key, hasTag: true, tagValue: tagValue}
}

type test func(resource) truth

func undecided(resource) truth { return maybe }

// condition is the "if" of a rule, with the names that it mentions.
type condition struct {
	scope           *scope
	holds           test
	types           []string
	keys            []string
	values          map[string][]string // by lower-case key; patterns among them start with [matching]
	uncheckedValues map[string]bool     // keys whose values it tests in a way that is not understood
	typePattern     bool                // it tests the type by more than whole names
	readsGroup      bool                // it tests a tag of the resource group
	unreadable      bool                // it tests tags in a way that is not understood
}

func compile(s *scope, node value) *condition {
	c := &condition{scope: s, values: map[string][]string{}, uncheckedValues: map[string]bool{}}
	c.holds = c.compile(node, 0)
	return c
}

// someValues returns a value of a key for each case that the condition tells apart.
func (c *condition) someValues(key string) []string {
	return append([]string{other}, c.valuesOf(key)...)
}

func (c *condition) compile(node value, depth int) test {
	if depth > maxNesting || !c.scope.spend(1) {
		return undecided
	}
	if operand := node.get("not"); operand.known() {
		return negate(c.compile(operand, depth+1))
	}
	if operands := node.get("allOf", "anyOf"); operands.isList() {
		var tests []test
		for _, operand := range operands.items() {
			tests = append(tests, c.compile(operand, depth+1))
		}
		needed := 1
		if node.get("allOf").known() {
			needed = len(tests)
		}
		return c.counting(tests, func(n int) bool { return n >= needed })
	}
	for _, name := range node.keys() {
		operator := strings.ToLower(name)
		if operator == "field" || operator == "value" || operator == "count" {
			continue
		}
		operand := c.scope.eval(node.get(name))
		if count := node.get("count"); count.known() {
			return c.compileCount(count, operator, operand, depth)
		}
		if positive, negated := strings.CutPrefix(operator, "not"); negated {
			return negate(c.compileComparison(node, positive, operand))
		}
		return c.compileComparison(node, operator, operand)
	}
	return undecided
}

func negate(t test) test {
	return func(r resource) truth { return always - t(r) }
}

// counting tests how many of tests hold, over every way the undecided ones may fall.
func (c *condition) counting(tests []test, accepts func(int) bool) test {
	return func(r resource) truth {
		if !c.scope.spend(len(tests)) {
			return maybe
		}
		var tally [always + 1]int
		for _, t := range tests {
			tally[t(r)]++
		}
		result := accepts(tally[always])
		for extra := range tally[maybe] {
			if accepts(tally[always]+extra+1) != result {
				return maybe
			}
		}
		return truthOf(result)
	}
}

// compileCount unrolls a count over a list, the usual way to require several tags.
func (c *condition) compileCount(count value, operator string, operand value, depth int) test {
	list := c.scope.eval(count.get("value"))
	items := list.items()
	if !list.isList() {
		items = []value{{}} // Still see whether it is about tags.
	}
	enclosing := c.scope.current
	defer func() { c.scope.current = enclosing }()
	var tests []test
	for _, item := range items {
		if !c.scope.spend(4 + len(enclosing)) {
			return undecided
		}
		c.scope.current = map[string]value{}
		maps.Copy(c.scope.current, enclosing)
		c.scope.current[""] = item
		c.scope.current[strings.ToLower(count.get("name").String())] = item
		tests = append(tests, c.compile(count.get("where"), depth+1))
	}

	limit, err := strconv.ParseFloat(operand.String(), 64)
	if _, numeric := compareNumbers(0, operator, limit); !list.isList() || err != nil || !numeric {
		return undecided
	}
	return c.counting(tests, func(n int) bool {
		holds, _ := compareNumbers(float64(n), operator, limit)
		return holds
	})
}

func (c *condition) compileComparison(node value, operator string, operand value) test {
	written, isField := node.lookup("field")
	if !isField {
		written = node.get("value")
		subject, ok := c.scope.eval(written).text()
		if !ok {
			readsTags := containsFold(written.String(), "field(") && containsFold(written.String(), "'tags")
			c.unreadable = c.unreadable || readsTags
			return c.compileParentTag(written.String(), operator, operand)
		}
		result := compare(subject, operator, operand)
		return func(resource) truth { return result }
	}

	field := c.scope.eval(written)
	key, isTag := tagKey(field.String())
	switch {
	case isTag:
		return c.compileTag(key, operator, operand)
	case field.is("tags") && operator == "containskey" && operand.known():
		return c.compileTag(operand.String(), "exists", value{true})
	case field.is("tags") && operator == "containskey", !field.known() && mayNameTag(written):
		c.unreadable = true
	case field.is("type"):
		c.types = c.remember(c.types, named(operator, operand)...)
		c.typePattern = c.typePattern || compare(other, operator, operand) == maybe
		cost := len(operand.items()) / 16
		return func(r resource) truth {
			if !c.scope.spend(cost) {
				return maybe
			}
			return compare(r.azureType, operator, operand)
		}
	}
	return undecided
}

// compileParentTag decides the usual tests that a parent has a tag to inherit, and no other.
func (c *condition) compileParentTag(expression, operator string, operand value) test {
	ofGroup := containsFold(expression, "[resourcegroup().tags")
	asksPresence := operator == "exists" || (operator == "equals" && operand.known() && operand.is(""))
	if !asksPresence || (!ofGroup && !containsFold(expression, "[subscription().tags")) {
		return undecided
	}
	c.readsGroup = c.readsGroup || ofGroup
	return func(r resource) truth {
		if !r.parentTagged {
			return maybe
		}
		return compare(other, operator, operand)
	}
}

func (c *condition) compileTag(key, operator string, operand value) test {
	if key == "" { // An optional parameter that was left empty.
		return undecided
	}
	c.keys = c.remember(c.keys, key)
	values := named(operator, operand)
	pattern := patternOf(operator, operand)
	if pattern != nil {
		values = []string{matching + pattern.String()}
	} else if compare(other, operator, operand) == maybe {
		c.uncheckedValues[strings.ToLower(key)] = true
	}
	c.values[strings.ToLower(key)] = c.remember(c.valuesOf(key), values...)
	cost := len(operand.items()) / 16
	return func(r resource) truth {
		switch {
		case !c.scope.spend(cost), !strings.EqualFold(r.key, key):
			return maybe
		case r.hasTag && pattern != nil:
			return matches(pattern, r.tagValue)
		case r.hasTag:
			return compare(r.tagValue, operator, operand)
		case operator == "exists" && operand.known():
			return truthOf(operand.is("false"))
		case operator == "exists", slices.Contains(named(operator, operand), ""):
			return maybe // Azure does not document whether absent equals "".
		}
		return never
	}
}

// named returns the values that an operator tests for exactly.
func named(operator string, operand value) []string {
	items := operand.items()
	if operator == "equals" || (operator == "like" && !strings.Contains(operand.String(), "*")) {
		items = []value{operand}
	}
	var names []string
	for _, item := range items {
		if text, ok := item.text(); ok {
			names = append(names, text)
		}
	}
	return names
}

// compare applies a positive operator to a value that is present.
func compare(subject, operator string, operand value) truth {
	if !operand.known() {
		return maybe
	}
	switch operator {
	case "exists":
		return truthOf(operand.is("true"))
	case "equals":
		return truthOf(operand.is(subject))
	case "in":
		items := operand.items()
		if slices.ContainsFunc(items, func(item value) bool { return item.is(subject) }) {
			return always
		}
		if operand.isList() && ordered.All(items, value.known) {
			return never
		}
	case "contains":
		if subject != other {
			return truthOf(containsFold(subject, strings.ToLower(operand.String())))
		}
	case "like":
		prefix, suffix, wild := strings.Cut(strings.ToLower(operand.String()), "*")
		if !wild {
			return truthOf(operand.is(subject))
		}
		if subject != other || prefix+suffix == "" {
			rest, ok := strings.CutPrefix(strings.ToLower(subject), prefix)
			return truthOf(ok && strings.HasSuffix(rest, suffix))
		}
	}
	return maybe
}

// remember appends the items that list lacks in any letter case.
func (c *condition) remember(list []string, items ...string) []string {
	for _, item := range items {
		if c.scope.spend(len(list)/16) && !slices.ContainsFunc(list, func(have string) bool { return strings.EqualFold(have, item) }) {
			list = append(list, item)
		}
	}
	return list
}

// valuesOf returns the values of a key that the condition names.
func (c *condition) valuesOf(key string) []string { return c.values[strings.ToLower(key)] }
