package load_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// estate has one of everything that loading connects.
const estate = `
-- app/main.tf --
provider "aws" {}
variable "a" {}
module "lib" { source = "../lib" }
module "vpc" { source = "acme/vpc/aws" }
-- app/override.tf --
variable "a" { default = 1 }
-- app/terraform.tfvars --
-- app/z.auto.tfvars --
-- app/env/prod.tfvars --
-- app/terragrunt.hcl --
-- app/.terraform.lock.hcl --
provider "registry.terraform.io/hashicorp/aws" { version = "5.1.0" }
-- app/.terraform/modules/modules.json --
{"Modules": [
  {"Key": "vpc", "Source": "registry.terraform.io/acme/vpc/aws", "Dir": ".terraform/modules/vpc"},
  {"Key": "vpc.sub", "Source": "./sub", "Dir": ".terraform/modules/vpc/sub"}
]}
-- app/.terraform/modules/vpc/main.tf --
module "sub" { source = "./sub" }
-- app/.terraform/modules/vpc/sub/main.tf --
-- lib/main.tf --
# tagfix:ignore
resource "aws_vpc" "v" {}
-- lib/versions.tf --
-- twin/versions.tf -> ../lib/versions.tf --
-- twin/.terraform.lock.hcl --
{
-- other/main.tf --
provider "aws" {}
module "lib" { source = "../lib" }
-- other/named.tfvars --
-- alone/main.tf --
provider "aws" {}
variable "a" {}
-- a.tfvars --
a = 1
-- b.tfvars --
b = 1
`

// describe words all that a group says of itself, and fails if it refers to anything outside itself.
func describe(t *testing.T, g *load.Group) string {
	member := func(m *module.Module) string {
		if !slices.Contains(g.Modules, m) {
			return "elsewhere"
		}
		return m.Name
	}
	file := func(f *module.File) string {
		if g.File(f.File) != f {
			t.Errorf("the group does not know %s", f.Path)
		}
		flags := marks(map[string]bool{"selected": f.Selected, "excluded": f.Excluded, "outside": f.Outside})
		return fmt.Sprintf("\n  %s%s of [%s] %q %v", f.Path, flags, list(f.Modules, member), f.Src, f.Directives)
	}
	call := func(c *module.Call) string { return member(c.Module) + ">" + member(c.Child) }
	return fmt.Sprintln(g.Errors) + list(g.Modules, func(m *module.Module) string {
		return fmt.Sprintln(
			showModule(m), m.Path, m.Selected, m.Root, m.Unit != nil, m.Locks["aws"], m.Errors, m.Has("variables.tf"),
			"calls:", list(m.Calls, call), "callers:", list(m.Callers, call),
			"variables:", list(m.Variables, func(d *module.Decl) string { return fmt.Sprint(member(d.Module), d.Ref, len(d.Blocks)) }),
			"names:", list(m.Files, func(f *module.File) string { return m.Names[f] }), list(m.VarFiles, showVarFile),
			list(m.Files, file), list(m.VarFiles, func(v *module.VarFile) string { return file(v.File) }),
		)
	})
}

func contentsOf(archive string) map[string][]byte {
	contents := map[string][]byte{}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		contents[f.Name] = f.Data
	}
	return contents
}

func TestEditedIsAsIfLoaded(t *testing.T) {
	requests := map[string]load.Request{
		"all":      {},
		"one file": {Paths: []string{"app/main.tf"}},
		"named":    {VarFiles: []string{"other/named.tfvars"}, Together: true},
		"excluded": {Exclude: []string{"variables.tf", "lib"}},
	}
	for name, edits := range map[string]string{
		"nothing":                   "",
		"a file":                    "-- lib/main.tf --\nvariable \"tags\" {} # tagfix:ignore a\n",
		"to nothing":                "-- lib/main.tf --\n",
		"to what does not parse":    "-- lib/main.tf --\n{\n-- app/terraform.tfvars --\n{\n",
		"a linked file":             "-- lib/versions.tf --\nvariable \"tags\" {}\n",
		"a named file":              "-- other/named.tfvars --\na = 2\n",
		"a borrowed file":           "-- a.tfvars --\na = 2\n",
		"which file can be adopted": "-- a.tfvars --\nc = 1\n-- b.tfvars --\na = 1\n",
		"new files":                 "-- app/variables.tf --\nvariable \"b\" {}\n-- app/a.tf --\n-- app/a_override.tf --\n",
		"no Terraform file":         "-- app/README.md --\n",
	} {
		for scope, request := range requests {
			t.Run(name+"/"+scope, func(t *testing.T) {
				loaded := loadtest.Load(t, request, estate+edits).Groups
				for i, g := range loadtest.Load(t, request, estate).Groups {
					before := describe(t, g)
					edited := g.Edited(contentsOf(edits))
					again := edited.Edited(nil)
					got := describe(t, edited)
					want := describe(t, loaded[i])
					if got != want {
						t.Errorf("got\n%s\nwant\n%s", got, want)
					}
					edited.Release()
					if after := describe(t, g); after != before {
						t.Errorf("the original became\n%s\nfrom\n%s", after, before)
					}
					g.Release()
					if got, want := describe(t, again), describe(t, loaded[i]); got != want {
						t.Errorf("edited twice, got\n%s\nwant\n%s", got, want)
					}
				}
			})
		}
	}
}

func TestEditedParsesOnlyWhatChanged(t *testing.T) {
	g := loadtest.Load(t, load.Request{Together: true}, estate).Groups[0]
	if !strings.Contains(describe(t, g), "vpc/sub+installed") {
		t.Fatal("the installed modules were not loaded")
	}
	for i, m := range g.Edited(contentsOf("-- lib/main.tf --\n")).Modules {
		for j, f := range m.Files {
			old := g.Modules[i].Files[j]
			if reused := f.File == old.File; f == old || reused == (f.Path == "lib/main.tf") {
				t.Errorf("%s: same File %v, same outline %v", f.Path, f == old, reused)
			}
		}
	}
}

func TestExpressionsReadEditedContents(t *testing.T) {
	m := loadtest.Group(t, "locals {}\n").Edited(contentsOf("-- main.tf --\n# new\n")).Modules[0]
	if got, err := m.FS.ReadFile(filepath.Join(m.Dir, "main.tf")); string(got) != "# new\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEditedText(t *testing.T) {
	g := loadtest.Load(t, load.Request{Paths: []string{"x/in.tf"}, Text: []byte("locals {}\n")}, "").Groups[0]
	m := g.Edited(contentsOf("-- x/in.tf --\nvariable \"tags\" {}\n")).Modules[0]
	if len(m.Files) != 1 || m.Variable("tags") == nil {
		t.Errorf("got %d files and %d variables", len(m.Files), len(m.Variables))
	}
}

// Groups share named and borrowed variable files. This is for the race detector.
func TestGroupsAreEditedAtOnce(t *testing.T) {
	var all sync.WaitGroup
	for _, g := range loadtest.Load(t, load.Request{VarFiles: []string{"other/named.tfvars"}}, estate).Groups {
		all.Go(func() {
			g.Edited(contentsOf("-- a.tfvars --\na = 2\n")).Release()
			g.Release()
		})
	}
	all.Wait()
}
