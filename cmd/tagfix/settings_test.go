package main

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/config"
)

func TestFlagsAreLaidOverTheConfig(t *testing.T) {
	configured := func() config.Config {
		return config.Config{Baseline: "old.json", Options: analyze.Options{
			Skip: []string{"a"}, NoHoist: true, Narrow: true,
			IgnoreKeys: []analyze.IgnoreKey{{Key: "A"}}, Disable: []analyze.Rule{analyze.HeldBack},
		}}
	}
	for args, change := range map[string]func(*config.Config){
		"":                    func(*config.Config) {},
		"--skip b --skip c":   func(s *config.Config) { s.Skip = []string{"b", "c"} },
		"--no-hoist=false":    func(s *config.Config) { s.NoHoist = false },
		"--baseline new.json": func(s *config.Config) { s.Baseline = "new.json" },
		"--ignore-key B":      func(s *config.Config) { s.IgnoreKeys = []analyze.IgnoreKey{{Key: "B"}} },
		"--ignore-all-tags": func(s *config.Config) {
			s.IgnoreAllTags = true
			s.Narrow = false
		},
		"--only held-back": func(s *config.Config) {
			s.Only = s.Disable
			s.Disable = []analyze.Rule{}
		},
	} {
		f, err := parseFlags(strings.Fields(args))
		check(t, err)
		want := configured()
		change(&want)
		want.Flags = append(want.Flags, strings.Fields(args)...)
		if got, err := f.layOver(configured()); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: error %v\n got %+v\nwant %+v", args, err, got, want)
		}
	}
}
