package catalog

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog/table"
)

// Lookups trust the tables, so a slip in an edited file has to be caught here.
func TestTablesAreSortedAndWellFormed(t *testing.T) {
	const name, number = `[a-z][a-z0-9_]*`, `\d+\.\d+\.\d+`
	const path = name + `(\.` + name + `)*`
	const tags = `(-|` + path + `(\+defaults|\+blocks)?)`
	rows := map[string]string{
		"azapi.txt":             `(tags|-)( \S+)*`,
		"exceptions.txt":        `-|` + path,
		"followers.txt":         name + ` ` + path,
		"in-place.txt":          `!?` + name + `( !?` + name + `)*`,
		"iso-fallback.txt":      ``,
		"last-releases.txt":     number + `( ` + number + `)*`,
		"limits.txt":            `((count=\d+|key-length=\d+|fold-case) ?)+`,
		"partitions.txt":        `[a-z-]+-( iso)?`,
		"replaced.txt":          `(([<>]\d+\.\d+|` + name + `) ?)*`,
		"tagless-providers.txt": ``,
		"tags-since.txt":        number,
		"types.txt":             tags + `|\.\.(` + number + `=` + tags + ` ` + number + `\.\.)+=` + tags,
		"volatile.txt":          name + `( ` + name + `)*`,
	}
	files, err := filepath.Glob("data/*.txt")
	if err != nil || len(files)+1 != len(rows) {
		t.Fatalf("found %v (%v), want a file for each of %d formats", files, err, len(rows))
	}
	for _, file := range append(files, "schema/exceptions.txt") {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		format := regexp.MustCompile(`^(` + rows[filepath.Base(file)] + `)$`)
		previous := ""
		for key, fields := range table.Table(text).Rows() {
			if _, found := table.Table(text).Find(key); key <= previous || !found {
				t.Errorf("%s: %q is out of order", file, key)
			}
			if !format.MatchString(fields) {
				t.Errorf("%s: %s has the malformed fields %q", file, key, fields)
			}
			previous = key
		}
	}
}

func TestFactsNameRealTypes(t *testing.T) {
	for _, facts := range []table.Table{tagsSinceTable, volatileTable, isoFallbackTable, limitsTable, followersTable} {
		for name := range facts.Rows() {
			if lookup(t, New(), name, "").Path == nil {
				t.Errorf("%s takes no tags", name)
			}
		}
	}
	for name := range inPlaceTable.Rows() {
		if !strings.HasSuffix(name, "*") {
			lookup(t, New(), name, "")
		}
	}
}

func TestTypesComeFromTheListedSamples(t *testing.T) {
	samples, err := os.ReadFile("gen/samples.txt")
	if err != nil {
		t.Fatal(err)
	}
	versions := map[string]string{}
	for provider, version := range table.Table(samples).Rows() {
		versions[provider] += " " + version
	}
	for _, provider := range []string{"aws", "azurerm", "google"} {
		if header := "# " + provider + versions[provider] + "\n"; !strings.Contains(strings.ReplaceAll(string(typesTable), "\r", ""), header) {
			t.Errorf("data/types.txt lacks %q; generate it again", header)
		}
	}
}
