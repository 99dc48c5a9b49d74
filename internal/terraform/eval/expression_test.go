package eval_test

import "testing"

func expressions() [][2]string {
	return [][2]string{
		// Scalars and templates.
		{`"a${1 + 1}${true}"`, `"a2true"`},
		{`"a${local.u}"`, `?`},
		{`"${1 / 4}"`, `0.25`},
		{`1 / 0`, `?`},
		{`1 == "1"`, `false`},
		{`local.maybe && false`, `false`},
		{`local.maybe || false`, `?`},
		{`merge(local.u, { a = 1 }) != null`, `true`},
		{`tomap(local.u) == null`, `?`},

		// Maps.
		{`{ a = 1, a = 2 }`, `{a=2}`},
		{`{ a = 1, (local.u) = 2, b = 3 }`, `{a=(1|...) b=3 ...}`},
		{`{ a = 1, "k/${local.u}" = 2 }`, `{a=1 ...}`},
		{`merge({ a = 1, b = 1 }, null, { b = null })`, `{a=1 b=null}`},
		{`merge({ a = 1 }, local.u, { b = 2 })`, `{a=(1|...) b=2 ...}`},
		{`merge({ a = 1 }, local.maybe ? { a = 2, b = 2 } : null)`, `{a=(1|2) b?=2}`},
		{`merge([{ a = 1 }, { b = 2 }]...)`, `{a=1 b=2}`},
		{`merge(concat([{ a = 1 }], local.u)...)`, `{a=(1|...) ...}`},
		{`zipmap(["a", "b"], local.u)`, `{a=? b=?}`},
		{`lookup({ a = "x" }, "b", "y")`, `"y"`},
		{`lookup({ a = "x" }, local.u, "y")`, `("x"|"y")`},
		{`[{ a = 1 }, { a = 1, b = 2 }][local.u]`, `{a=1 b?=2}`},
		{`coalesce(null, "", "x", local.u)`, `"x"`},
		{`coalesce(local.maybe ? { a = 1 } : local.u, { b = 2 })`, `{a?=(1|...) b?=(2|...) ...}`},

		// Conditionals.
		{`local.maybe ? { a = 1, b = 1 } : { a = 1 }`, `{a=1 b?=1}`},
		{`local.maybe ? "a" : null`, `"a"|null`},
		{`false ? {}.nope : "b"`, `"b"`},

		// Loops and lists.
		{`{ for k, v in { a = 1, b = null } : upper(k) => v if v != null }`, `{A=1}`},
		{`{ for k, v in { a = local.u } : k => v if v != null }`, `{a?=?}`},
		{`{ for x in ["a", "a"] : x => 1 }`, `?`},
		{`{ for x in ["a", "b", "a"] : x => 1... }`, `{a=[1 1] b=[1]}`},
		{`{ for i, x in ["a", local.u] : x => i if local.maybe }`, `{a?=(0|...) ...}`},
		{`{ for k, v in toset(["b", "a", "b"]) : k => v }`, `{a="a" b="b"}`},
		{`[{ a = 1 }, { a = 2 }][*].a`, `[1 2]`},
		{`flatten([[{ a = local.u }], [], local.u])`, `[{a=?} ...]`},
		{`length(toset(["a", local.u]))`, `?`},
		{`one([])`, `null`},

		// Failures are certain only where they are.
		{`{ a = 1 }.b`, `?`},
		{`try({ a = 1 }.b, [][0], null.c, "d")`, `"d"`},
		{`try(local.u.a, "d")`, `("d"|...)`},
		{`try(merge({ a = 1 }, {}), {})`, `{a=1}`},
		{`try(tomap({ a = 1, b = true }), {})`, `{a?=1 b?=true}`},
		{`try(true ? "a" : {}, "b")`, `("a"|"b")`},
		{`try(lookup(["a"], 0), "b")`, `("b"|...)`},
		{`try(element(toset(["a"]), 0), "b")`, `("b"|...)`},
		{`try(length(12), "b")`, `("b"|...)`},
		{`can(lookup(tomap(local.u), "a", null))`, `?`},
		{`can({ (local.u) = 1 })`, `?`},
		{`can({}.a)`, `false`},
		{`strlen("a")`, `?`},
		{`lower()`, `?`},
		{`uuid()`, `?`},

		// Terraform gives values one type; what hangs on that is not guessed.
		{`(true ? 1 : "a") == 1`, `?`},
		{`(true ? 1 : 2) == 1`, `true`},
		{`tomap({ a = 1, b = "x" }).a == 1`, `?`},
		{`jsonencode(true ? { a = 1 } : { a = "x" })`, `?`},
		{`lookup(tomap({ a = 1 }), "b", "02")`, `("02"|2)`},
		{`{ for k, v in(true ? ["a"] : toset(["b"])) : v => k }`, `{a=? ...}`},
		{`{ for k, v in(true ? toset(["a"]) : []) : v => k }`, `{a="a"}`},

		// The library.
		{`replace("a-b", "/[ab]/", "x")`, `"x-x"`},
		{`format("%s-%03d", "a", 7)`, `"a-007"`},
		{`join(",", sort(toset(["b", "a"])))`, `"a,b"`},
		{`basename("a/b")`, `"b"`},
		{`tonumber("01")`, `1`},
		{`jsondecode("{\"a\":[null,\"]\"]}")`, `{a=[null "]"]}`},
		{`yamldecode("a: &x {k: v}\nb: *x")`, `{a={k="v"} b={k="v"}}`},
	}
}

