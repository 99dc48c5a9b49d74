package analyze

import (
	"slices"
	"testing"
)

func TestGlobsOfTypesMatchAlike(t *testing.T) {
	for class, matches := range map[string]bool{"[s]": true, "[r-t]": true, "[^s]": false} {
		// The queue is on the built-in ISO list, so iso_untaggable needs a type that is not.
		const listed, unlisted = "aws_sqs_queue", "aws_subnet"
		globs := []string{"aws_" + class + "qs_queue", "aws_" + class + "ubnet"}
		for name, tt := range map[string]struct {
			o      Options
			kind   string
			rule   Rule
			exempt bool // a match takes the finding away
		}{
			"require":        {Options{Require: []Requirement{{Key: "K", Types: globs}}}, listed, MissingKey, false},
			"except":         {Options{Require: []Requirement{{Key: "K", Except: globs}}}, listed, MissingKey, true},
			"ignore key":     {Options{IgnoreKeys: []IgnoreKey{{Key: "K", Types: globs}}}, listed, MissingIgnore, false},
			"skip":           {Options{Skip: globs}, listed, MissingTags, true},
			"iso_taggable":   {Options{Partition: "aws-iso", ISOTaggable: globs}, listed, PartitionUnsupported, true},
			"iso_untaggable": {Options{Partition: "aws-iso", ISOUntaggable: globs}, unlisted, PartitionUnsupported, false},
		} {
			code := `resource "` + tt.kind + `" "a" { tags = { A = "a" } }`
			tt.o.Dir = t.TempDir()
			tt.o.Paths = []string{"main.tf"}
			tt.o.Text = []byte(code)
			tt.o.Only = []Rule{tt.rule}
			result, err := Run(tt.o)
			if err != nil {
				t.Fatal(err)
			}
			if found := slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Rule == tt.rule }); found != (matches != tt.exempt) {
				t.Errorf("%s in %s: %s found is %t", class, name, tt.rule, found)
			}
		}
	}
}
