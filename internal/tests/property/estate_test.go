//go:build acceptance

package property

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// The root modules of an estate. The second reads the outputs of the first from its state.
const netRoot, appRoot = "net", "app"

// far is in the name of all whose value comes from beyond its root module's code: from a state, or from -var.
// Whatever reads such a name gets one too, so an address shows whether tagfix can know its tags.
const far = "far"

// oldKey is the one key of local.old, and newKey that of local.fresh. No other map is written with either.
const oldKey = "Old"

// An estate is two root modules that keep tags in every kind of place, and read them in every way.
type estate struct {
	*tree
	outside map[string]string // by root module: what its runs are given by -var, as arguments
	names   int
	blocks  []string // the addresses of the resources and calls of its root modules
}

// A draft is one module of an estate, while it is written.
type draft struct {
	scope
	estate *estate
	dir    string
	main   strings.Builder
}

func generateEstate(seed uint64) *estate {
	e := &estate{tree: newTree(seed, true), outside: map[string]string{}}
	net := e.root(netRoot)
	net.fill()
	net.add(`output "tags" { value = <held> }`)
	net.add(`output "all" { value = { tags = <held>, env = lookup(<held>, <key>, "none") } }`)
	net.add(`output "queue" { value = <queue> }`)
	net.save()

	app := e.root(appRoot)
	app.add("data \"terraform_remote_state\" %q {\n  backend = \"local\"\n  config = { path = \"../net/terraform.tfstate\" }\n}", far)
	outputs := "data.terraform_remote_state." + far + ".outputs"
	app.hold(outputs + app.one(".tags", `["tags"]`, ".all.tags", ".queue.tags"))
	if app.chance(25) {
		app.resource("aws_sqs_queue", app.one("name = TEXT", "tags = { Env = TEXT }"), "TEXT", outputs+".all.env")
	}
	app.fill()
	app.save()
	return e
}

// root starts a root module, with the shared tags and a resource that has them.
func (e *estate) root(dir string) *draft {
	d := &draft{scope: e.scope, estate: e, dir: dir}
	d.add("variable \"stage\" {\n  type = string\n  default = <word>\n}")
	d.scope = d.with("value", "var.stage")
	d.add(d.one(
		"variable \"zone\" {\n  default = \"z\"\n}",
		"variable \"zone\" {\n  type = object({ name = optional(string, \"z\") })\n  default = {}\n}",
		"variable \"zone\" {\n  default = [\"z\"]\n}",
	))
	d.add("locals {\n  tags = <pairs>\n}")
	d.hold("local.tags")
	d.add("locals {\n  old = { %s = \"old\" }\n  fresh = { %s = \"new\" }\n}", oldKey, newKey)
	d.hold("local.old")
	defaults := ""
	if d.chance(40) {
		defaults = "  default_tags {\n    tags = " + d.one("local.tags", "local.tags", "<pairs>") + "\n  }\n"
		d.resource("aws_sqs_queue", `name = "defaults"`) // it shows them whole
	}
	d.add("provider \"aws\" {\n  region = \"eu-west-1\"\n" + defaults + "}")
	d.queue("local.tags")
	return d
}

// fill writes a few maps, places for them, and other readers of them.
func (d *draft) fill() {
	for range 1 + d.IntN(2) {
		d.source()
	}
	for range 2 + d.IntN(2) {
		d.place()
	}
	if d.chance(35) {
		d.call()
	}
	if d.chance(50) {
		d.reader()
	}
}

// call writes a module that is given tags and a whole resource, and a call of it.
func (d *draft) call() {
	arguments := d.text("  tags = <tags>\n  parent = <queue>\n")
	name := d.name(arguments)
	child := &draft{scope: d.estate.scope, estate: d.estate, dir: path.Join("modules", name)}
	child.add("variable \"tags\" {\n  type = map(string)\n  default = {}\n}")
	parentType := d.one("any", "any", "object({ tags = map(string) })", "object({ tags = optional(map(string), {}) })")
	child.add("variable \"parent\" {\n  type = %s\n}", parentType)
	child.hold("var.tags")
	child.hold("var.parent.tags")
	child.scope = child.with("queue", "var.parent")
	child.resource("aws_sqs_queue", "tags = var.tags")
	child.place()
	if d.chance(30) {
		child.reader()
	}
	child.save()
	d.add("module %q {\n  source = \"../%s\"\n%s}", name, child.dir, arguments)
	d.estate.blocks = append(d.estate.blocks, "module."+name)
}

// name returns a new name for something that is made of a text.
func (d *draft) name(madeOf string) string {
	d.estate.names++
	if strings.Contains(madeOf+d.dir, far) {
		return fmt.Sprint(far, d.estate.names)
	}
	return fmt.Sprint("r", d.estate.names)
}

// hold offers a map to what is written later. It is not null, and neither is any of its values.
func (d *draft) hold(reference string) { d.scope = d.with("held", reference) }

// text fills the holes of a form. Besides the sorts of the grammar there are:
//
//	<held>   a map that has a name
//	<queue>  a whole resource
//	<value>  the value of a tag
//	<pairs>  an object of one to three tags
//	<tags>   any of the ways to make tags of those
func (d *draft) text(form string) string {
	return hole.ReplaceAllStringFunc(form, func(h string) string {
		switch sort := h[1 : len(h)-1]; sort {
		case "held", "queue":
			return d.one(d.refs[sort]...)
		case "value":
			return d.value()
		case "pairs":
			return d.object("<value>")
		case "tags":
			return d.text(d.one(
				"<held>", "<held>", "<held>", "<pairs>", "{ <name> = <word> }", "merge(<held>, <pairs>)", "merge(<pairs>, <held>)",
				"merge(<held>, <held>)", "{ for k, v in <held> : k => v if k != <key> }",
			))
		default:
			return d.expr(sort, 0)
		}
	})
}

func (d *draft) value() string {
	values := d.refs["value"]
	if len(values) == 0 || d.chance(80) {
		return d.text("<word>")
	}
	return about(d.one("MAP", "MAP", `"${MAP}-x"`), d.one(values...))
}

// keys returns one to three keys, from so few that maps often share one.
func (d *draft) keys() []string {
	keys := estateKeys()
	d.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys[:1+d.IntN(3)]
}

func estateKeys() []string { return slices.Clip(tagKeys()[:4]) }

// object returns one whose values are of a form.
func (d *draft) object(form string) string {
	var items []string
	for _, key := range d.keys() {
		items = append(items, key+" = "+d.text(form))
	}
	return "{ " + strings.Join(items, ", ") + " }"
}

func (d *draft) add(form string, args ...any) {
	if len(args) > 0 {
		form = fmt.Sprintf(form, args...)
	}
	d.main.WriteString(d.text(form) + "\n\n")
}

// resource writes one, and returns its address. pairs are words in the body, each with what replaces it.
func (d *draft) resource(kind, body string, pairs ...string) string {
	body = d.text(strings.NewReplacer(pairs...).Replace(body))
	name := d.name(body)
	d.add("resource %q %q {\n  %s\n}", kind, name, strings.ReplaceAll(body, "\n", "\n  "))
	if isRoot := d.dir == netRoot || d.dir == appRoot; isRoot {
		d.estate.blocks = append(d.estate.blocks, kind+"."+name)
	}
	return kind + "." + name
}

// file writes a file beside the module, and returns an expression for its path.
func (d *draft) file(name, content string) string {
	d.estate.files[path.Join(d.dir, name)] += d.text(content)
	return `"${path.module}/` + name + `"`
}

func (d *draft) save() { d.estate.files[path.Join(d.dir, "main.tf")] = d.main.String() }