func TestExpressions(t *testing.T) {
	for _, c := range expressions() {
		expect(t, c[0], evaluate(t, c[0]), c[1])
	}
}

func TestSensitiveValuesStayMarked(t *testing.T) {
	for _, expression := range []string{
		`"a${var.secret}"`, `upper(var.secret)`, `length(var.secret)`, `tostring(var.secret)`, `replace("s", "/${var.secret}/", "x")`,
		`var.secret == "s"`, `var.secret == null`, `!(var.secret == "s")`, `var.secret == "s" || true`, `var.secret == "s" ? "a" : "b"`,
		`local.maybe ? var.secret : "b"`, `local.maybe ? null : var.secret`, `try(var.secret, "a")`, `coalesce(var.secret, "a")`,
		`{ s = 1 }[var.secret]`, `["a", "b"][length(var.secret)]`, `lookup({ s = 1 }, var.secret, 2)`, `lookup(sensitive({}), "a", 2)`,
		`sensitive({ a = { b = 1 } }).a.b`, `merge(sensitive({ a = 1 }), { b = 2 }).a`, `merge({ a = var.secret }, local.u).a`,
		`merge(sensitive([{ a = 1 }])...).a`, `keys(sensitive({ a = 1 }))[0]`, `values(sensitive({ a = 1 }))[0]`, `length(sensitive([1]))`,
		`[for k, v in sensitive({ a = 1 }) : k][0]`, `[for x in ["s", "t"] : x if x == var.secret][0]`, `sensitive([{ a = 1 }])[*].a`,
		`concat(sensitive(["a"]), [])[0]`, `flatten([sensitive(["a"])])[0]`, `zipmap(["a"], sensitive([1])).a`, `one(sensitive(["a"]))`,
		`tolist(toset([var.secret, "s"]))`, `join("", [var.secret])`, `jsonencode({ a = [var.secret] })`, `jsondecode(sensitive("{\"a\":1}")).a`,
		`{ (var.secret) = 1 }`, `{ for x in [var.secret] : x => 1 }`, `can(sensitive({}).a)`, `fileexists(sensitive("main.tf"))`,
	} {
		v := evaluate(t, expression)
		choices, _ := v.Possible()
		for _, part := range append(choices, v) {
			if !part.Sensitive {
				t.Errorf("%s = %s, which is not all sensitive", expression, show(v))
			}
		}
	}
	expect(t, "nonsensitive", evaluate(t, `nonsensitive(var.secret)`), `"s"`)
	expect(t, "beside", evaluate(t, `{ a = var.secret, b = 1 }`), `{a="s"! b=1}`)
	expect(t, "as a key", evaluate(t, `zipmap([var.secret], [1])`), `?!`)
}

func TestTags(t *testing.T) {
	expect(t, "nulls", evaluate(t, `{ a = null, b = local.maybe ? 1 : null, c = 1 }`).Tags(), `{b?=1|null c=1}`)
	expect(t, "null", evaluate(t, `null`).Tags(), `{}`)
	expect(t, "unknown", evaluate(t, `local.u`).Tags(), `{...}`)
	expect(t, "sensitive", evaluate(t, `sensitive({ a = 1 })`).Tags(), `{a=1!}!`)
}
