package catalog

import (
	"path"
	"regexp"
	"strings"
)

// A SelectorForm says how an argument names the tags that it selects by.
type SelectorForm string

// The forms. data/selectors.txt describes each.
const (
	SelectsByMap  SelectorForm = "map"
	SelectsByKey  SelectorForm = "key"
	SelectsByKeys SelectorForm = "keys"
	SelectsInText SelectorForm = "text"
)

// A Selector is a kind of place that picks something by its tags.
type Selector struct {
	Form    SelectorForm
	Type    string // a glob; empty for any block
	Path    string // the end of the argument's path; for SelectsByKeys, the name of the filter
	Values  string // the argument beside it that holds the values
	Pattern *regexp.Regexp
	Words   []string // if there are any, each match of the pattern holds one. They are far cheaper to look for
}

// Selectors reads the table of them.
func Selectors() (all []Selector) {
	for line := range strings.Lines(selectorsText) {
		fields := strings.Fields(line)
		switch {
		case len(fields) == 0 || fields[0] == "#":
		case fields[0] == "json":
			all = append(all, Selector{Form: SelectsInText, Type: fields[1], Path: fields[2], Pattern: regexp.MustCompile(fields[3])})
		case fields[0] == string(SelectsInText):
			all = append(all, Selector{Form: SelectsInText, Pattern: regexp.MustCompile(fields[1]), Words: fields[2:]})
		case fields[0] == string(SelectsByKeys):
			all = append(all, Selector{Form: SelectsByKeys, Path: fields[1]})
		default:
			fields = append(fields, "")
			all = append(all, Selector{Form: SelectorForm(fields[0]), Type: fields[1], Path: fields[2], Values: fields[3]})
		}
	}
	return all
}

// Fits reports whether the selector can stand in an argument, by its block's type and its dotted path there.
func (s Selector) Fits(blockType, argument string) bool {
	if s.Type == "" {
		return true
	}
	if !strings.HasSuffix(argument, s.Path) {
		return false
	}
	ofType, _ := path.Match(s.Type, blockType)
	return ofType && strings.HasSuffix("."+argument, "."+s.Path) && !ReadsDefaults(strings.TrimPrefix(blockType, "data."))
}
