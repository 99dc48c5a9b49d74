package flow

import (
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

func showUse(u End) string {
	text := u.Module.Owner(u.Attr).Address() + "." + u.Attr.Name + showTraits(u.Traits)
	if u.At != "" {
		text += " at " + showPath(u.At)
	}
	if u.Key != "" {
		text += " key " + u.Key
	}
	if u.Soft {
		text += " soft"
	}
	if u.Beats != "" {
		text += " beats " + u.Beats
	}
	if u.Call != nil {
		text += " via " + u.Call.Address() + "." + u.Input
	}
	return text
}

func TestUses(t *testing.T) {
	resource := func(lines string) string { return "resource \"r\" \"a\" {\n" + lines + "\n}\n" }
	call := func(source string) string {
		return "module \"m\" {\n  source = \"" + source + "\"\n  in = var.tags\n}\n"
	}
	const child = "-- child/main.tf --\n"
	for _, tt := range []struct{ name, archive, want string }{
		{"none", resource(`tags = var.other`), ""},
		{"whole", resource(`tags = var.tags`), "r.a.tags"},
		{"loses in a merge", resource(`tags = merge(var.tags, var.b)`), "r.a.tags+yields"},
		{"wins over one", resource(`tags = merge(var.b, var.tags)`), "r.a.tags beats var.b"},
		{"wins over several", resource(`tags = merge(var.b, var.c, var.tags)`), "r.a.tags beats ?"},
		{"inside a value", resource(`body = { tags = var.tags }`), "r.a.body at .tags"},
		{"one key", resource(`name = var.tags["K"]`), "r.a.name key K"},
		{"one key, with a fallback", resource(`name = lookup(var.tags, "K", "")`), "r.a.name key K soft"},
		{"computed from", resource(`data = jsonencode(var.tags)`), "r.a.data+derived"},
		{"counted", resource(`count = length(var.tags)`), "r.a.count+derived"},
		{"filtered", resource(`tags = { for k, v in var.tags : k => v if v != "" }`), "r.a.tags+filtered+mapped"},
		{"filtered by key", resource(`tags = { for k in keys(var.tags) : k => var.tags[k] if k != "K" }`), "r.a.tags+filtered+mapped"},
		{"copied by lookup", resource(`tags = { for k in keys(var.tags) : k => lookup(var.tags, k) }`), "r.a.tags+mapped"},
		{"less some keys", resource(`tags = { for k in setsubtract(keys(var.tags), ["K"]) : k => var.tags[k] }`), "r.a.tags+filtered+mapped"},
		{"as the keys to drop", resource(`tags = { for k in setsubtract(keys(var.b), keys(var.tags)) : k => var.b[k] }`), "r.a.tags+derived"},
		{"only its keys", resource(`tags = { for k in keys(var.tags) : k => var.b[k] }`), "r.a.tags+derived"},
		{"by other keys", resource(`tags = { for k in keys(var.b) : k => var.tags[k] }`), "r.a.tags+derived"},
		{"a copy, counted", resource(`count = length({ for k, v in var.tags : k => v if v != "" })`), "r.a.count+derived"},
		{"as a list", resource(`tags = concat(var.tags)`), "r.a.tags+listlike"},
		{"through a local", "locals { l = var.on ? var.tags : {} }\n" + resource(`tags = local.l`), "r.a.tags+switched"},
		{"a local that nothing reads", "locals { l = var.tags }\n", ""},
		{"through for_each", resource("for_each = { x = { t = var.tags } }\ntags = each.value.t"), "r.a.tags"},
		{"read back", resource(`tags = var.tags`) + `output "o" { value = r.a.tags_all.K }`, "output.o.value key K, r.a.tags"},
		{"read back by a splat", resource(`tags = var.tags`) + `output "o" { value = r.a[*].tags }`, "output.o.value at .*, r.a.tags"},
		{"a splat of others", resource(`tags = var.tags`) + `output "o" { value = r.a[*].id }`, "r.a.tags"},
		{"other attributes", resource(`tags = var.tags`) + `output "o" { value = r.a.id }`, "r.a.tags"},
		{"overridden", resource(`tags = var.tags`) + "-- override.tf --\n" + resource(`tags = {}`), ""},
		{"into a module", call("./child") + child + resource(`tags = var.in`), "r.a.tags via module.m.in"},
		{"and out again", call("./child") + resource(`tags = module.m.o`) + child + `output "o" { value = var.in }`, "r.a.tags"},
		{"into a remote module", call("acme/vpc/aws"), "module.m.in"},
	} {
		m := loadtest.Module(t, loadtest.Group(t, tt.archive), ".")
		words := ordered.Map(New().Ends(NamedSite(m, syntax.Var("tags")), ""), showUse)
		slices.Sort(words)
		if got := strings.Join(words, ", "); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestLiterals(t *testing.T) {
	for _, tt := range []struct{ expression, want string }{
		{`var.a`, ""},
		{`{ A = 1 }`, "{ A = 1 }"},
		{`merge({ A = 1 }, var.a)`, "{ A = 1 }+yields"},
		{`merge(var.a, { A = 1 })`, "{ A = 1 } beats var.a"},
		{`var.on ? { A = 1 } : {}`, "{ A = 1 }+switched, {}+switched"},
		{`{ t = { A = 1 } }`, "{ t = { A = 1 } }, { A = 1 } at .t"},
		{`{ t = { A = 1 }, u = {} }.t`, "{ A = 1 }"},
		{`[for x in var.a : { A = x }]`, "{ A = x } at .*"},
		{`jsonencode({ A = 1 })`, ""},
	} {
		a := loadtest.Group(t, "locals { it = "+tt.expression+" }\n").Modules[0].Local("it")
		var words []string
		for _, l := range Literals(a.Expr()) {
			word := string(l.Object.Range().SliceBytes(a.File.Src)) + showTraits(l.Traits)
			if l.At != "" {
				word += " at " + showPath(l.At)
			}
			if l.Beats != "" {
				word += " beats " + l.Beats
			}
			words = append(words, word)
		}
		if got := strings.Join(words, ", "); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.expression, got, tt.want)
		}
	}
}
