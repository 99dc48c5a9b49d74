package load_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// list words each element, and joins them with blanks.
func list[T any](elements []T, word func(T) string) string {
	words := make([]string, len(elements))
	for i, element := range elements {
		words[i] = word(element)
	}
	return strings.Join(words, " ")
}

// marks returns the names of the flags that are set, as "+a+b".
func marks(flags map[string]bool) string {
	var set []string
	for name, on := range flags {
		if on {
			set = append(set, "+"+name)
		}
	}
	slices.Sort(set)
	return strings.Join(set, "")
}

func showVarFile(v *module.VarFile) string {
	return v.Path + marks(map[string]bool{"auto": v.Auto, "named": v.Given, "borrowed": v.Borrowed})
}

func showModule(m *module.Module) string {
	return m.Name + marks(map[string]bool{"entry": m.Entry(), "partial": m.Partial, "installed": m.Installed})
}

// calling returns the file of a module in dir that calls the sources.
func calling(dir string, sources ...string) string {
	text := "-- " + dir + "/main.tf --\n"
	for i, source := range sources {
		text += fmt.Sprintf("module \"m%d\" { source = %q }\n", i, source)
	}
	return text
}

func TestFilesOfAModule(t *testing.T) {
	for _, tt := range []struct{ name, files, want string }{
		{"by name", "b.tf a.tf.json c.tofu", "a.tf.json b.tf c.tofu"},
		{"overrides last", "a_override.tf override.tf z.tf", "z.tf a_override.tf override.tf"},
		{".tofu hides .tf", "a.tf a.tofu b.tf", "a.tofu b.tf"},
		{"only in the same syntax", "a.tf a.tf.json a.tofu.json", "a.tf a.tofu.json"},
		{"not backups and notes", ".a.tf #a.tf# a.tf~ a.tf README.md", "a.tf"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			archive := ""
			for name := range strings.FieldsSeq(tt.files) {
				archive += "-- " + name + " --\n"
				if strings.HasSuffix(name, ".json") {
					archive += "{}\n"
				}
			}
			m := loadtest.Group(t, archive).Modules[0]
			if got := list(m.Files, func(f *module.File) string { return m.Names[f] }); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestOverrides(t *testing.T) {
	m := loadtest.Group(t, `
locals { a = "base" }
resource "aws_vpc" "v" {
  cidr_block = "base"
  tags       = var.base
  timeouts { create = "base" }
  lifecycle { ignore_changes = [tags] }
}
-- a_override.tf --
locals { a = "first" }
resource "aws_vpc" "v" {
  tags = "first"
  timeouts { delete = "first" }
}
-- override.tf --
resource "aws_vpc" "v" {
  tags = "last"
  lifecycle { ignore_changes = [] }
}
`).Modules[0]
	if len(m.Resources) != 1 {
		t.Fatalf("%d resources", len(m.Resources))
	}
	r := m.Resources[0]
	for _, tt := range []struct{ name, got, want string }{
		{"a local is replaced", syntax.Literal(m.Local("a")), "first"},
		{"other arguments stay", syntax.Literal(r.Attr("cidr_block")), "base"},
		{"the last file wins", syntax.Literal(r.Attr("tags")), "last"},
		{"a block is replaced whole", syntax.Literal(r.Nested("timeouts")[0].Attr("create")), ""},
		{"an empty list changes nothing", string(r.Lifecycle("ignore_changes").Text()), "[tags]"},
		{"what is overridden mentions nothing", fmt.Sprint(len(m.Mentions(r.Base().Attr("tags").Refs()[0]))), "0"},
	} {
		if tt.got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, tt.got, tt.want)
		}
	}
}

func TestGroups(t *testing.T) {
	shared := calling("a", "../lib") + calling("b", "../lib") + calling("c") + calling("lib")
	for _, tt := range []struct {
		name, archive string
		request       load.Request
		want          string
	}{
		{name: "calls join", archive: shared, want: "[a+entry b+entry lib] [c+entry]"},
		{name: "callers come first", archive: calling("a") + calling("z", "../a"), want: "[z+entry a]"},
		{"a path brings its callers", shared, load.Request{Paths: []string{"lib"}}, "[a+entry b+entry lib]"},
		{"but not those of what it calls", shared, load.Request{Paths: []string{"a/main.tf"}}, "[a+entry lib+partial]"},
		{name: "links join", archive: calling("a") + "-- b/x.tf -> ../a/main.tf --\n", want: "[a+entry b+entry]"},
		{name: "a call through a link", archive: calling("a", "../l") + calling("b") + "-- l -> b --\n", want: "[a+entry b]"},
		{name: "a call out of the project", archive: calling(".", "../out") + calling("../out"), want: "[.+entry ../out]"},
		{name: "a cycle is cut", archive: calling("a", "../b") + calling("b", "../a"), want: "[b+entry a]"},
		{name: "examples do not count", archive: calling(".") + calling("examples/x", "../.."), want: "[examples/x+entry .+entry]"},
		{name: "except among themselves", archive: calling("test/a", "../b") + calling("test/b"), want: "[test/a+entry test/b]"},
		{name: "a broken file still calls", archive: calling("a", "../b") + "{\n" + calling("b"), want: "[a+entry b]"},
		{name: "no files"},
		{"together", shared, load.Request{Together: true}, "[a+entry b+entry c+entry lib]"},
		{"together, of some paths", shared, load.Request{Together: true, Paths: []string{"c"}}, "[c+entry]"},
		{"together, with no files", "", load.Request{Together: true}, "[]"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			groups := loadtest.Load(t, tt.request, tt.archive).Groups
			if got := list(groups, func(g *load.Group) string { return "[" + list(g.Modules, showModule) + "]" }); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestCallers(t *testing.T) {
	g := loadtest.Group(t, calling("a", "../lib", "../lib/", "../missing")+calling("b", "../lib")+calling("lib"))
	got := list(loadtest.Module(t, g, "lib").Callers, func(c *module.Call) string { return c.Module.Name + ":" + c.Address() })
	if want := "a:module.m0 a:module.m1 b:module.m0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestVariableFiles(t *testing.T) {
	const root = "-- m/main.tf --\nprovider \"aws\" {}\nvariable \"a\" {}\n"
	for _, tt := range []struct{ name, archive, named, want string }{
		{
			"in Terraform's order", root + "-- m/z.auto.tfvars --\n-- m/a.auto.tfvars --\n-- m/terraform.tfvars --\n", "",
			"m/terraform.tfvars+auto m/a.auto.tfvars+auto m/z.auto.tfvars+auto",
		},
		{"others may apply", root + "-- m/prod.tfvars --\n-- m/env/a.auto.tfvars --\n", "", "m/prod.tfvars m/env/a.auto.tfvars"},
		{
			"named ones last, as given", root + "-- m/a.tfvars --\n-- m/b.tfvars --\n-- m/z.auto.tfvars --\n", "m/b.tfvars m/a.tfvars",
			"m/z.auto.tfvars+auto m/b.tfvars+named m/a.tfvars+named",
		},
		{"under no module, if it fits", root + "-- a.tfvars --\na = 1\n-- b.tfvars --\na = 1\nb = 1\n", "", "a.tfvars+borrowed"},
		{"another module's", root + calling("n") + "-- n/x.tfvars --\n", "n/x.tfvars", "n/x.tfvars+borrowed+named"},
		{
			"unless it has its own", root + calling("n") + "-- n/x.tfvars --\n-- m/x.tfvars --\n",
			"m/x.tfvars n/x.tfvars", "m/x.tfvars+named",
		},
		{"none for a called module", root + calling("n", "../m") + "-- x.tfvars --\na = 1\n", "x.tfvars", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			p := loadtest.Load(t, load.Request{Together: true, VarFiles: strings.Fields(tt.named)}, tt.archive)
			if got := list(loadtest.Module(t, p.Groups[0], "m").VarFiles, showVarFile); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestDirectivesOfALoadedFile(t *testing.T) {
	for _, tt := range []struct{ comment, want string }{
		{"# tagfix:ignore missing-tags", `[missing-tags] "" on "locals {}"`},
		{"# tagfix:ignore until=soon", `[] "until=soon" on "locals {}"`},
		{"# tagfix:ignore-file a,b", `[a b] "" on "# tagfix:ignore-file a,b\nlocals {}\n"`},
		{"# tagfix:ignored", ""},
		{"# see tagfix:ignore", ""},
	} {
		f := loadtest.Group(t, tt.comment+"\nlocals {}\n").Modules[0].Files[0]
		got := list(f.Directives, func(d module.Directive) string {
			return fmt.Sprintf("%v %q on %q", d.Rules, d.BadDate, f.Src[d.Covers.Start:min(d.Covers.End, len(f.Src))])
		})
		if got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.comment, got, tt.want)
		}
	}
}

func TestDataDirectory(t *testing.T) {
	installed := func(dataDir, from string) string {
		return "-- " + dataDir + "/modules/modules.json --\n" +
			`{"Modules": [{"Key": "m0", "Source": "acme/vpc/aws", "Dir": "` + from + `/modules/m0"}]}` + "\n" + calling(dataDir+"/modules/m0")
	}
	for _, tt := range []struct{ setting, archive, want string }{
		{"", installed("app/.terraform", ".terraform"), "app+entry m0"},
		{".data", installed("app/.terraform", ".terraform"), "app+entry"},
		{".data", installed("app/.data", ".data"), "app+entry m0"},
		{"build/data", installed("app/build/data", "build/data"), "app+entry m0"},
		{"../a", installed("a", "../a"), "app+entry m0"},
	} {
		request := load.Request{Together: true, Environ: []string{"TF_DATA_DIR=" + tt.setting}}
		g := loadtest.Load(t, request, calling("app", "acme/vpc/aws")+tt.archive).Groups[0]
		got := list(g.Modules, func(m *module.Module) string {
			if m.Installed {
				return filepath.Base(m.Dir)
			}
			return showModule(m)
		})
		if got != tt.want {
			t.Errorf("TF_DATA_DIR=%s: got %s, want %s", tt.setting, got, tt.want)
		}
	}
}
