//go:build acceptance

package report

import (
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tagfix/tagfix/analyze"
)

func TestSARIFIsValid(t *testing.T) {
	path := os.Getenv("TAGFIX_SARIF_SCHEMA")
	if path == "" {
		t.Fatal("set TAGFIX_SARIF_SCHEMA to the path of sarif-schema-2.1.0.json")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(path)
	must(t, err)
	validate := func(text string) error {
		doc, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		must(t, err)
		return schema.Validate(doc)
	}
	for name, r := range map[string]*Report{
		"sample": sample(),
		"empty":  {},
		"markup": filledWith(markup + "\x1b\xff\\%"),
		"no position": {
			Findings: []analyze.Finding{{Rule: "unexpected-change", Severity: analyze.Error, File: "plan.json"}},
			Errors:   []analyze.FileError{{Message: "x"}},
		},
	} {
		if err := validate(render(t, "sarif", r, Options{Verbose: true})); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if validate(strings.Replace(render(t, "sarif", sample(), Options{}), "deletedRegion", "region", 1)) == nil {
		t.Error("the schema accepts a broken fix; is it the right file?")
	}
}
