package eval_test

import (
	"os"
	"strings"
	"testing"
)

func TestFunctions(t *testing.T) {
	const variables = `
variable "tags" {
  type    = map(string)
  default = { Env = "prod", team = "web" }
}
variable "none" {
  type    = map(string)
  default = {}
}
`
	table, err := os.ReadFile("testdata/functions.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		expression, want, isCase := strings.Cut(strings.TrimSpace(line), " => ")
		if !isCase || line[0] == '#' {
			continue
		}
		in := loadFiles(t, files{"main.tf": prelude + variables + "locals {\nit = jsonencode(" + expression + ")\n}\n"})
		if got := string(in.Scope().JSON(in.Module.Local("it"))); got != want {
			t.Errorf("%s\n got %s\nwant %s", expression, got, want)
		}
	}
}

// These have no answer in OpenTofu's console: their arguments are partly unknown, or it has no such function.
func TestFunctionsOfPartlyKnownValues(t *testing.T) {
	for _, c := range [][2]string{
		{`alltrue([local.maybe, false])`, `false`},
		{`alltrue([local.maybe, true])`, `?`},
		{`anytrue(concat(local.u, [true]))`, `true`},
		{`anytrue(concat(local.u, [false]))`, `?`},
		{`alltrue([for k, v in merge(local.u, { A = 1 }) : k == lower(k)])`, `false`},
		{`contains(keys(merge(local.u, { a = 1 })), "a")`, `true`},
		{`contains(keys(merge(local.u, { a = 1 })), "b")`, `?`},
		{`contains([local.u, "a"], "a")`, `true`},
		{`contains([local.u, "a"], "b")`, `?`},
		{`index(["a", local.u], "a")`, `0`},
		{`can(index([local.u], "a"))`, `?`},
		{`can(regex("a", local.u))`, `?`},
		{`length([local.u])`, `1`},
		{`length(merge(local.u, { a = 1 })) > 0`, `true`},
		{`length(merge(local.u, { a = 1 })) == 0`, `false`},
		{`length(merge(local.u, { a = 1 })) <= 50`, `?`},
		{`length(local.maybe ? { a = 1 } : {}) <= 1`, `true`},
		{`length(local.maybe ? { a = 1 } : {}) >= 1`, `?`},
		{`length(toset(["a", local.u])) > 1`, `?`},
		{`merge(local.u, { a = 1 }) == {}`, `false`},
		{`[local.u, 1] == [local.u, 2]`, `false`},
		{`(true ? ["a"] : []) == ["a"]`, `?`},
		{`slice(["a"], 0, 1) == tolist(["a"])`, `?`},
		{`issensitive(local.u)`, `?`},
		{`map("a", "x", "b", local.u)`, `{a="x" b=?}`},
		{`list("a", local.u)`, `["a" ?]`},
		{`can(list())`, `?`},
		{`[timestamp(), plantimestamp(), bcrypt("a")]`, `[? ? ?]`},
	} {
		expect(t, c[0], evaluate(t, c[0]), c[1])
	}
}
