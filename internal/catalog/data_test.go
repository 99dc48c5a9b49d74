package catalog

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog/datafile"
	"github.com/tagfix/tagfix/internal/catalog/remote"
	"github.com/tagfix/tagfix/internal/glob"
)

// Lookups trust the tables, so a slip in an edited file has to be caught here.
func TestTablesAreSortedAndWellFormed(t *testing.T) {
	const name, number = `[a-z][a-z0-9_]*`, `\d+\.\d+\.\d+`
	const path = name + `(\.` + name + `)*`
	const tags = `(-|` + path + `(\+blocks|\+list)?(\+defaults)?(\+namespaced)?(\+replaced|\+unsure)?)`
	const history = tags + `|\.\.(` + number + `=` + tags + ` ` + number + `\.\.)+=` + tags
	rows := map[string]string{
		"azapi.txt":             `(tags|-)( \S+)*`,
		"config-types.txt":      name + `( ` + name + `)*`,
		"exceptions.txt":        `-|` + path,
		"followers.txt":         name + ` ` + path + `( \S+)?`,
		"unknowns.txt":          `([!=?](\*|[\w.]+#?) ?)*`,
		"iso-fallback.txt":      ``,
		"last-releases.txt":     number + `( ` + number + `)*`,
		"limits.txt":            `((count=\d+|key-length=\d+|fold-case) ?)+`,
		"partitions.txt":        `[a-z-]+-`,
		"policy-types.txt":      name + `( ` + name + `)*`,
		"replaced.txt":          `(([<>]\d+\.\d+|` + name + `) ?)*`,
		"source-types.txt":      history,
		"tagless-providers.txt": ``,
		"tags-since.txt":        number,
		"types.txt":             history,
		"unsure.txt":            ``,
		"volatile.txt":          name + `( ` + name + `)*`,
	}
	files, err := filepath.Glob("data/*.txt")
	files = slices.DeleteFunc(files, func(file string) bool { // these have tests of their own
		return slices.Contains([]string{"services.txt", "aws-characters.txt", "selectors.txt", "imports.txt"}, filepath.Base(file))
	})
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
		for key, fields := range datafile.Table(text).Rows() {
			if _, found := datafile.Table(text).Find(key); key <= previous || !found {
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
	for _, facts := range []datafile.Table{tagsSinceTable, unsureTable, volatileTable, isoFallbackTable, limitsTable, followersTable} {
		for name := range facts.Rows() {
			if lookup(t, New(), name, "").Path == nil {
				t.Errorf("%s takes no tags", name)
			}
		}
	}
	for name := range unknownsTable.Rows() {
		if strings.HasPrefix(name, "aws_") {
			lookup(t, New(), name, "")
		}
	}
}

func TestServiceFacts(t *testing.T) {
	var names []string
	for name := range (typesTable + sourceTypesTable).Rows() {
		names = append(names, name)
	}
	for name, row := range followersTable.Rows() {
		names = append(names, name+"."+strings.Fields(row)[0])
	}
	for _, f := range facts() {
		for _, pattern := range f.Types {
			_, isModule := new(remote.Cache).Lookup(strings.TrimPrefix(pattern, "module:"), "")
			if !isModule && !slices.ContainsFunc(names, func(name string) bool { return glob.Type([]string{pattern}, name) }) {
				t.Errorf("%s names no type", pattern)
			}
		}
		switch f.Effect {
		case Keys, NotKeys, Values:
			if f.Rejects("owner") || f.Says == "" {
				t.Errorf("%s: it rejects a plain word, or says nothing", f.Types)
			}
		case Disrupts, Refuses:
			if f.Says == "" {
				t.Errorf("%s: it says nothing", f.Types)
			}
		case NoDefaults, Stamps, TagsOther, Shares, Computed, Count, HandsOn:
		default:
			t.Errorf("%s: unknown effect %q", f.Types, f.Effect)
		}
	}
}

func TestTypesComeFromTheListedSamples(t *testing.T) {
	samples, err := os.ReadFile("../../tools/cataloggen/samples.txt")
	if err != nil {
		t.Fatal(err)
	}
	versions := map[string]string{}
	for provider, version := range datafile.Table(samples).Rows() {
		versions[provider] += " " + version
	}
	for _, provider := range []string{"aws", "azurerm", "google"} {
		if header := "# " + provider + versions[provider] + "\n"; !strings.Contains(strings.ReplaceAll(string(typesTable), "\r", ""), header) {
			t.Errorf("data/types.txt lacks %q; generate it again", header)
		}
	}
}
