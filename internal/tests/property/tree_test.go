//go:build acceptance

package property

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
)

const resourceType = "aws_sqs_queue"

// A tree is a root module with the modules that it calls, and how it is run.
type tree struct {
	scope
	files     map[string]string
	environ   []string
	varFiles  []string
	resources []string
	west      map[string]bool // the resources and calls that use the provider aws.west
	calls     int
	repeats   map[string]repeat // by the name of a resource or call
	hazards   *hazards          // nil for a tree without them
}

// A repeat is a block's count or for_each argument, which may be empty.
type repeat struct {
	text   string
	inRoot bool
}

// An input is a variable, with the forms of the values that it takes.
type input struct {
	name, declaration string
	constant, given   string
	optional          bool
	refs              []string
	most              int // the most keys that a map is ever given, if it is given only constants
}

type module struct {
	name   string
	inputs []input
}

func generate(seed uint64, plain bool) *tree {
	return newTree(seed, plain).grow()
}

func newTree(seed uint64, plain bool) *tree {
	return &tree{
		scope: scope{Rand: rand.New(rand.NewPCG(seed, 0)), plain: plain},
		files: map[string]string{}, west: map[string]bool{}, repeats: map[string]repeat{},
	}
}

func (t *tree) grow() *tree {
	var modules []module
	for i := range t.IntN(4) {
		modules = append(modules, t.module(fmt.Sprint("m", i), modules))
	}
	t.setVariables(t.module("", modules).inputs)
	return t
}

func (t *tree) depth() int {
	if t.plain {
		return t.IntN(3)
	}
	return 1 + t.IntN(3)
}

func (t *tree) inputs(root bool) []input {
	const object = "type = object({ name = optional(string, <word>), note = optional(string), tags = optional(map(string), <strings>), more = optional(map(string)) })"
	tags := "tags"
	if !root {
		tags = t.one("tags", "tags", "common_tags")
	}
	all := []input{
		{name: tags, declaration: "type = map(string)", constant: "<strings>", given: "<map>", refs: []string{"map", "var." + tags, "map", "var." + tags}},
		{name: "stage", declaration: t.one("type = string", ""), constant: "<word>", given: "<text>", refs: []string{"text", "var.stage"}},
		{name: "on", declaration: "type = bool", constant: t.one("true", "false"), given: "<bool>", refs: []string{"bool", "var.on"}},
		{name: "extra", declaration: t.one("type = map(string)", "type = any", "type = map(any)"), constant: t.one("<strings>", "null", `{ Cost = 1, App = "x" }`), given: t.one("<strings>", "null", "(<bool> ? <strings> : null)"), refs: []string{"map?", "var.extra"}},
		{name: "sure", declaration: "type = map(string)\n  nullable = false\n  default = <strings>", constant: t.one("<strings>", "null"), given: "<map?>", optional: true, refs: []string{"map", "var.sure"}},
		{name: "names", declaration: "type = set(string)", constant: "[<key>, <key>]", given: "<list>", refs: []string{"list", "tolist(var.names)"}},
		{name: "token", declaration: "type = string\n  sensitive = true", constant: `"` + secret + `"`, given: `"` + secret + `"`, refs: []string{"text", "var.token"}},
		{
			name: "config", declaration: object,
			constant: t.one("{}", "{ name = <word>, more = <strings> }", "{ tags = null, note = <word> }"),
			given:    t.one("{ name = <text?>, tags = <map?> }", "{ more = <map?>, note = <text?> }", "(<bool> ? { name = <text> } : {})"),
			refs:     []string{"text", "var.config.name", "text?", "var.config.note", "map", "var.config.tags", "map?", "var.config.more"},
		},
	}
	var chosen []input
	for i, in := range all {
		if !t.chance(60) || t.plain && i > 0 && t.chance(50) {
			continue
		}
		if !in.optional && t.chance(70) {
			in.declaration += "\n  default = " + in.constant
			in.optional = true
		}
		chosen = append(chosen, in)
	}
	return chosen
}

// module writes a module that may call the given ones. The root has no name.
func (t *tree) module(name string, callable []module) module {
	m := module{name, t.inputs(name == "")}
	dir := ""
	if name != "" {
		dir = "modules/" + name
	}
	if t.hazards != nil {
		m.inputs = t.hazardousInputs(m.inputs, name == "")
	}
	s := t.scope
	var variables, main strings.Builder
	for _, in := range m.inputs {
		fmt.Fprintf(&variables, "variable %q {\n  %s\n}\n\n", in.name, s.expand(in.declaration, 0))
		s = s.with(in.refs...)
	}
	main.WriteString("locals {\n")
	for i := range 1 + t.IntN(4) {
		sort := t.one("map", "map", "map", "map?", "text", "bool")
		value := s.expr(sort, t.depth())
		fmt.Fprintf(&main, "  l%d = %s\n", i, value)
		if sort == "map" && !strings.Contains(value, "var.") && !strings.Contains(value, "local.") {
			s = s.with("fixed", fmt.Sprint("local.l", i))
		}
		s = s.with(sort, fmt.Sprint("local.l", i), sort, fmt.Sprint("local.l", i))
	}
	main.WriteString("}\n\n")
	if name == "" && t.hazards != nil {
		s = t.localSource(&main, s, m)
	}
	if name == "" {
		main.WriteString(provider(s, "") + provider(s, "  alias = \"west\"\n"))
	}
	for _, child := range callable {
		for n := t.IntN(3); n > 0 && (name == "" || t.chance(50)); n-- {
			s = t.call(&main, s, child, name == "")
		}
	}
	resources := 2 + t.IntN(3)
	if !t.plain {
		resources *= 3
	}
	for range resources {
		s = t.resource(&main, s, name == "")
	}
	if t.hazards != nil {
		t.hazardousBlocks(&main, s, m)
	}
	if name != "" {
		fmt.Fprintf(&main, "output \"tags\" {\n  value = %s\n}\n\noutput \"text\" {\n  value = %s\n}\n", s.expr("map", 1), s.expr("text", 1))
	}
	t.files[path.Join(dir, "variables.tf")] = variables.String()
	t.files[path.Join(dir, "main.tf")] = main.String()
	t.files[path.Join(dir, "tags.json")] = t.json()
	t.files[path.Join(dir, "tags.yaml")] = fmt.Sprintf("base: &base %s\ntags:\n  <<: *base\n  Note: %s\n", t.json(), t.one("yes", "010", "~", "text"))
	return m
}

