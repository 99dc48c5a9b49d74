package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/git"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryKey(t *testing.T) {
	src, err := os.ReadFile("testdata/every-key.hcl")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	want := Config{Baseline: filepath.Join("infra", "baseline.json"), Options: analyze.Options{
		Sources: []string{"local.tags", "var.tags"}, LabelSources: []string{"var.labels"},
		Tags: map[string]string{"Owner": "platform", "Cost Centre": "0420", "Managed": "true"},
		ModuleInputs: []analyze.ModuleInput{
			{Source: "git::https://example.com/network.git*", Input: "common_tags"},
			{Source: "example/project/google", Input: "project_labels", Labels: true},
		},
		NoHoist: true, CreateDefaultTags: true, SourceWins: true, AllowReplace: true,
		Follow:    []string{"launch_template", "volumes", "aks_node_pool"},
		Partition: "aws-iso", ISOUntaggable: []string{"aws_sqs_queue"}, ISOTaggable: []string{"aws_iam_instance_profile"},
		IgnoreKeys: []analyze.IgnoreKey{
			{Key: "Creator"}, {Key: "kubernetes.io/"},
			{Key: "CreatedOn", Providers: []string{"azurerm"}, Types: []string{"azurerm_storage_*"}},
		},
		IgnoreInProvider: true, Narrow: true,
		Require: []analyze.Requirement{{Key: "Owner"}, {
			Key: "Stage", OneOf: []string{"prod", "test"}, Pattern: regexp.MustCompile("^[a-z]+$"),
			Types: []string{"aws_*"}, Except: []string{"aws_iam_role"},
		}, {Key: "Note", Optional: true}},
		Only: []analyze.Rule{"missing-tags", "missing-key"}, Disable: []analyze.Rule{"unknown"},
		Skip: []string{"aws_iam_*"}, Exclude: []string{"examples/**"},
		Policies: []string{filepath.Join("infra", "policy", "tags.json")},
		VarFiles: []string{filepath.Join("infra", "prod.tfvars")},
		Schemas:  []string{"schema.json"},

		PolicyScopes: []string{"/subscriptions/1"}, PolicyAudit: true,
		ResourceTags: []analyze.ResourceTags{{Type: "hcloud_*", Attribute: "labels"}},
	}}
	for name, text := range map[string]string{
		"plain":            string(src),
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(string(src), "\n", "\r\n"),
		"no final newline": strings.TrimSpace(string(src)),
	} {
		got, err := Load(write(t, filepath.Join("infra", FileName), text))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: error %v\n got %+v\nwant %+v", name, err, got, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	t.Chdir(t.TempDir())
	for src, want := range map[string]string{
		`sorce = "var.tags"`:                      `.tagfix.hcl:1:1: unknown key "sorce"; did you mean "source"?`,
		"\ufeffvar-files = []":                    `1:1: unknown key "var-files"; did you mean "var_files"?`,
		`requires "A" {}`:                         `1:1: unknown block "requires"; did you mean "require"?`,
		"require \"A\" {\n  oneof = []\n}":        `2:3: unknown key "oneof"; did you mean "one_of"?`,
		`require "A" { values = [] }`:             `the choices are except, one_of, optional, pattern, types`,
		`require "A" { one_of = [] }`:             `1:24: one_of allows no value`,
		`require "A" { pattern = "(" }`:           `1:25: pattern is not a regular expression`,
		`require {}`:                              `require takes one name`,
		`require = ["A"]`:                         `require is a block`,
		`tags {}`:                                 `tags is not a block`,
		`tags = ["A"]`:                            `1:8: tags must be a map`,
		`tags = { A = a }`:                        `1:14: the value of "A" must be a string`,
		`tags = { A = null }`:                     `the value of "A" must be a string`,
		`tags = { (a) = "1" }`:                    `a tag's key must be a name`,
		`tags = { A = "1", "A" = "2" }`:           `1:19: "A" is set twice`,
		`hoist = "no"`:                            `1:9: hoist must be true or false`,
		`skip = ["a", 1]`:                         `1:14: skip must be a string in quotes, or a list of them`,
		`skip = "${a}"`:                           `skip must be a string`,
		`exclude = [""]`:                          `exclude has a blank value`,
		`baseline = ["a"]`:                        `baseline must be a string`,
		`source = merge(a, b)`:                    `source must be a reference`,
		`only = ["missing-tag"]`:                  `1:9: unknown rule "missing-tag"; did you mean "missing-tags"?`,
		`ignore_key "A" { providers = "azure" }`:  `did you mean "azurerm"?`,
		`module "a" {}`:                           `name the module's input`,
		`module "a" { tags = "var.tags" }`:        `"var.tags" is not the name of an input`,
		`resource "a" {}`:                         `name the argument`,
		`resource "a_[" { tags = "b" }`:           `1:1: resource "a_[": that is not a resource type`,
		`resource "a_b.c" { tags = "b" }`:         `that is not a resource type`,
		`resource "a" { tags = "b = 1" }`:         `"b = 1" is not the name of an argument`,
		"narrow = true\nignore_all_tags = true\n": `narrow undoes`,
		"a = 1\nb = 2\n":                          "\n.tagfix.hcl:2:1: unknown key",
		"# a\rhoist = false\r":                    "carriage return",
		"skip = [":                                ".tagfix.hcl:1:",
		"\xff\xfea\x00=\x001\x00":                 "UTF-16",
		"skip = " + strings.Repeat("[", 1e6):      "limit",
	} {
		_, err := Load(write(t, FileName, src))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %q", src, err, want)
		}
	}
}

