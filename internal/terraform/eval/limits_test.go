package eval_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// copies joins n copies of a text, in which $N is the copy's number from 1 and $P the one before.
func copies(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "$N", strconv.Itoa(i+1)), "$P", strconv.Itoa(i)))
	}
	return all.String()
}

// chain defines local.NAME as the last of n locals, each made by step from the one before, which it calls @.
func chain(name, start, step string, n int) string {
	steps := copies(n, name+"$N = "+strings.ReplaceAll(step, "@", "local."+name+"$P")+"\n")
	return fmt.Sprintf("locals {\n%s0 = %s\n%s%[1]s = local.%[1]s%[4]d\n}\n", name, start, steps, n)
}

// costly returns trees in which local.it, or the tags of the resources, would take too much to evaluate in full.
func costly() map[string]files {
	main := func(parts ...string) files { return files{"main.tf": prelude + strings.Join(parts, "\n")} }
	it := func(expression string) string { return "locals {\nit = " + expression + "\n}\n" }
	text := chain("text", `"aaaaaaaaaaaaaaaa"`, `"${@}${@}"`, 15)
	list := chain("list", `["a"]`, `concat(@, @)`, 12)
	large := "locals {\nlarge = {\n" + copies(10_000, "k$N = \"v\"\n") + "}\n}\n"
	resources := func(body string) string { return copies(10_000, "resource \"aws_vpc\" \"r$N\" {\n"+body+"\n}\n") }
	often := func(expression string) string { return list + it("[for x in local.list : "+expression+"]") }
	decode := func(function, content string) files {
		tree := main(it(function + `(file("data"))`))
		tree["data"] = content
		return tree
	}
	calls := files{"m30/main.tf": variable() + `output "o" { value = var.v }`}
	for i := range 30 {
		calls[fmt.Sprintf("m%d/main.tf", i)] = variable() + `output "o" { value = [module.c1.o, module.c2.o] }` +
			copies(2, fmt.Sprintf("\nmodule \"c$N\" {\nsource = \"../m%d\"\nv = [var.v, var.v]\n}", i+1))
	}
	calls["main.tf"] = prelude + "module \"m\" {\nsource = \"./m0\"\nv = 1\n}\n" + it("jsonencode(module.m.o)")
	return map[string]files{
		"diamond of calls":  calls,
		"diamond of values": main(chain("d", "1", "{ a = @, b = @ }", 30), it("jsonencode(local.d)")),
		"diamond of lists":  main(chain("d", "[1]", "[@, @]", 30), it("flatten(local.d)")),
		"doubled string":    main(chain("it", `"a"`, `"${@}${@}"`, 60)),
		"doubled list":      main(chain("it", `["a"]`, `concat(@, @)`, 60)),
		"squared string":    main(chain("it", `"aaaa"`, `replace(@, "a", @)`, 30)),
		"squared number":    main(chain("it", "10", "@ * @", 60)),
		"long chain":        main(chain("it", "{}", "merge(@, {})", 50_000)),
		"nested for":        main(list, it(copies(6, "[for x$N in local.list : ")+"1"+copies(6, "]"))),
		"wide joins":        main(large, chain("w", "local.large", "{ for k, v in local.large : k => @ }", 4), often("local.maybe ? local.w : local.w3")),
		"wide merges":       main(large, chain("w", "local.large", "{ for k, v in local.large : k => @ }", 2), often("merge(local.w, local.maybe ? local.w1 : null)")),
		"fractions":         main(often(`[for y in local.list : "a${1e-300 / 3}"]`)),
		"number in text":    main(it(`["a${tonumber("1e999999999")}", format("%f", "1e999999999"), "1e999999999" % 7, [1]["1e999999999"]]`)),
		"many digits":       main(chain("text", `"1"`, `"${@}${@}"`, 19), often("local.text + 1")),
		"split":             main(text, often(`split("", local.text)`)),
		"join":              main(text, list, it(`join(local.text, [], [], local.list)`)),
		"format":            main(text, it(`[format("%999999999s", ""), format("`+copies(5000, "%[1]v")+`", [local.text])]`)),
		"search":            main(text, it(`regexall("a*b|a", local.text)`)),
		"sort":              main(chain("mixed", `["a", 1]`, `concat(@, @)`, 15), it("sort(local.mixed)")),
		"distinct":          main(large, it("distinct(keys(local.large))")),
		"range":             main(often(`[for y in range(1024) : range(1024)]`)),
		"product":           main(list, it(`setproduct(local.list, local.list, local.list)`)),
		"formatlist":        main(text, list, it(`formatlist("%s%s", local.list, local.text)`)),
		"indent":            main(it(`indent(9999999999, "a\nb")`)),
		"parseint":          main(chain("text", `"1"`, `"${@}${@}"`, 19), often("parseint(local.text, 10)")),
		"sum":               main(it(`sum(["1e999999999", 1])`)),
		"sets":              main(large, often(`setunion(keys(local.large), ["a"])`)),
		"equal diamonds":    main(chain("d", "[1]", "[@, @]", 30), it("local.d == local.d")),
		"marked diamond":    main(chain("d", "[var.secret]", "[@, @]", 30), often("upper(concat(local.d, local.u))")),
		"wide CSV":          decode("csvdecode", copies(400_000, "a")+"\n"+copies(200_000, "1\n")),
		"deep JSON":         decode("jsondecode", copies(100_000, `["]",`)+"1"+copies(100_000, "]")),
		"deep YAML":         decode("yamldecode", copies(400_000, "- ")+"a"),
		"YAML aliases":      decode("yamldecode", "a0: &a0 [x]\n"+copies(40, "a$N: &a$N [\n*a$P,\n*a$P]\n")),
		"YAML number":       decode("yamldecode", "1.0e+999999999: a"),
		"type default":      main(variable(`type = object({ a = optional(string, `+copies(900, "1e999 * ")+`1) })`, "default = {}"), it("var.v")),
		"shared local":      main(large, resources("tags = local.large")),
		"merged local":      main(large, resources(`tags = merge(local.large, { a = 1 })`)),
		"shared for_each":   main(large, resources("for_each = local.large\ntags = { a = each.key }")),
		"cycle of modules": {
			"main.tf":   prelude + `module "m" { source = "./a" }` + "\n" + it("module.m.o"),
			"a/main.tf": "module \"m\" { source = \"../b\" }\noutput \"o\" { value = module.m.o }",
			"b/main.tf": "module \"m\" { source = \"../a\" }\noutput \"o\" { value = module.m.o }",
		},
	}
}