func provider(s scope, alias string) string {
	defaults := ""
	if s.chance(35) {
		defaults = "  default_tags {\n    tags = " + s.expr("map", 1) + "\n  }\n"
	}
	return "provider \"aws\" {\n" + alias + "  region = \"eu-west-1\"\n" + defaults + "}\n\n"
}

// repetition returns a count or for_each argument, or none, and the scope inside the block.
func repetition(s scope) (string, scope) {
	switch s.IntN(12) {
	case 0:
		return s.expand("  count = <bool> ? 1 : 0\n", 0), s
	case 1:
		return "  count = 2\n", s.with("text", `"i${count.index}"`)
	case 2:
		return s.expand("  for_each = { a = <map>, b = <map> }\n", 1), s.with("text", "each.key", "map", "each.value", "map", "each.value")
	case 3:
		return s.expand(s.one("  for_each = toset([<key>, <key>])\n", "  for_each = <opaque-bool> ? [<key>] : toset([<key>])\n", "  for_each = true ? [<key>] : toset([])\n"), 0), s.with("text", "each.key", "text", "each.value")
	}
	return "", s
}

func (t *tree) call(out *strings.Builder, s scope, child module, root bool) scope {
	t.calls++
	name := fmt.Sprint("c", t.calls)
	source := "../"
	if root {
		source = "./modules/"
	}
	repeat, inner := repetition(s)
	t.noteRepeat(name, repeat, root)
	fmt.Fprintf(out, "module %q {\n  source = %q\n%s", name, source+child.name, repeat)
	t.west[name] = root && t.chance(25)
	if t.west[name] {
		out.WriteString("  providers = { aws = aws.west }\n")
	}
	for _, in := range child.inputs {
		if !in.optional || t.chance(60) {
			fmt.Fprintf(out, "  %s = %s\n", in.name, inner.expand(in.given, t.depth()-1))
		}
	}
	out.WriteString("}\n\n")
	if t.hazards != nil && repeat == "" {
		s = s.with("public", "module."+name+".public")
	}
	switch {
	case t.plain && t.chance(70):
		return s
	case repeat == "":
		return s.with("map", "module."+name+".tags", "text", "module."+name+".text")
	case strings.Contains(repeat, "count"):
		return s.with("map", "try(module."+name+"[0].tags, {})")
	}
	return s.with("map", "try(module."+name+`["a"].tags, {})`)
}

func (t *tree) noteRepeat(name, text string, root bool) { t.repeats[name] = repeat{text, root} }

func (t *tree) newResource() string {
	name := fmt.Sprint("r", len(t.resources))
	t.resources = append(t.resources, name)
	return name
}

func (t *tree) resource(out *strings.Builder, s scope, root bool) scope {
	name := t.newResource()
	repeat, inner := repetition(s)
	t.noteRepeat(name, repeat, root)
	fmt.Fprintf(out, "resource %q %q {\n%s", resourceType, name, repeat)
	t.west[name] = root && t.chance(25)
	if t.west[name] {
		out.WriteString("  provider = aws.west\n")
	}
	tagged := t.chance(90)
	if tagged {
		fmt.Fprintf(out, "  tags = %s\n", inner.expr(t.one("map", "map", "map", "map", "map?"), t.depth()))
	}
	if t.hazards != nil {
		out.WriteString(t.hazardousArguments(inner, tagged))
	}
	out.WriteString("}\n\n")
	if tagged && repeat == "" && t.chance(10) {
		return s.with("map", resourceType+"."+name+".tags")
	}
	return s
}

// setVariables gives the root's variables values in every way that Terraform has, often in several at once.
func (t *tree) setVariables(inputs []input) {
	for _, in := range inputs {
		for i, file := range []string{"", "terraform.tfvars", "a.auto.tfvars", "b.auto.tfvars", "one.tfvars", "two.tfvars"} {
			if !t.chance(15) && (in.optional || i != 1) {
				continue
			}
			value := t.expand(in.constant, 0)
			switch {
			case file != "":
				t.files[file] += in.name + " = " + value + "\n"
			case !t.plain: // no edit can reach the environment
				t.environ = append(t.environ, "TF_VAR_"+in.name+"="+strings.Trim(value, `"`))
			}
		}
	}
	for _, file := range []string{"two.tfvars", "one.tfvars"} {
		if t.files[file] != "" {
			t.varFiles = append(t.varFiles, file)
		}
	}
}
