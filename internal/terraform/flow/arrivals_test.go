package flow

import (
	"slices"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// The short cut must never rule out a map that the full search finds to be tags.
func TestMayArriveAgreesWithEnds(t *testing.T) {
	resource := func(lines string) string { return "resource \"r\" \"a\" {\n" + lines + "\n}\n" }
	call := func(lines string) string { return "module \"m\" {\n  source = \"./child\"\n" + lines + "\n}\n" }
	const child = "-- child/main.tf --\n"
	isTags := func(u End) bool { return u.Whole() && u.Attr.Name == "metadata" }
	for _, tt := range []struct {
		name, archive string
		want          bool
	}{
		{"selected", resource(`metadata = var.it.web.own`), true},
		{"its sibling", resource(`metadata = var.it.web.other`), false},
		{"what holds it", resource(`metadata = var.it.web`), false},
		{"another argument", resource(`name = var.it.web.own`), false},
		{"computed from", resource(`metadata = jsonencode(var.it.web.own)`), false},
		{"any element", resource(`metadata = var.it[var.name].own`), true},
		{"wrapped in a local", "locals { l = { in = merge(var.it, {}) } }\n" + resource(`metadata = local.l.in.web.own`), true},
		{"through for_each", resource("for_each = var.it\nmetadata = each.value.own"), true},
		{"through a loop", "locals { l = [for v in var.it : v.own] }\n" + resource(`metadata = local.l[0]`), true},
		{"into a module", call("in = var.it.web") + child + resource(`metadata = var.in.own`), true},
		{"and out again", call("in = var.it") + resource(`metadata = module.m.o.own`) + child + `output "o" { value = var.in.web }`, true},
		{
			"twice through one module",
			call("in = { first = var.it, second = module.m.o.first }") + resource(`metadata = module.m.o.second.web.own`) +
				child + `output "o" { value = var.in }`,
			true,
		},
	} {
		site := NamedSite(loadtest.Module(t, loadtest.Group(t, tt.archive), "."), syntax.Var("it"))
		path := PathOf("web", "own")
		may := New().MayArrive(site, path, Takers{isTags, catalog.NamesTags})
		does := slices.ContainsFunc(New().Ends(site, path), isTags)
		if may != tt.want || does != tt.want {
			t.Errorf("%s: may arrive %v, arrives %v, want %v", tt.name, may, does, tt.want)
		}
	}
}
