//go:build acceptance && unix

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
)

// An estate is a random tree of Terragrunt units and stacks. Its modules need no provider, but for the files named cloud.tf,
// which only tagfix is shown.
type estate struct {
	*rand.Rand
	files  map[string]string
	serial int
}

func newEstate(seed uint64) *estate {
	e := &estate{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{}}
	e.files["root.hcl"] = fmt.Sprintf("locals {\n  stage = \"prd\"\n  where = basename(get_terragrunt_dir())\n  tags = %s\n}\n%s\n%s\n%s\n",
		e.tags(), e.one("", "inputs = { tags = local.tags }", "inputs = local", `inputs = { tags = merge(local.tags, { env = local.stage }) }`),
		e.maybe(e.generator("root")), e.maybe("terraform {\n"+e.arguments(".")+"}"))
	e.files["common.hcl"] = "locals {\n  tags = " + e.tags() + "\n}\n" + e.generator("common")
	e.files["settings.yaml"] = "modules: modules\ntags:\n  Owner: yaml\n  env: prd\n"
	e.files["shared.tfvars"] = "tags = " + e.tags() + "\n"
	e.files["shared.tftpl"] = "locals {\n  generated = merge(${jsonencode(tags)}, { Name = \"${name}\" })\n}\n"
	e.files["plain.txt"] = "locals {\n  generated = " + e.tags() + "\n}\n"
	for _, name := range []string{"a", "b"} {
		e.module("modules/" + name)
	}
	e.unit("live/first", "local.tags")
	e.unit("live/second", e.one("local.tags", "dependency.first.outputs.tags"))
	e.unit("live/third", "local.tags")
	if e.IntN(3) > 0 {
		e.stacks()
	}
	return e
}

func (e *estate) one(choices ...string) string { return choices[e.IntN(len(choices))] }

func (e *estate) maybe(text string) string { return e.one("", text) }

// tags returns a literal whose value for Owner is like no other, so that it shows which one arrives.
func (e *estate) tags() string {
	e.serial++
	return fmt.Sprintf(`{ Owner = "o%d"%s%s }`, e.serial, e.one("", `, env = "prd"`, `, env = "dev"`), e.maybe(`, Old = "1"`))
}

const fromRoot = `${get_repo_root()}/`

func (e *estate) module(dir string) {
	e.files[dir+"/main.tf"] = fmt.Sprintf(`variable "tags" {
  type    = %s
  default = %s
}
variable "stage" {
  default = "none"
}
locals {
  own  = var.tags == null ? {} : var.tags
  name = "${var.stage}-%s"
}
resource "terraform_data" "name" {
  input = local.name
}
output "name" { value = local.name }
output "tags" { value = merge(local.generated, var.tags) }
output "variables" { value = { tags = var.tags, stage = var.stage } }
`, e.one("map(string)", "any"), e.one("{}", e.tags()), e.one("x", "x", `${lookup(local.own, "env", "none")}`))
	e.files[dir+"/generated.tf"] = "locals {\n  generated = " + e.one("{}", e.tags()) + "\n}\n"
	e.files[dir+"/cloud.tf"] = "resource \"aws_sqs_queue\" \"q\" {\n  tags = merge(local.generated, var.tags)\n}\n"
	e.variableFiles(dir)
}

func (e *estate) variableFiles(dir string) {
	for _, name := range []string{"terraform.tfvars", "a.auto.tfvars", "z.auto.tfvars"} {
		if e.IntN(12) == 0 {
			e.files[path.Join(dir, name)] = "tags = " + e.tags() + "\n"
		}
	}
}

func (e *estate) generator(label string) string {
	heredoc := func(tags string) string { return "<<EOF\nlocals {\n  generated = " + tags + "\n}\nEOF" }
	contents := e.one(
		heredoc(e.tags()),
		heredoc("${jsonencode(local.tags)}"),
		heredoc("{\n%{ for k, v in local.tags ~}\n    ${k} = \"${v}\"\n%{ endfor ~}\n  }"),
		heredoc("{\n    ${join(\"\\n\", [for k, v in local.tags : \"${k} = \\\"${v}\\\"\"])}\n    Name = \"x\"\n  }"),
		`file("`+fromRoot+`plain.txt")`,
		`templatefile("`+fromRoot+`shared.tftpl", { tags = local.tags, name = get_env("TAGFIX_UNSET", "n") })`,
		`format("locals {\n generated = %s\n}", jsonencode(local.tags))`)
	settings := fmt.Sprintf("path = \"generated.tf\"\nif_exists = %q\n%s\ncontents = %s\n", e.one("overwrite", "overwrite", "overwrite", "skip"),
		e.one("", "", "disable = true", `disable = startswith(basename(get_terragrunt_dir()), "s")`, `disable = get_env("TAGFIX_UNSET", "") == ""`),
		contents)
	if label == "unit" && e.IntN(2) == 0 {
		return "generate = {\nlocals = {\n" + settings + "}\n}\n"
	}
	return "generate \"locals\" {\n" + settings + "}\n"
}

