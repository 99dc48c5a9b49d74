package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// These targets run the whole command, so that what a parser lets through is used too. It may be refused, but must not crash the run.

const fuzzedModule = `provider "aws" {}
variable "tags" {
  type    = map(string)
  default = { env = "prd" }
}
resource "aws_instance" "web" {
  tags        = merge(var.tags, { Owner = "ops" })
  volume_tags = var.tags
}
resource "google_storage_bucket" "logs" {}
`

func mustNotCrash(t *testing.T, files map[string]string, args ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	files["app/main.tf"] = fuzzedModule
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var output strings.Builder
	run(args, nil, &output, &output)
	if strings.Contains(output.String(), "this is a fault in tagfix") {
		t.Error(&output)
	}
}

func FuzzFlagValues(f *testing.F) {
	examples := [][2]string{
		{"at", "aws_instance.*:volume_tags"}, {"tag", "Team=web"}, {"tag-expr", "Stack=upper(dir)"}, {"set-expr", `Owner=var.tags["env"]`},
		{"set-value", "Owner=web"}, {"rename-key", "env=Stage"}, {"replace-value", "env=prd=prod"}, {"remove-key", "O*"},
		{"add-map", `{ A = "b" }`}, {"drop-map", "var.tags"}, {"require", "env=prod,test"}, {"source", "module.label.tags"},
		{"skip", "aws_[a-z]*"}, {"exclude", "app/**"}, {"ignore-key", "kubernetes.io/"},
	}
	for n, example := range examples {
		f.Add(uint8(n), example[1], uint8(n+1))
	}
	f.Add(uint8(5), "env=\xdatage", uint8(0))
	f.Fuzz(func(t *testing.T, flag uint8, value string, otherFlag uint8) {
		name := examples[int(flag)%len(examples)][0]
		other := examples[int(otherFlag)%len(examples)]
		mustNotCrash(t, map[string]string{}, "--"+name, value, "--"+other[0], other[1])
	})
}

func FuzzConfig(f *testing.F) {
	f.Add("tags = { Team = \"web\", Stack = replace(dir, \"/a/\", \"\") }\nrename_keys = { env = \"Stage\" }\nremove_keys = \"O*\"")
	f.Add("source = auto\npath \"a*\" {\n  set_values = { Owner = match[0] }\n  require \"env\" {\n    pattern = \"^p\"\n  }\n}")
	f.Add("environment \"prod\" {\n  var_files = \"prod.tfvars\"\n  workspace = \"prod\"\n}\nreplace_values = { env = { prd = \"prod\" } }")
	f.Add("baseline = \"empty.json\"\ncreate_default_tags = true\nremove_keys = \"env\"\ntags = { Team = var.tags.env }")
	f.Fuzz(func(t *testing.T, config string) {
		mustNotCrash(t, map[string]string{
			".tagfix.hcl": config, "app/prod.tfvars": `tags = { env = "prod" }`, "empty.json": `{"version": 1, "findings": []}`,
		})
	})
}

func FuzzTerragruntSources(f *testing.F) {
	const stack = "unit \"a\" {\n  source = \"../unit\"\n  path   = \"a\"\n  values = { tags = { A = \"b\" } }\n}\n"
	f.Add(stack, "${get_terragrunt_dir()}/../../..//app")
	f.Add(stack, "tfr:///terraform-aws-modules/vpc/aws?version=5.0.0")
	f.Add("stack \"s\" {\n  source = \".\"\n  path   = \"s\"\n}\n", "git::https://example.com/a.git//b?ref=${values.ref}")
	f.Fuzz(func(t *testing.T, stack, source string) {
		unit := "terraform {\n  source = \"" + source + "\"\n}\ninputs = {\n  tags = values.tags\n}\n"
		mustNotCrash(t, map[string]string{"live/terragrunt.stack.hcl": stack, "unit/terragrunt.hcl": unit}, "--source", "auto", "--tag", "Team=web")
	})
}