func TestFind(t *testing.T) {
	top := t.TempDir()
	repo := filepath.Join(top, "repo")
	write(t, filepath.Join(top, FileName), "")
	write(t, filepath.Join(top, tflintFileName), "")
	write(t, filepath.Join(repo, ".git"), "gitdir: elsewhere")
	team := filepath.Dir(write(t, filepath.Join(repo, "team", FileName), ""))
	tflint := write(t, filepath.Join(team, tflintFileName), "")
	for name, c := range map[string]struct{ got, want string }{
		"the git root ends the walk": {FindRoot(filepath.Join(repo, "a")), repo},
		"the nearest config":         {FindRoot(filepath.Join(team, "a")), team},
		"git only":                   {filename.Nearest(team, git.IsTop), repo},
		"the nearest tflint":         {FindTFLint(filepath.Join(team, "a"), repo), tflint},
		"no tflint above the root":   {FindTFLint(filepath.Join(repo, "a"), repo), ""},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
}

func TestTFLint(t *testing.T) {
	path := filepath.Join(t.TempDir(), tflintFileName)
	got, err := LoadTFLint(write(t, path, `
plugin "aws" { enabled = true }
rule "terraform_naming_convention" {
  enabled = true
  tags    = ["No"]
}
rule "aws_resource_missing_tags" {
  enabled = true
  tags    = ["Owner", "Stage"]
  exclude = ["aws_autoscaling_group"]
}
rule "azurerm_resource_missing_tags" {
  enabled = false
  tags    = ["Off"]
}`))
	owner := analyze.Requirement{
		Key: "Owner", Types: []string{"aws_*"}, Except: []string{"aws_autoscaling_group"},
		TFLintRule: "aws_resource_missing_tags",
	}
	stage := owner
	stage.Key = "Stage"
	if want := []analyze.Requirement{owner, stage}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if got, err := LoadTFLint(write(t, path, `plugin "aws" {`)); got != nil || err != nil {
		t.Errorf("broken, with no tags rule: got %v, %v", got, err)
	}
	if _, err := LoadTFLint(write(t, path, `rule "aws_resource_missing_tags" {`)); err == nil {
		t.Error("a broken tags rule was passed over")
	}
	unmarkedUTF16 := strings.Join(strings.Split(`rule "aws_resource_missing_tags" {}`, ""), "\x00") + "\x00"
	if _, err := LoadTFLint(write(t, path, unmarkedUTF16)); err == nil {
		t.Error("a tags rule in UTF-16 was passed over")
	}
}

func TestStarter(t *testing.T) {
	odd := "a \"b\"\n${c} %{d} \\"
	s := Starter{
		Conventions: analyze.Conventions{
			Found: map[string]int{odd: 8}, Resources: 9, Demonstrations: []string{"a[1]/examples"},
			IgnoredKeys: []string{odd, ""}, CommonKeys: []string{"Owner", odd},
		},
		TFLint: []analyze.Requirement{{Key: "Owner", Types: []string{"aws_*"}, Except: []string{"aws_vpc"}}},
	}
	path := filepath.Join(t.TempDir(), FileName)
	if err := s.Create(path); err != nil {
		t.Fatal(err)
	}
	if err := (Starter{}).Create(path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("second Create: got %v, want ErrExist", err)
	}
	want := Config{Options: analyze.Options{
		Sources: []string{"auto"}, Exclude: []string{`a[[]1]/examples/**`},
	}}
	if got, err := Load(path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}

	uncommented := regexp.MustCompile(`(?m)^# (require|ignore_keys|  [a-z]|\})`).ReplaceAllString(string(s.render()), "$1")
	want.Require = []analyze.Requirement{s.TFLint[0], {Key: odd}}
	want.IgnoreKeys = []analyze.IgnoreKey{{Key: odd}}
	if got, err := Load(write(t, path, uncommented)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("uncommented: got %+v, %v; want %+v", got, err, want)
	}

	want = Config{Options: analyze.Options{Sources: []string{"auto"}}}
	if got, err := Load(write(t, path, string(Starter{}.render()))); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("empty project: got %+v, %v; want %+v", got, err, want)
	}
}
