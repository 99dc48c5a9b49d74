//go:build acceptance

package property

import (
	"fmt"
	"slices"
	"strings"
)

// hazards are code that is valid as it stands, and that a careless edit of tags would break or change.
// The fields are what all modules of a tree must agree on to stay valid.
type hazards struct {
	secretive bool // a tag map may be sensitive as a whole, so that not every one can be a for_each
	local     bool // the root's source is local.tags, not var.tags
	opaque    bool // the source has hiddenKey, which tagfix cannot see

	secretSource bool // what is put into the root's source becomes sensitive
}

const (
	hiddenKey = "Zone"
	// No tree has these keys before the fixer. Most conditions refuse oddKey, and some newKey.
	newKey, oddKey = "Shared", "costcentre"
	mostConstant   = 3 // keys in a <strings>
)

func generateWithHazards(seed uint64) *tree {
	t := newTree(seed, true)
	t.hazards = &hazards{secretive: t.chance(35), local: t.chance(40)}
	t.hazards.opaque = t.hazards.local && t.chance(30)
	return t.grow()
}

func allowedKeys() string { return `["` + strings.Join(append(tagKeys(), hiddenKey), `", "`) + `"]` }

// about puts a map in the place of MAP in a form.
func about(form, subject string) string { return strings.ReplaceAll(form, "MAP", subject) }

// condition returns one that holds for a map of the generator's keys. most bounds their number, unless it is 0.
func (t *tree) condition(subject string, most int) string {
	forms := []string{
		`alltrue([for k in keys(MAP) : k == title(k)])`,
		`alltrue([for k, v in MAP : can(regex("^[A-Z]", k))])`,
		`alltrue([for k in keys(MAP) : length(k) <= 6])`,
		`length(setsubtract(keys(MAP), ` + allowedKeys() + `)) == 0`,
		`!contains(keys(MAP), "` + t.one(newKey, oddKey) + `")`,
		`alltrue([for k in keys(MAP) : contains(` + opaque(allowedKeys()) + `, k)])`,
	}
	// Counts are judged on the keys that are known (docs/limits.md), so a hidden key may exceed one.
	if most > 0 && !t.hazards.opaque && t.chance(60) {
		forms = []string{fmt.Sprint("length(MAP) <= ", most), fmt.Sprint("length(keys(MAP)) < ", most+1)}
	}
	return about(t.one(forms...), subject)
}

func conditionBlock(kind, condition string) string {
	return fmt.Sprintf("  %s {\n    condition     = %s\n    error_message = \"Refused.\"\n  }\n", kind, condition)
}

func lifecycle(kind, condition string) string {
	return "  lifecycle {\n" + conditionBlock(kind, condition) + "  }\n"
}

// hazardousInputs replaces a module's tags input, and adds the inputs that go with it.
func (t *tree) hazardousInputs(inputs []input, root bool) []input {
	inputs = slices.DeleteFunc(inputs, isTagsInput)
	if !root && t.chance(25) {
		// It looks like tags, but only makes names.
		inputs = append(inputs, input{
			name: "settings", declaration: "type = map(string)", given: "<map>", refs: []string{"settings", "var.settings"},
		})
	}
	if t.chance(12) {
		return inputs
	}
	in, required := t.tagsInput(root)
	ref := "var." + in.name
	condition := ""
	switch {
	case required:
		condition = `contains(keys(MAP), "Owner")`
	case t.chance(15):
		inputs = append(inputs, input{
			name: "reserved", declaration: fmt.Sprintf("default = { %s = \"x\" }", t.one(newKey, oddKey)),
			constant: `{ Other = "x" }`, given: `{ ` + oddKey + ` = "x" }`, optional: true,
		})
		condition = `length(setintersection(keys(MAP), keys(var.reserved))) == 0`
	case t.chance(35):
		condition = t.condition("MAP", in.most)
	}
	if condition != "" {
		if in.refs[0] == "map?" {
			condition = "MAP == null ? true : " + condition
		}
		in.declaration += "\n" + conditionBlock("validation", about(condition, ref))
	}
	return append(inputs, in)
}

func isTagsInput(in input) bool { return strings.HasSuffix(in.name, "tags") }

// tagsInput returns a variable for tags, and whether all its values have the key Owner.
func (t *tree) tagsInput(root bool) (in input, hasOwner bool) {
	in = input{name: "tags", declaration: "type = map(string)", constant: "<strings>", given: "<map>"}
	if !root {
		in.name = t.one("tags", "tags", "common_tags")
	}
	sort := "map"
	fallback := "<strings>"
	in.optional = t.chance(75)
	kind := t.IntN(10)
	switch {
	case t.hazards.secretive && (root || kind < 3):
		in.declaration += "\n  sensitive = true"
		in.constant = `{ <name> = "` + secret + `" }`
		fallback = in.constant
		t.hazards.secretSource = root && !t.hazards.local
	case kind < 2:
		sort = "map?"
		fallback = "null"
		in.constant = t.one("<strings>", "null")
		in.given = "<map?>"
	case kind < 4:
		in.declaration += "\n  nullable = false"
		if in.optional { // only a default can stand in for null
			in.constant = t.one("<strings>", "null")
			in.given = "<map?>"
		}
	case kind < 6:
		// Passing the input drops this default, and the required key with it.
		in.constant = "{ Owner = <word> }"
		in.given = "merge(<map>, { Owner = <word> })"
		hasOwner = true
		fallback = in.constant
	case kind < 8:
		in.given = "<strings>"
		in.most = mostConstant
	}
	if in.optional {
		in.declaration += "\n  default = " + fallback
	}
	in.refs = []string{sort, "var." + in.name, sort, "var." + in.name}
	return in, hasOwner
}

