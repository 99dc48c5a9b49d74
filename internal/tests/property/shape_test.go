//go:build acceptance

package property

import (
	"fmt"
	"strings"
)

// source writes a map of a root module that tags can be taken from.
func (d *draft) source() {
	kinds := []func(){d.plainSource, d.typedSource, d.typedSource, d.fileSource, d.outsideSource}
	kinds[d.IntN(len(kinds))]()
}

func (d *draft) local(form string) {
	value := d.text(form)
	name := d.name(value)
	d.add("locals {\n  %s = %s\n}", name, value)
	d.hold("local." + name)
}

// variable declares one, gives it a value by its default or a variable file, and returns a reference to it.
func (d *draft) variable(kind, value string) string {
	name := d.name("")
	if d.chance(40) {
		d.add("variable %q {\n  type = %s\n}", name, kind)
		d.file("terraform.tfvars", name+" = "+value+"\n")
	} else {
		d.add("variable %q {\n  type = %s\n  default = %s\n}", name, kind, value)
	}
	return "var." + name
}

func (d *draft) plainSource() {
	switch d.IntN(4) {
	case 0:
		d.hold(d.variable("map(string)", d.object("<word>")))
	case 1:
		d.local(`{ <name> = <word>, "Env/${var.stage}" = "owned" }`)
	default:
		d.local("<tags>")
	}
}

// typedSource writes a variable whose type names keys, or gives them values.
func (d *draft) typedSource() {
	var attributes, given []string
	for _, key := range d.keys() {
		kind := d.one("string", "optional(string, <word>)", "optional(string, <word>)", "optional(string)")
		attributes = append(attributes, key+" = "+kind)
		if kind == "string" || d.chance(35) {
			given = append(given, key+" = <word>")
		}
	}
	kind := "object({ " + strings.Join(attributes, ", ") + " })"
	value := "{ " + strings.Join(given, ", ") + " }"
	withDefault := "object({ tags = optional(map(string), " + d.object("<word>") + ") })"
	either := d.one("{}", "{ tags = "+d.object("<word>")+" }")

	var reference string
	switch d.IntN(5) {
	case 0:
		d.hold(d.variable(withDefault, either) + ".tags")
		return
	case 1:
		teams := d.variable("map("+withDefault+")", "{ a = {}, b = "+either+" }")
		d.resource("aws_sqs_queue", "for_each = "+teams+"\ntags = "+d.one("each.value.tags", "merge(<held>, each.value.tags)"))
		return
	case 2:
		reference = d.variable("object({ tags = optional("+kind+", "+value+") })", "{}") + ".tags"
	default:
		reference = d.variable(kind, value)
	}
	if strings.Contains(kind, "optional(string)") {
		d.resource("aws_sqs_queue", "tags = "+reference)
		d.local("{ for k, v in " + reference + " : k => v if v != null }")
	} else {
		d.hold(reference)
	}
}

// fileSource writes a map that is read from data files or a template.
func (d *draft) fileSource() {
	name := d.name("")
	yaml := func() string {
		return strings.ReplaceAll(d.object("<word>"), " =", ":") + "\n"
	}
	switch d.IntN(5) {
	case 0:
		d.local("yamldecode(file(" + d.file(name+".yaml", yaml()) + "))")
	case 1:
		d.local("merge(<pairs>, jsondecode(file(" + d.file(name+".json", d.json()) + ")))")
	case 2:
		d.local("yamldecode(templatefile(" + d.file(name+".tftpl", "<name>: \"${stage}\"\n") + ", { stage = <value> }))")
	case 3:
		d.local("jsondecode(templatefile(" + d.file(name+".tftpl", "${jsonencode(tags)}") + ", { tags = <tags> }))")
	default:
		d.file(name+"/a.yaml", "tags: "+yaml())
		d.file(name+"/b.yaml", "tags: "+yaml())
		files := fmt.Sprintf(`{ for f in fileset(path.module, "%s/*.yaml") : trimsuffix(basename(f), ".yaml") => READ }`, name)
		tags := d.one("each.value.tags", "merge(each.value.tags, <held>)", "merge(<held>, each.value.tags)")
		d.resource("aws_sqs_queue", "for_each = "+strings.Replace(files, "READ", `yamldecode(file("${path.module}/${f}"))`, 1)+"\ntags = "+tags)
	}
}

// outsideSource writes a variable whose keys are in its type, and whose values only a run gives.
func (d *draft) outsideSource() {
	name := d.name(far)
	key := d.one(estateKeys()...)
	d.add("variable %q {\n  type = object({ %s = %s })\n}", name, key, d.one("string", `optional(string, "beta")`))
	d.estate.outside[d.dir] += d.text(fmt.Sprintf("%s = { %s = <word> }\n", name, key))
	d.hold("var." + name)
}