// evaluateAll does what a check of required keys does, and returns local.it.
func evaluateAll(in *eval.Instance) *eval.Value {
	for _, r := range in.Module.Resources {
		in.Absent(r.Decl)
		for _, scope := range in.Each(r.Attr("for_each")) {
			eval.Merge(in.Defaults("aws"), scope.Eval(r.Attr("tags")).Tags())
		}
	}
	return in.Lookup("local.it")
}

func whollyKnown(v *eval.Value) bool {
	known := v.Kind != eval.Unknown && !v.Open
	for _, item := range v.Items {
		known = known && whollyKnown(item)
	}
	return known
}

// Bytes allocated stand in for time and memory, since they do not depend on the machine's load.
func TestCostlyInputIsUnknown(t *testing.T) {
	for name, tree := range costly() {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			v := evaluateAll(loadFiles(t, tree))
			runtime.ReadMemStats(&after)
			if spent := (after.TotalAlloc - before.TotalAlloc) >> 20; spent > 1000 {
				t.Errorf("allocated %d MB", spent)
			}
			if whollyKnown(v) {
				t.Error("the value is known, so no limit was tested")
			}
		})
	}
}

func TestLimitsLeaveRoom(t *testing.T) {
	diamond := chain("it", "{ a = 1 }", "merge(@, @)", 300)
	expect(t, "diamond", loadFiles(t, files{"main.tf": diamond}).Lookup("local.it"), "{a=1}")

	tree := costly()["nested for"]
	tree["small.tf"] = `locals { small = merge({ a = 1 }, { b = upper("x") }) }`
	in := loadFiles(t, tree)
	in.Lookup("local.it")
	expect(t, "after the spare steps are spent", in.Lookup("local.small"), `{a=1 b="X"}`)

	tags := loadFiles(t, costly()["shared local"]).Lookup("local.large").Tags()
	if len(tags.Entries) != eval.MaxTags || !tags.Open {
		t.Errorf("a huge tag map has %d keys, open %v", len(tags.Entries), tags.Open)
	}
}

func BenchmarkCostlyInput(b *testing.B) {
	for name, tree := range costly() {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				evaluateAll(loadFiles(b, tree))
			}
		})
	}
}
