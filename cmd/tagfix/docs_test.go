package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/cli/config"
	"github.com/tagfix/tagfix/internal/cli/usage"
)

func manual(t *testing.T) (root string, pages []string) {
	t.Helper()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	pages, err = filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages in docs: %v", err)
	}
	return root, append(pages, filepath.Join(root, "README.md"))
}

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestDocsExamples goes through each page's code blocks in order. One marked
// file=NAME is written to the page's project; a console block is run there and
// must show its real output; the tagfix commands in a sh block must be well formed.
func TestDocsExamples(t *testing.T) {
	root, pages := manual(t)
	block := regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	for _, page := range pages {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Chdir(t.TempDir())
			if filepath.Dir(page) == root {
				t.Chdir(root)
			}
			text := readPage(t, page)
			fresh := block.ReplaceAllStringFunc(text, func(whole string) string {
				parts := block.FindStringSubmatch(whole)
				return "```" + parts[1] + "\n" + runExample(t, parts[1], parts[2]) + "```"
			})
			if *update {
				if err := os.WriteFile(page, []byte(fresh), 0o666); err != nil {
					t.Fatal(err)
				}
				return
			}
			sameText(t, "the page", text, fresh)
		})
	}
}

// runExample returns a code block as it should read.
func runExample(t *testing.T, kind, code string) string {
	t.Helper()
	if _, name, isFile := strings.Cut(kind, " file="); isFile {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(code), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	if command, isRun := strings.CutPrefix(code, "$ tagfix"); isRun && kind == "console" {
		command, _, _ = strings.Cut(command, "\n")
		var output strings.Builder
		if run(strings.Fields(command), nil, &output, &output) == exitTrouble {
			t.Errorf("tagfix%s fails:\n%s", command, &output)
		}
		return "$ tagfix" + command + "\n" + output.String()
	}
	for line := range strings.Lines(code) {
		if command, isRun := strings.CutPrefix(line, "tagfix "); isRun && kind == "sh" {
			command = command[:strings.IndexAny(command, "#>\\\n")]
			if _, err := parseFlags(strings.Fields(command)); err != nil {
				t.Errorf("tagfix %s: %v", command, err)
			}
		}
	}
	return code
}

func TestDocsNameEverything(t *testing.T) {
	root, _ := manual(t)
	expect := func(page, what, name string) {
		if !regexp.MustCompile("`" + regexp.QuoteMeta(name) + "[` ]").MatchString(readPage(t, filepath.Join(root, "docs", page))) {
			t.Errorf("docs/%s does not describe the %s %s", page, what, name)
		}
	}
	for _, group := range usage.Groups(&usage.Values{}) {
		for _, flag := range group.Flags {
			expect("usage.md", "flag", "--"+flag.Name)
		}
	}
	for _, rule := range config.RuleNames() {
		expect("usage.md", "rule", rule)
	}
	// The config package's tests keep this file in step with the keys that it reads.
	everyKey := filepath.Join(root, "internal", "cli", "config", "testdata", "every-key.hcl")
	if _, err := config.Load(everyKey); err != nil {
		t.Fatal(err)
	}
	for _, key := range regexp.MustCompile(`(?m)^[a-z_]+`).FindAllString(readPage(t, everyKey), -1) {
		expect("usage.md", "config key", key)
	}
}

func TestDocsLinks(t *testing.T) {
	_, pages := manual(t)
	for _, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(readPage(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			heading := "# " + strings.ReplaceAll(link[2], "-", " ") + "\n"
			text := strings.NewReplacer("-", " ", ".", "").Replace(strings.ToLower(readPage(t, target)))
			if link[2] != "" && !strings.Contains(text, heading) {
				t.Errorf("%s links to %s#%s, which has no such heading", filepath.Base(page), link[1], link[2])
			}
		}
	}
}
