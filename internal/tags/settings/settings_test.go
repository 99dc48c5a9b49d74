package settings

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/cfn"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/tags/diag"
)

func TestCheck(t *testing.T) {
	for want, s := range map[string]*Settings{
		`<nil> []`:                              {Rules: []string{"a"}, Only: []string{"a"}, Follow: []string{"volumes"}, Partition: "aws-iso"},
		`there is no rule "b"`:                  {Rules: []string{"a"}, Disable: []string{"b"}},
		`follow "disks": use one of`:            {Follow: []string{"disks"}},
		`partition "eu": not an AWS partition`:  {Partition: "eu"},
		`--narrow undoes --ignore-all-tags`:     {Narrow: true, IgnoreAllTags: true},
		`--narrow needs the keys`:               {Narrow: true},
		`require "K": "a[" is not a valid glob`: {Require: []require.Rule{{Key: "K", Except: []string{"a["}}}},
		`<nil> ["a[" is not a valid glob`:       {IgnoreKeys: []IgnoreKey{{Key: "K", Types: []string{"a["}}}},
		`tag " ": the key is blank`:             {paths: []pathBlock{{values: []Value{{Key: " "}}}}},
		`tag "AWS:a": the key is blank, or has`: {paths: []pathBlock{{values: []Value{{Key: "AWS:a"}}}}},
	} {
		err := s.Check()
		if got := fmt.Sprint(err, s.Notices); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCheckDropsForbiddenTags(t *testing.T) {
	s := &Settings{Require: []require.Rule{{Key: "Stage", OneOf: []string{"prod"}}}}
	err := cmp.Or(s.AddPath("", Given{Tags: map[string]string{"Stage": "dev", "App": "dev"}}), s.Check())
	const want = `<nil> [App] [tag "Stage" is not added, since its value is not one of prod]`
	if got := fmt.Sprint(err, s.AskedKeys(), s.Notices); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSetSources(t *testing.T) {
	for given, want := range map[string]string{
		"":                   "var.labels",
		"local.a var.b":      "local.a var.b",
		"module.a.b":         "module.a.b var.labels",
		"auto data.a.b.tags": "auto data.a.b.tags var.labels",
		"var.settings.tags":  "var.settings.tags var.labels",
		"var":                "", "module.a": "", "data.a.b": "", `var.a["b"]`: "", "var..a": "",
	} {
		var s Settings
		err := s.SetSources(nil, strings.Fields(given))
		var got []string
		for _, r := range s.Sources[catalog.Labels] {
			got = append(got, r.Text)
		}
		if strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q and %v, want %q", given, got, err, want)
		}
	}
}

func TestAddIgnoreKey(t *testing.T) {
	for _, tt := range []struct{ key, providers, want string }{
		{"a", "azapi google", "{a false [azure google] [] [] false} does not cover a/b"},
		{"a*", "", "{a true [] [] [] false} covers a/b"},
		{"a/", "aws", "{a/ true [aws] [] [] false} covers a/b"},
		{"*", "", `ignore key "*" is empty`},
		{"a*", "azurerm", `ignore key "a*": azurerm cannot ignore keys by prefix`},
		{"a", "example", `ignore key "a": provider "example" is not one of`},
	} {
		var s Settings
		got := fmt.Sprint(s.AddIgnoreKey(tt.key, strings.Fields(tt.providers), nil))
		for _, k := range s.IgnoreKeys {
			got = fmt.Sprint(k, map[bool]string{true: " covers a/b", false: " does not cover a/b"}[k.Covers("a/b")])
		}
		if !strings.HasPrefix(got, tt.want) {
			t.Errorf("got %s, want %s", got, tt.want)
		}
	}
}

func TestSharedStackTags(t *testing.T) {
	tags := map[string]string{"Stage": "prod"}
	described := cfn.Input{Stacks: []cfn.Stack{{Tags: tags, Described: true}}}
	for n, tt := range []struct {
		s    *Settings
		want map[string]string
	}{
		{&Settings{Stacks: described}, tags},
		{&Settings{Stacks: described, Only: []string{diag.StackTags.Name}}, tags},
		{&Settings{Stacks: described, Only: []string{diag.MissingTags.Name}}, nil},
		{&Settings{Stacks: described, Disable: []string{diag.StackTags.Name}}, nil},
		{&Settings{Stacks: cfn.Input{Stacks: []cfn.Stack{described.Stacks[0], {Name: "undescribed"}}}}, nil},
	} {
		if got := tt.s.SharedStackTags(); !maps.Equal(got, tt.want) {
			t.Errorf("case %d: got %v, want %v", n, got, tt.want)
		}
	}
}

func TestErrorsNameFilesAsTheUserDid(t *testing.T) {
	s := &Settings{Dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(s.Dir, "cut.json"), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, read := range []func([]string) error{s.ReadSchemas, s.ReadPolicies, s.ReadStacks} {
		for _, name := range []string{"absent.json", "cut.json"} {
			if got := fmt.Sprint(read([]string{name})); !strings.HasPrefix(got, name) {
				t.Errorf("got %s, want an error that starts with %s", got, name)
			}
		}
	}
}