// localSource writes the root's local.tags, whose single values may be sensitive or null.
func (t *tree) localSource(out *strings.Builder, s scope, m module) scope {
	if !t.hazards.local {
		return s
	}
	values := []string{"<word>", "<text?>", `sensitive("` + secret + `")`}
	if slices.ContainsFunc(m.inputs, func(in input) bool { return in.name == "token" }) {
		values = append(values, "var.token", "var.token")
	}
	keys := tagKeys()
	n := t.IntN(len(keys) - 1)
	value := s.expand(fmt.Sprintf("{ %s = <word>, %s = %s }", keys[n], keys[n+1], t.one(values...)), 0)
	if t.hazards.opaque {
		value = fmt.Sprintf("merge(%s, %s)", opaque(`{"`+hiddenKey+`":"a"}`), value)
	}
	fmt.Fprintf(out, "locals {\n  tags = %s\n}\n\n", value)
	return s.with("map", "local.tags", "map", "local.tags")
}

// name returns an argument that is not tags, and that is made from a map.
func (t *tree) name(subject string) string {
	form := t.one(
		`jsonencode(MAP)`, `lookup(MAP, <key>, "none")`, `lookup(MAP, "`+newKey+`", "none")`, `try(MAP["`+oddKey+`"], "none")`,
		`join("-", keys(MAP))`, `"q${length(MAP)}"`, `md5(jsonencode(MAP))`,
	)
	return "  name = " + about(t.expand(form, 0), subject) + "\n"
}

// hazardousArguments returns more of the body of an ordinary resource.
func (t *tree) hazardousArguments(s scope, tagged bool) string {
	maps := s.refs["map"]
	n := t.IntN(100)
	switch {
	case n < 8 && tagged:
		return lifecycle("postcondition", t.condition("self.tags", 0))
	case n >= 20 || len(maps) == 0:
		return ""
	case n < 14:
		return lifecycle("precondition", t.condition(t.one(maps...), 0))
	}
	return t.name(t.one(maps...))
}

// hazardousBlocks writes resources that share a constant local, which invites a hoist, and what else reads the module's maps.
func (t *tree) hazardousBlocks(out *strings.Builder, s scope, m module) {
	root := m.name == ""
	resource := func(repeat, body string) string {
		name := t.newResource()
		t.noteRepeat(name, repeat, root)
		fmt.Fprintf(out, "resource %q %q {\n%s%s}\n\n", resourceType, name, repeat, body)
		return resourceType + "." + name
	}
	output := func(name, value, rest string) {
		fmt.Fprintf(out, "output %q {\n  value = %s\n%s}\n\n", name, value, rest)
	}

	fmt.Fprintf(out, "locals {\n  own = %s\n}\n\n", s.expand("{ App = <word>, Tier = <word> }", 0))
	const ownKeys = 2
	postcondition := ""
	if t.chance(20) {
		postcondition = lifecycle("postcondition", t.condition("self.tags", ownKeys))
	}
	first := resource("", "  tags = local.own\n")
	resource("", "  tags = local.own\n"+postcondition)
	if t.chance(15) {
		resource("", "  tags = { App = \"x\", \"aws:createdBy\" = \"x\" }\n") // the one key that the fixer removes
	}
	for _, settings := range s.refs["settings"] {
		resource("", t.name(settings))
	}

	subject, most := t.otherUse(s, m, ownKeys)
	switch t.IntN(10) {
	case 0:
		resource(about("  for_each = MAP\n", subject), "  name = each.key\n")
	case 1:
		resource(about("  for_each = toset(keys(MAP))\n", subject), "")
	case 2:
		resource(about(t.one("  count = length(MAP)\n", "  count = contains(keys(MAP), \""+newKey+"\") ? 0 : 1\n"), subject), "")
	case 3:
		resource("", t.name(t.one(subject, first+".tags")))
	case 4:
		resource("", lifecycle("precondition", t.condition(subject, most)))
	}

	// Nothing sensitive is in these yet, so a root module may show them.
	public := t.one(append([]string{"local.own", first + ".tags"}, s.refs["public"]...)...)
	if !root || t.chance(70) {
		output("public", public, "")
	}
	if root && t.chance(30) {
		output("private", s.expr("map", 1), "  sensitive = true\n"+conditionBlock("precondition", t.condition(subject, most)))
	}
}

// otherUse picks a map that is neither null nor sensitive, with a bound on its keys as condition takes it.
func (t *tree) otherUse(s scope, m module, ownKeys int) (subject string, most int) {
	constant := slices.IndexFunc(m.inputs, func(in input) bool { return in.most > 0 })
	maps := s.refs["map"]
	switch {
	case constant >= 0 && t.chance(60):
		return "var." + m.inputs[constant].name, m.inputs[constant].most
	case len(maps) > 0 && !t.hazards.secretive && t.chance(50):
		return t.one(maps...), 0
	}
	return "local.own", ownKeys
}