// queue writes a resource whose tags others may read, alone or with all the rest of it.
func (d *draft) queue(tags string) {
	address := d.resource("aws_sqs_queue", "tags = "+tags)
	d.scope = d.with("queue", address)
	if d.chance(50) {
		d.hold(address + ".tags")
	}
}

// place writes a resource with one of the kinds of place for tags.
func (d *draft) place() {
	own := d.one("tags = <tags>\n", "tags = <tags>\n", "")
	switch d.IntN(8) {
	case 0, 1:
		d.queue("<tags>")
	case 2:
		d.resource("aws_instance", own+d.one("volume_tags = <tags>", "root_block_device {\n  volume_size = 8\n  tags = <tags>\n}"))
	case 3:
		d.resource("aws_launch_template", own+d.tagSpecifications())
	case 4, 5:
		d.resource("aws_autoscaling_group", d.tagBlocks())
	case 6:
		d.resource("aws_ec2_tag", "resource_id = \"vpc-1\"\n"+d.one(
			"key = <key>\nvalue = <value>",
			"for_each = <tags>\nkey = each.key\nvalue = each.value",
			"for_each = <held>\nkey = each.key\nvalue = each.value",
		))
	default:
		d.resource("aws_sqs_queue", d.one(`name = "bare"`, "count = 2\ntags = <tags>", `tags = { <name> = lookup(<held>, <key>, "none") }`))
	}
}

func (d *draft) tagSpecifications() string {
	const (
		static  = "tag_specifications {\n  resource_type = %q\n  tags = <tags>\n}"
		dynamic = "dynamic \"tag_specifications\" {\n  for_each = %s\n  content {\n    resource_type = %s\n    tags = %s\n  }\n}"
	)
	held := d.text("<held>")
	return d.one(
		fmt.Sprintf(static, "instance"),
		fmt.Sprintf(static, "instance")+"\n"+fmt.Sprintf(static, "volume"),
		fmt.Sprintf(dynamic, `["instance", "volume"]`, "tag_specifications.value", "<tags>"),
		fmt.Sprintf(dynamic, "{ instance = <tags>, volume = <tags> }", "tag_specifications.key", "tag_specifications.value"),
		fmt.Sprintf(dynamic, "length("+held+") > 0 ? [1] : []", `"instance"`, held),
	)
}

func (d *draft) tagBlocks() string {
	const (
		static  = "tag {\n  key = %s\n  value = <value>\n  propagate_at_launch = %s\n}"
		dynamic = "dynamic \"tag\" {\n  for_each = %s\n  content {\n    key = %s\n    value = %s\n    propagate_at_launch = %s\n  }\n}"
	)
	propagates := d.one("true", "false", "contains([<key>, <key>], tag.key)", "tag.key != <key>", `tag.value == "alpha"`)
	ofMap := fmt.Sprintf(dynamic, "<tags>", "tag.key", "tag.value", propagates)
	list := d.one("[{ key = <key>, value = <value>, on = false }]", "[for k, v in <held> : { key = k, value = v, on = k == <key> }]")
	return d.one(
		ofMap, ofMap,
		ofMap+"\n"+fmt.Sprintf(static, `"Name"`, "true"),
		fmt.Sprintf(static, "<key>", d.one("true", "false", "contains(keys(<held>), <key>)")),
		fmt.Sprintf(dynamic, list, "tag.value.key", "tag.value.value", "tag.value.on"),
	)
}

// reader writes an argument that is not tags, and is made from some.
func (d *draft) reader() {
	template := func(content, variables string) string {
		return "templatefile(" + d.file(d.name("")+".tftpl", content) + ", " + variables + ")"
	}
	readers := []func() string{
		func() string {
			return d.one(`lookup(<held>, <key>, "none")`, `try(<held>.<name>, "none")`, `"q-${<value>}"`)
		},
		func() string { return d.one(`"%{ for k, v in <held> }${k}=${v};%{ endfor }"`, `"q${length(<held>)}"`) },
		func() string { return template(`%{ for k, v in tags }${k}=${v};%{ endfor }`, "{ tags = <held> }") },
		func() string { return template(`${lookup(tags, <key>, "none")}`, "{ tags = <held> }") },
		func() string {
			return template(`${try(<name>, "none")}`, "merge({ Owner = 1, Env = 1, Team = 1, App = 1, Cost = 1, Tier = 1 }, <held>)")
		},
		func() string {
			return template(d.one(`${try(q.tags.<name>, "none")}`, `${jsonencode(q)}`, `${length(q["tags"])}`), "{ q = <queue> }")
		},
		func() string {
			return d.one(`md5(jsonencode(<queue>))`, `format("%v", <queue>)`, `yamlencode([<queue>])`)
		},
		func() string {
			return d.one(`join(",", [for q in [<queue>] : lookup(q.tags, <key>, "none")])`, `<queue>.tags == null ? "bare" : "tagged"`)
		},
	}
	d.resource("aws_sqs_queue", "name = "+readers[d.IntN(len(readers))]())
}
