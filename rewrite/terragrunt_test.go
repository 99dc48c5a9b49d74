package rewrite_test

import (
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/rewrite"
)

// FuzzGeneratedCode puts its input in the heredoc from which Terragrunt generates a provider. Whatever is there,
// the edits must leave the unit's file valid, and a second run must have nothing to do.
func FuzzGeneratedCode(f *testing.F) {
	const defaults = "provider \"aws\" {\n  default_tags {\n    tags = %s\n  }\n}\n"
	for _, tags := range []string{
		`{ Owner = "a" }`, "${jsonencode(local.tags)}", "{\n      Owner = \"${local.owner}-$${x}\"\n    }",
		"{\n%{ if local.owner != \"\" ~}\n      Owner = \"a\"\n%{ endif ~}\n    }",
		"{\n%{ for k, v in local.tags }\n      ${k} = \"${v}\"\n%{ endfor }\n    }",
	} {
		f.Add(strings.Replace(defaults, "%s", tags, 1), false)
		f.Add(strings.Replace(defaults, "%s", tags, 1), true)
	}
	f.Fuzz(func(t *testing.T, code string, indented bool) {
		dir := t.TempDir()
		marker := map[bool]string{false: "<<END", true: "<<-END"}[indented]
		writeFile(t, dir, "main.tf", "resource \"aws_sqs_queue\" \"a\" {}\n")
		writeFile(t, dir, "terragrunt.hcl", "locals {\n  owner = \"a\"\n  tags  = { Owner = \"a\" }\n}\n\n"+
			"generate \"provider\" {\n  path     = \"provider.tf\"\n  contents = "+marker+"\n"+code+"\nEND\n}\n")
		for run := range 2 {
			result, err := analyze.Run(analyze.Options{Dir: dir, Root: dir, Sources: []string{"auto"}, Tags: map[string]string{"Team": "${b}"}})
			if err != nil {
				t.Fatal(err)
			}
			changes, err := rewrite.Apply(result.Findings)
			if err != nil || (run > 0 && len(changes) > 0) {
				t.Fatalf("run %d: %d changes, and %v", run+1, len(changes), err)
			}
			for _, c := range changes {
				writeFile(t, dir, c.File.Path, string(c.Content))
			}
		}
	})
}
