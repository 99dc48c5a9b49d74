package drafted

import (
	_ "embed"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog/datafile"
)

var (
	//go:embed refused.txt
	refusedTable datafile.Table
	//go:embed choices.txt
	choicesTable datafile.Table
)

// facts are what is known about one type, by path. The tables explain them.
type facts struct {
	zero                           map[string]bool
	conflicts, needs               map[string][]string
	oneOf                          [][]string
	repeats, unset, inline, advice map[string]string
}

func factsOf(resourceType string) facts {
	f := facts{
		zero: map[string]bool{}, conflicts: map[string][]string{}, needs: map[string][]string{},
		repeats: map[string]string{}, unset: map[string]string{}, inline: map[string]string{}, advice: map[string]string{},
	}
	row, _ := refusedTable.Find(resourceType)
	for field := range strings.FieldsSeq(row) {
		f.addRefusal(field)
	}
	choices := map[string]map[string]string{"repeats": f.repeats, "unset": f.unset, "inline": f.inline, "advice": f.advice}
	for name, row := range choicesTable.Rows() {
		if name == resourceType {
			fields := strings.SplitN(row, " ", 3)
			choices[fields[1]][fields[0]] = fields[2]
		}
	}
	return f
}

func (f *facts) addRefusal(field string) {
	if path, is := strings.CutPrefix(field, "-"); is {
		f.zero[path] = true
	} else if group, is := strings.CutPrefix(field, "?"); is {
		f.oneOf = append(f.oneOf, strings.Split(group, ","))
	} else if path, others, is := strings.Cut(field, "&"); is {
		f.needs[path] = strings.Split(others, ",")
	} else {
		path, others, _ := strings.Cut(field, "!")
		for other := range strings.SplitSeq(others, ",") {
			// The provider may declare it on one side only.
			f.conflicts[path] = append(f.conflicts[path], other)
			f.conflicts[other] = append(f.conflicts[other], path)
		}
	}
}
