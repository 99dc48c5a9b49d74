package syntax

import (
	"strconv"
	"strings"
	"testing"
)

func nested(opening, inside, closing string, count int) string {
	return strings.Repeat(opening, count) + inside + strings.Repeat(closing, count)
}

func heredoc(lines int) string {
	return "<<E\n" + strings.Repeat(strings.Repeat("x", 59)+"\n", lines) + "E\n"
}

func TestLimitsOnValues(t *testing.T) {
	repeat := strings.Repeat
	for name, test := range map[string]struct {
		value        func(count int) string
		within, past int
		want         string
	}{
		"tuples":         {func(n int) string { return nested("[", "1", "]", n) }, MaxDepth, MaxDepth + 1, tooDeep},
		"calls":          {func(n int) string { return nested("f(", "1", ")", n) }, MaxDepth, MaxDepth + 1, tooDeep},
		"objects":        {func(n int) string { return nested("{a=", "1", "}", n) }, MaxDepth, MaxDepth + 1, tooDeep},
		"indexes":        {func(n int) string { return nested("a[", "1", "]", n) }, MaxDepth, MaxDepth + 1, tooDeep},
		"templates":      {func(n int) string { return nested(`"${`, "1", `}"`, n) }, MaxDepth, MaxDepth + 1, tooDeep},
		"true branches":  {func(n int) string { return nested("a ? ", "1", " : 1", n) }, MaxDepth, MaxDepth + 1, tooDeep},
		"directives":     {func(n int) string { return `"` + nested("%{if a}", "", "%{endif}", n) + `"` }, MaxDepth - 1, MaxDepth, tooDeep},
		"referred":       {func(n int) string { return "1.e5 + " + nested("(", "1", ")", n) }, MaxDepth, MaxDepth + 1, tooDeep},
		"negations":      {func(n int) string { return repeat("!", n) + "a" }, MaxChain, MaxChain + 1, chainTooLong},
		"sums":           {func(n int) string { return repeat("a + ", n) + "a" }, MaxChain, MaxChain + 1, chainTooLong},
		"conditionals":   {func(n int) string { return repeat("a ? b : ", n) + "c" }, MaxChain, MaxChain + 1, chainTooLong},
		"splats":         {func(n int) string { return "a" + repeat("[*]", n) }, MaxChain, MaxChain + 1, chainTooLong},
		"namespaces":     {func(n int) string { return repeat("a::", n) + "f()" }, MaxChain, MaxChain + 1, chainTooLong},
		"stacked sums":   {func(n int) string { return nested("(", "a", repeat("+a", MaxChain/10)+")", n) }, 10, 11, chainTooLong},
		"digits":         {func(n int) string { return repeat("9", n) }, MaxNumberDigits, MaxNumberDigits + 1, numberTooLong},
		"exponent":       {func(n int) string { return "1e-" + strconv.Itoa(n) }, 900, 999999999, numberTooLong},
		"odd exponent":   {func(n int) string { return "1.e" + strconv.Itoa(n) }, 900, 999999999, numberTooLong},
		"heredoc":        {heredoc, 6000, 8000, tooMuchWork},
		"dollars":        {func(n int) string { return `"` + repeat("$a", n) + `"` }, 10000, 20000, tooMuchWork},
		"many heredocs":  {func(n int) string { return "[" + repeat(heredoc(1000)+",", n) + "]" }, 40, 60, tooMuchWork},
		"short heredocs": {func(n int) string { return "[" + repeat("<<-E\n"+repeat(" a\n", 100)+"E\n,", n) + "]" }, 3000, 3700, tooMuchWork},
		"items":          {func(n int) string { return "[" + repeat("-1,", n) + "]" }, MaxValueTokens / 4, MaxValueTokens / 2, valueTooLong},
	} {
		t.Run(name, func(t *testing.T) {
			mustParse(t, "x.tf", "a = "+test.value(test.within)+"\n")
			if _, err := Parse("x.tf", []byte("a = "+test.value(test.past)+"\n")); err == nil || err.Message != test.want {
				t.Errorf("got %v, want %s", err, test.want)
			}
			if _, err := ParseExpr(test.value(test.past)); err == nil || err.Error() != test.want {
				t.Errorf("ParseExpr: got %v, want %s", err, test.want)
			}
		})
	}
}

func TestLimitsOnFiles(t *testing.T) {
	repeat := strings.Repeat
	const many = 1_000_000
	local := func(value string) string { return `{"locals": {"a": ` + value + `}}` }
	dollars := `"${a}` + repeat("$a", 10000) + `",`
	for name, test := range map[string]struct{ path, src, want string }{
		"size":   {"x.tf", repeat(" ", MaxFileSize+1), fileTooLarge},
		"tokens": {"x.tf", repeat("\n", MaxFileTokens+1), fileTooLong},
		"blocks": {"x.tf", repeat("b {\n", many), tooDeep},
		"labels": {"x.tf", repeat("b ", many), valueTooLong},

		// What follows an error must never reach hclsyntax whole.
		"error, then brackets": {"x.tf", "a = @" + repeat("[", many), "Invalid character"},
		"error, then comments": {"x.tf", "a = @" + repeat("/* ", many), "Invalid character"},
		"error, then dollars":  {"x.tf", `a = "\q` + repeat("$a", many), "Invalid escape"},
		"odd, then a long sum": {"x.tf", "a = 1.e5" + repeat("+10", many), tooUnusual},
		"many odd values":      {"x.tf", numbered("a%d = 1.e5\n", 100), tooUnusual},
		"unclosed comments":    {"x.tf", repeat("/* ", many), "this comment is never closed"},

		"JSON depth":          {"x.tf.json", local(nested("[", "", "]", MaxDepth)), tooDeep},
		"JSON unclosed":       {"x.tf.json", repeat("[", many), tooDeep},
		"JSON values":         {"x.tfvars.json", `{"a": [` + repeat("1,", MaxFileTokens/2) + `1]}`, fileTooLong},
		"JSON number":         {"x.tfvars.json", `{"a": 1e999999999}`, numberTooLong},
		"JSON template":       {"x.tf.json", local(`"${` + repeat("(", many) + `"`), tooDeep},
		"JSON key":            {"x.tf.json", local(`{"${` + repeat("!", many) + `": 1}`), chainTooLong},
		"JSON expression":     {"x.tf.json", `{"variable": {"a": {"type": "` + repeat("list(", many) + `"}}}`, tooDeep},
		"JSON many templates": {"x.tf.json", local("[" + repeat(dollars, 5) + "1]"), tooMuchWork},
	} {
		if _, err := Parse(test.path, []byte(test.src)); err == nil || !strings.HasPrefix(err.Message, test.want) {
			t.Errorf("%s: got %v, want %s", name, err, test.want)
		}
	}
}

func TestLargeFilesAreWithinLimits(t *testing.T) {
	const count = 50000
	resources := mustParse(t, "x.tf", numbered("resource \"a\" \"b%d\" {\n  name = \"${var.a}-b\"\n  tags = { Name = \"b\" }\n}\n\n", count))
	locals := mustParse(t, "x.tf", "locals {\n"+numbered("  a%d = var.a ? 1 + 2 : b[0]\n", count)+"}\n").Blocks[0]
	if len(resources.Blocks) != count || len(locals.Attrs) != count || locals.Attr("a40000") != locals.Attrs[40000] {
		t.Errorf("got %d blocks and %d attributes", len(resources.Blocks), len(locals.Attrs))
	}
}
