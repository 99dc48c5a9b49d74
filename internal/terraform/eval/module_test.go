package eval_test

import (
	"strings"
	"testing"
)

func variable(arguments ...string) string {
	return "variable \"v\" {\n" + strings.Join(arguments, "\n") + "\n}\n"
}

func TestVariableSources(t *testing.T) {
	main := prelude + variable(`default = "default"`)
	for _, c := range []struct {
		tree      files
		env, want string
	}{
		{files{"main.tf": main}, "", `"default"`},
		{files{"main.tf": main}, "TF_VAR_v=[env", `"[env"`},
		{files{"main.tf": prelude + variable("type = map(string)")}, "TF_VAR_v={a=1}", `{a="1"}`},
		{files{"main.tf": prelude + variable("type = map(string)")}, "TF_VAR_v={a=", `{...}`},
		{files{"main.tf": main, "terraform.tfvars": `v = "file"`}, "TF_VAR_v=env", `"file"`},
		{files{"main.tf": main, "terraform.tfvars": `v = "file"`, "a.auto.tfvars": `v = "a"`, "b.auto.tfvars": `v = "b"`}, "", `"b"`},
		{files{"main.tf": main, "z.auto.tfvars": `v = "z"`, "named.tfvars": `v = "named"`}, "", `"named"`},
		{files{"main.tf": main, "prod.tfvars": `v = "prod"`}, "", `("prod"|"default"|...)`},
		{files{"main.tf": variable(`default = "library"`)}, "", `("library"|...)`},
	} {
		expect(t, c.env, loadFiles(t, c.tree, c.env).Lookup("var.v"), c.want)
	}
}

func TestInputs(t *testing.T) {
	const object = `type = object({ a = optional(string, "d"), b = optional(number) })`
	for _, c := range [][3]string{
		{`default = "d"`, `null`, `null`},
		{"default = \"d\"\nnullable = false", `null`, `"d"`},
		{"default = \"d\"\nnullable = false", `local.maybe ? "a" : null`, `("a"|"d")`},
		{`type = number`, `local.maybe ? "01" : "2"`, `(1|2)`},
		{`type = number`, `"x"`, `?`},
		{`type = set(string)`, `["b", 1, "b"]`, `["1" "b"]`},
		{`type = map(string)`, `local.u`, `{...}`},
		{`type = map(string)`, `sensitive({ a = 1 })`, `{a="1"}!`},
		{`ephemeral = true`, `1`, `1!`},
		{object, `{ b = "2", extra = 1 }`, `{a="d" b=2}`},
		{object, `{ a = null }`, `{a="d" b=null}`},
		{object, `local.maybe ? { a = "x" } : {}`, `{a=("x"|"d") b=null}`},
		{object, `tomap(local.u)`, `{a=?|null b=?|null}|null`},
		{`type = nonsense`, `1`, `?`},
	} {
		in := loadFiles(t, files{
			"main.tf":   prelude + "module \"m\" {\nsource = \"./m\"\nv = " + c[1] + "\n}\n",
			"m/main.tf": variable(c[0]) + `output "o" { value = var.v }`,
		})
		expect(t, c[0]+" given "+c[1], in.Lookup("module.m.o"), c[2])
	}
}

func TestReferences(t *testing.T) {
	in := loadFiles(t, files{
		"../outside.txt": "outside",
		"m/note.txt":     "inside",
		"m/main.tf":      variable() + "output \"o\" { value = var.v }\noutput \"note\" { value = file(\"${path.module}/note.txt\") }",
		"main.tf": prelude + `
provider "aws" {
  alias = "west"
  default_tags { tags = { a = 1, b = null } }
}
module "each" {
  source    = "./m"
  for_each  = { a = 1, b = 2 }
  v         = each.value
  providers = { aws = aws.west }
}
module "counted" {
  source = "./m"
  count  = 2
  v      = { a = "x", i = count.index }
}
module "none" {
  source = "./m"
  count  = false ? 1 : 0
  v      = 1
}
module "loop" {
  source = "./m"
  v      = module.loop.o
}
resource "aws_vpc" "v" { tags = { a = 1, b = null } }
locals {
  each     = module.each["b"].o
  counted  = module.counted[1].o
  none     = try(module.none[0].o, "none")
  note     = module.loop.note
  outside  = file("../outside.txt")
  missing  = fileexists("missing.txt")
  resource = aws_vpc.v.tags
  cycle    = merge(local.cycle, { a = 1 })
}`,
	})
	for reference, want := range map[string]string{
		"local.each": `2`, "local.counted": `{a="x" i=?}`, "local.none": `("none"|...)`, "local.note": `"inside"`,
		"local.outside": `?`, "local.missing": `?`, "local.resource": `{a=1}`, "local.cycle": `{a=1 ...}`, "module.loop.o": `?`,
	} {
		expect(t, reference, in.Lookup(reference), want)
	}
	each := in.Children(in.Module.Call("each"))
	if len(each) != 2 || each[1].KeyedAddress() != `module.each["b"].` {
		t.Fatalf("for_each made %d instances, the first at %s", len(each), each[0].KeyedAddress())
	}
	expect(t, "passed provider", each[0].Defaults("aws"), `{a=1}`)
	expect(t, "default provider", in.Defaults("aws"), `{}`)
	if !in.Absent(in.Module.Call("none").Decl) || in.Absent(in.Module.Call("counted").Decl) {
		t.Error("only a count of 0 makes a call absent")
	}
}

func TestPlaces(t *testing.T) {
	in := loadFiles(t, files{"main.tf": prelude + variable() + `locals { it = { a = lower(var.v) } }`, "terraform.tfvars": "\nv = \"X\""})
	e, _ := in.Lookup("local.it").Entry("a")
	if line, _ := e.Value.At.Attr.File.Position(e.Value.At.Offset); e.Value.At.Attr.Name != "v" || line != 2 || e.At.Attr.Name != "it" {
		t.Errorf("the key is placed in %s, and the value in %s on line %d", e.At.Attr.Name, e.Value.At.Attr.Name, line)
	}
}

func TestJSON(t *testing.T) {
	in := loadFiles(t, files{"main.tf": prelude + `locals { it = jsonencode({ a = [1, local.u, var.secret] }) }`})
	it := in.Module.Local("it")
	got := string(in.Scope().JSON(it))
	want := `{"a":[1,null,null]}`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEnabled(t *testing.T) {
	for _, c := range []struct {
		enabled string
		absent  bool
		read    string
	}{
		{`true`, false, `["out" "tag" false]`},
		{`1 > 2`, true, `["none" ("none"|...) ?]`},
		{`local.maybe`, false, `[("out"|"none") ("none"|...) ?]`},
	} {
		lifecycle := "lifecycle { enabled = " + c.enabled + " }\n}\n"
		in := loadFiles(t, files{
			"main.tf": prelude + "module \"m\" {\nsource = \"./m\"\n" + lifecycle +
				"resource \"aws_vpc\" \"v\" {\ntags = { a = \"tag\" }\n" + lifecycle +
				`locals { it = [try(module.m.o, "none"), try(aws_vpc.v.tags.a, "none"), module.m == null] }`,
			"m/main.tf": "resource \"aws_vpc\" \"inner\" {}\noutput \"o\" { value = \"out\" }",
		})
		child := in.Children(in.Module.Call("m"))[0]
		if in.Absent(in.Module.Resources[0].Decl) != c.absent || child.Absent(child.Module.Resources[0].Decl) != c.absent {
			t.Errorf("enabled = %s: want absent %v", c.enabled, c.absent)
		}
		expect(t, c.enabled, in.Lookup("local.it"), c.read)
	}
}