func (e *estate) arguments(dir string) string {
	e.files[path.Join(dir, "own.json")] = `{"tags": {"Owner": "json", "env": "prd"}}`
	own := `"` + fromRoot + path.Join(dir, "own.json") + `"`
	shared := `"` + fromRoot + `shared.tfvars"`
	return fmt.Sprintf("extra_arguments %q {\ncommands = %s\n%s\n%s\n%s\n}\n", e.one("vars", "more"),
		e.one(`["plan", "apply"]`, "get_terraform_commands_that_need_vars()", `["destroy"]`, `["apply"]`),
		e.one("", "", `arguments = ["-var-file=`+fromRoot+`shared.tfvars"]`, `arguments = ["-lock=false"]`),
		e.one("", "optional_var_files = ["+own+`, "missing.tfvars"]`, `optional_var_files = ["${get_terragrunt_dir()}/terraform.tfvars"]`),
		e.one("", "", "required_var_files = ["+shared+", "+own+"]", "required_var_files = ["+shared+"]"))
}

// unit writes a terragrunt.hcl, whose inputs may take their tags from an expression.
func (e *estate) unit(dir, tags string) {
	name := e.one("a", "b")
	source := e.one(
		`"`+fromRoot+`modules//`+name+`"`,
		`format("%s/modules/%s", get_repo_root(), split("-", "`+name+`-x")[0])`,
		`"`+fromRoot+`${local.settings.modules}//`+name+`"`,
		`"code"`)
	if source == `"code"` {
		e.module(dir + "/code")
	}
	inputs := e.one(
		"", "local", "{ tags = null }", "{ tags = "+tags+" }", "{ tags = "+e.tags()+", stage = include.root.locals.stage }",
		"{ tags = merge(include.root.locals.tags, "+tags+") }", "{ tags = local.settings.tags }", "{ tags = local.common.locals.tags }",
		`{ tags = { Owner = local.root.locals.where, env = local.root.locals.stage } }`,
		`{ tags = jsondecode(read_tfvars_file("`+fromRoot+`shared.tfvars")).tags }`,
		`{ stage = lookup(local.common.locals.tags, "env", "unset") }`)
	if tags != "local.tags" {
		inputs = e.one("{ tags = "+tags+" }", "{ tags = merge("+e.tags()+", "+tags+") }", `{ stage = lookup(`+tags+`, "env", "unset") }`)
	}

	var text strings.Builder
	fmt.Fprintf(&text, "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n  expose = true\n  merge_strategy = %q\n}\n",
		e.one("shallow", "shallow", "deep", "no_merge"))
	fmt.Fprintf(&text, `locals {
  settings = yamldecode(file(find_in_parent_folders("settings.yaml")))
  common   = read_terragrunt_config(find_in_parent_folders("common.hcl"))
  root     = read_terragrunt_config(find_in_parent_folders("root.hcl"))
  tags     = %s
}
`, e.tags())
	fmt.Fprintf(&text, "terraform {\nsource = %s\n%s}\n", source, e.one("", "", "", e.arguments(dir)))
	if strings.HasPrefix(tags, "dependency") {
		text.WriteString("dependency \"first\" {\n  config_path = \"../first\"\n}\n")
	}
	if !strings.Contains(e.files["root.hcl"], "generate ") {
		text.WriteString(e.one("", e.generator("unit"), "generate = local.common.generate\n"))
	}
	if inputs != "" {
		text.WriteString("inputs = " + inputs + "\n")
	}
	e.files[dir+"/terragrunt.hcl"] = text.String()
	e.variableFiles(dir)
}

func (e *estate) stacks() {
	e.unit("units/queue", e.one("try(values.tags, {})", "try(values.tags, local.tags)"))
	component := func(kind, name, source, values string) string {
		return fmt.Sprintf("%s %q {\n  source = %q\n  path = %[2]q\n  %[4]s\n}\n", kind, name, source, values)
	}
	stack := "locals {\n  tags = " + e.tags() + "\n}\n" +
		component("unit", "jobs", "../../units/queue", e.one("", "values = { tags = local.tags }", "values = { tags = "+e.tags()+" }"))
	if e.IntN(2) == 0 {
		stack += component("stack", "inner", "../../stacks/inner", "values = { tags = local.tags }")
		e.files["stacks/inner/terragrunt.stack.hcl"] = component("unit", "deep", fromRoot+"units/queue",
			e.one("values = values", "values = { tags = merge(values.tags, "+e.tags()+") }"))
	}
	e.files["live/stack/terragrunt.stack.hcl"] = stack
}
