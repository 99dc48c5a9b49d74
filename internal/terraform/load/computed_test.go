package load_test

import (
	"testing"

	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
)

func TestComputedSources(t *testing.T) {
	const surroundings = `
-- app/values.tf --
variable "base" { default = "../lib" }
variable "required" {}
variable "secret" {
  default   = "../lib"
  sensitive = true
}
locals {
  m       = "${var.base}/m"
  sources = { m = "../lib/m", version = "1.2.0" }
  cycle   = "${local.cycle}${local.cycle}"
}
-- lib/m/main.tf --
`
	const (
		linked   = "../lib/m  lib/m"
		unlinked = "  lib/m+entry"
	)
	caller := func(argument string) string {
		return "-- top/main.tf --\nmodule \"app\" {\n  source = \"../app\"\n  " + argument + "\n}\n"
	}
	for _, tt := range []struct {
		name, arguments, more string
		request               load.Request
		want                  string // the source, the version, and the module that may be called
	}{
		{name: "a default", arguments: `source = "${var.base}/m"`, want: linked},
		{name: "a local", arguments: `source = local.m`, want: linked},
		{name: "part of a local", arguments: `source = local.sources["m"]`, want: linked},
		{name: "path.module", arguments: `source = "${path.module}/../lib/m"`, want: "./../lib/m  lib/m"},
		{name: "a version", arguments: "source = \"a/b/c\"\nversion = local.sources.version", want: "a/b/c 1.2.0 lib/m+entry"},
		{name: "no default", arguments: `source = "${var.required}/m"`, want: unlinked},
		{name: "sensitive", arguments: `source = "${var.secret}/m"`, want: unlinked},
		{name: "a cycle", arguments: `source = local.cycle`, want: unlinked},
		{name: "no such key", arguments: `source = local.sources.other`, want: unlinked},
		{name: "overridden", arguments: `source = local.m`, more: "-- app/override.tf --\nlocals { m = \"x\" }\n", want: "x  lib/m+entry"},
		{name: "a variable file sets it", arguments: `source = local.m`, more: "-- app/a.tfvars --\nbase = \"x\"\n", want: unlinked},
		{name: "a variable file sets others", arguments: `source = local.m`, more: "-- app/a.tfvars --\nrequired = 1\n", want: linked},
		{name: "a caller sets it", arguments: `source = local.m`, more: caller(`base = "x"`), want: unlinked},
		{name: "a caller sets others", arguments: `source = local.m`, more: caller(`required = 1`), want: linked},
		{name: "path.module when called", arguments: `source = "${path.module}/../lib/m"`, more: caller(""), want: unlinked},
		{name: "Terragrunt may set it", arguments: `source = local.m`, more: "-- app/terragrunt.hcl --\ninputs = { base = 1 }\n", want: unlinked},
		{"the environment sets it", `source = local.m`, "", load.Request{Environ: []string{"TF_VAR_base=x"}}, unlinked},
	} {
		t.Run(tt.name, func(t *testing.T) {
			tt.request.Together = true
			archive := "-- app/main.tf --\nmodule \"m\" {\n" + tt.arguments + "\n}\n" + surroundings + tt.more
			g := loadtest.Load(t, tt.request, archive).Groups[0]
			for _, g := range []*load.Group{g, g.Edited(nil)} {
				c := loadtest.Module(t, g, "app").Call("m")
				if got := c.Source + " " + c.Version + " " + showModule(loadtest.Module(t, g, "lib/m")); got != tt.want {
					t.Errorf("got %q, want %q", got, tt.want)
				}
			}
		})
	}
}
