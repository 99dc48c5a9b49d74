// Package golden reads the cases in testdata/golden, for the tests that run them
// and the fuzzer that starts from them. The README there describes the format.
package golden

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// The sections that hold expectations. All others are the input tree.
const (
	reportSection = "want"
	diffSection   = "want.diff"
)

// A Case is one run of the command on a small tree.
type Case struct {
	Name  string
	Args  []string
	Files map[string]string // content by slash-separated path
	Links map[string]string // target by path
	// Report and Diff are what is expected, as [Visible] spells it.
	Report, Diff string

	path  string
	input *txtar.Archive
}

// Load reads every case in dir.
func Load(dir string) ([]*Case, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no cases", dir)
	}
	cases := make([]*Case, len(paths))
	for i, path := range paths {
		cases[i], err = read(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return cases, nil
}

func read(path string) (*Case, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// git may have checked the case out with CRLF.
	archive := txtar.Parse([]byte(strings.ReplaceAll(string(data), "\r\n", "\n")))
	_, command, _ := strings.Cut(strings.TrimSpace(string(archive.Comment)), "\n")
	words := splitWords(command)
	if len(words) == 0 || words[0] != "tagfix" {
		return nil, fmt.Errorf("want a line of description, then a tagfix command; got %q", archive.Comment)
	}
	c := &Case{
		Name: strings.TrimSuffix(filepath.Base(path), ".txtar"), Args: words[1:],
		Files: map[string]string{}, Links: map[string]string{},
		path: path, input: &txtar.Archive{Comment: archive.Comment},
	}
	for _, f := range archive.Files {
		switch f.Name {
		case reportSection:
			c.Report = string(f.Data)
		case diffSection:
			c.Diff = string(f.Data)
		default:
			c.input.Files = append(c.input.Files, f)
			if err := c.addFile(f.Name, string(f.Data)); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

func (c *Case) addFile(header, content string) error {
	if name, target, isLink := strings.Cut(header, " -> "); isLink {
		c.Links[name] = target
		return nil
	}
	name, marks, _ := strings.Cut(strings.TrimSuffix(header, ")"), " (")
	content = strings.ReplaceAll(content, "<CR>", "\r")
	for mark := range strings.FieldsSeq(marks) {
		switch mark {
		case "crlf":
			content = strings.ReplaceAll(content, "\n", "\r\n")
		case "bom":
			content = "\ufeff" + content
		case "no-final-newline":
			content = strings.TrimRight(content, "\r\n")
		default:
			return fmt.Errorf("%s: unknown mark %q; use crlf, bom or no-final-newline", name, mark)
		}
	}
	c.Files[name] = content
	return nil
}

// splitWords splits at white space, except inside single quotes.
func splitWords(line string) []string {
	quoted := false
	words := strings.FieldsFunc(line, func(r rune) bool {
		quoted = quoted != (r == '\'')
		return !quoted && (r == ' ' || r == '\n')
	})
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "'", "")
	}
	return words
}

// Visible spells out the characters that an editor would hide or drop.
func Visible(s string) string { return strings.NewReplacer("\r", "<CR>", "\ufeff", "<BOM>").Replace(s) }

// Update rewrites the case's file with new expectations.
func (c *Case) Update(report, diff string) error {
	c.Report = report
	c.Diff = diff
	files := append(slices.Clone(c.input.Files), txtar.File{Name: reportSection, Data: []byte(report)})
	if diff != "" {
		files = append(files, txtar.File{Name: diffSection, Data: []byte(diff)})
	}
	return os.WriteFile(c.path, txtar.Format(&txtar.Archive{Comment: c.input.Comment, Files: files}), 0o666)
}
