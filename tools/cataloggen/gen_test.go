package cataloggen

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// googleSchema takes "TYPE ATTRIBUTE..." for each type; the attributes are maps of strings.
func googleSchema(types ...string) string {
	var resources []string
	for _, row := range types {
		fields := strings.Fields(row)
		var attributes []string
		for _, name := range fields[1:] {
			attributes = append(attributes, fmt.Sprintf(`%q:{"type":["map","string"],"optional":true}`, name))
		}
		resources = append(resources, fmt.Sprintf(`%q:{"block":{"attributes":{%s}}}`, fields[0], strings.Join(attributes, ",")))
	}
	return `{"format_version":"1.0","provider_schemas":{"hashicorp/google":{"resource_schemas":{` + strings.Join(resources, ",") + `}}}}`
}

func TestGenerate(t *testing.T) {
	schemas := writeFiles(t, map[string]string{
		"google-4.0.0.json":  googleSchema("google_old labels", "google_gains", "google_config labels"),
		"google-5.9.0.json":  googleSchema("google_old labels effective_labels", "google_gains", "google_config labels"),
		"google-5.10.0.json": googleSchema("google_old labels effective_labels", "google_gains labels effective_labels", "google_new labels effective_labels"),
	})
	azapi := writeFiles(t, map[string]string{"internal/azure/generated/a/types.json": `[
		{"$type":"ObjectType"},
		{"$type":"ArrayType"},
		{"$type":"ObjectType","properties":{"tags":{"type":{"$ref":"#/0"},"flags":0}}},
		{"$type":"ObjectType","properties":{"tags":{"type":{"$ref":"#/0"},"flags":2}}},
		{"$type":"ObjectType","properties":{"tags":{"type":{"$ref":"#/1"},"flags":0}}},
		{"$type":"DiscriminatedObjectType","baseProperties":{"tags":{"type":{"$ref":"#/0"},"flags":0}}},
		{"$type":"ResourceType","name":"A/gains@2020","body":{"$ref":"#/0"}},
		{"$type":"ResourceType","name":"A/gains@2021","body":{"$ref":"#/2"}},
		{"$type":"ResourceType","name":"A/readOnly@2021","body":{"$ref":"#/3"}},
		{"$type":"ResourceType","name":"A/list@2021","body":{"$ref":"#/4"}},
		{"$type":"ResourceType","name":"A/kinds@2021","body":{"$ref":"#/5"}}]`})
	out := t.TempDir()
	if err := run(schemas, azapi, "", out); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"types.txt": typesHeader + `# google 4.0.0 5.9.0 5.10.0
google_config -
google_gains ..5.9.0=- 5.10.0..=labels+defaults
google_new labels+defaults
google_old ..4.0.0=labels 5.9.0..=labels+defaults
`,
		"azapi.txt": azapiHeader + "a/gains tags 2020\na/kinds tags\na/list -\na/readonly -\n",
	} {
		if got, err := os.ReadFile(filepath.Join(out, file)); err != nil || string(got) != want {
			t.Errorf("%s: got (%v)\n%s\nwant\n%s", file, err, got, want)
		}
	}
}

func TestBadSamples(t *testing.T) {
	for file, want := range map[string]string{
		"notes.txt":      "no schemas",
		"schema.json":    "PROVIDER-VERSION.json",
		"aws-5.0.0.json": "holds provider google",
	} {
		_, err := typesTable(writeFiles(t, map[string]string{file: googleSchema("google_a")}))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}
