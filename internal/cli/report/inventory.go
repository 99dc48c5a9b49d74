package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
)

// An Inventory is the tags of the code as it stands.
type Inventory struct {
	Rows     []analyze.Row
	Required []analyze.Requirement
}

// Keys counts the rows by key and value.
func (i Inventory) Keys() []analyze.KeyUse { return analyze.CountKeys(i.Rows) }

// Incomplete counts the rows that may have other keys than they show.
func (i Inventory) Incomplete() int {
	return len(ordered.Without(i.Rows, func(row analyze.Row) bool { return row.Complete }))
}

// Modules returns the inventory of each entry module.
func (i Inventory) Modules() map[string]Inventory {
	modules := map[string]Inventory{}
	for _, row := range i.Rows {
		modules[row.Module] = Inventory{Rows: append(modules[row.Module].Rows, row)}
	}
	return modules
}

// A Spelling says that two keys or values look alike, and gives the flag that joins them.
type Spelling struct{ Words, Flag string }

// Spellings lists those, keys first.
func (i Inventory) Spellings() []Spelling {
	return ordered.Map(analyze.LookAlikes(i.Rows, i.Required), func(l analyze.LookAlike) Spelling {
		words := l.Odd + " looks like " + l.Usual
		if l.Key == "" {
			return Spelling{words, "--rename-key " + shell.Word(l.Odd+"="+l.Usual)}
		}
		return Spelling{l.Key + ": " + words, "--replace-value " + shell.Word(l.Key+"="+l.Odd+"="+l.Usual)}
	})
}

// WriteInventory prints r.Inventory as text, csv, json or html.
func WriteInventory(w io.Writer, format string, r *Report, o Options) error {
	p := newPrinter(w, o)
	var err error
	switch format {
	case "csv":
		err = csv.NewWriter(p.out).WriteAll(r.Inventory.records())
	case "json":
		rows := append([]jsonRow{}, ordered.Map(r.Inventory.Rows, newJSONRow)...)
		err = p.json(jsonInventory{jsonVersion, rows, newJSONReport(r).Errors})
	case "html":
		err = p.html("inventory", r)
	default:
		err = p.inventory(r.Inventory)
	}
	return cmp.Or(err, p.out.Flush())
}

// inventory prints no more than fits two screens, unless it is verbose.
func (p printer) inventory(i Inventory) error {
	const mostKeys, mostSpellings, roomForValues = 30, 12, 60
	keys := i.Keys()
	table := [][]string{{"KEY", "RESOURCES", "VALUES"}}
	for _, k := range keys {
		count := fmt.Sprintf("%*d of %d", len(strconv.Itoa(keys[0].Rows)), k.Rows, len(i.Rows))
		table = append(table, []string{shorten(k.Key, roomForValues), count, Escape(someValues(k.Values, roomForValues, p.Verbose))})
	}
	err := p.tables(table[:1+p.fitting(len(keys), mostKeys)])
	p.more(len(keys), mostKeys, "more key")

	spellings := i.Spellings()
	if len(spellings) > 0 {
		p.put("\n")
	}
	for _, s := range spellings[:p.fitting(len(spellings), mostSpellings)] {
		p.put(Escape(s.Words+": "+s.Flag), "\n")
	}
	p.more(len(spellings), mostSpellings, "more spelling")
	return err
}

// fitting returns how many of n lines to print.
func (p printer) fitting(n, most int) int {
	if p.Verbose {
		return n
	}
	return min(n, most)
}

// more counts the lines that did not fit.
func (p printer) more(n, most int, noun string) {
	if left := n - p.fitting(n, most); left > 0 {
		p.put("... and ", Plural(left, noun), "; -v shows all\n")
	}
}

// someValues lists all values with their counts, or the commonest and as many more as there is room for.
func someValues(values []analyze.ValueUse, room int, all bool) string {
	const longestValue = 40
	var listed []string
	for n, v := range values {
		if !all {
			v.Value = shorten(v.Value, longestValue)
		}
		item := fmt.Sprintf("%s (%d)", v.Value, v.Rows)
		room -= len(item + ", ")
		if room < 0 && n > 0 && !all {
			listed = append(listed, fmt.Sprintf("and %d more", len(values)-n))
			break
		}
		listed = append(listed, item)
	}
	return strings.Join(listed, ", ")
}

// records returns the lines of a CSV file.
func (i Inventory) records() [][]string {
	keys := ordered.Set(ordered.Map(i.Keys(), func(k analyze.KeyUse) string { return k.Key }))
	header := []string{"module", "environment", "address", "type", "complete"}
	for _, key := range keys {
		header = append(header, "tag:"+key)
	}
	records := [][]string{ordered.Map(header, cell)}
	for _, row := range i.Rows {
		values := make([]string, len(keys))
		for _, tag := range row.Tags {
			column, _ := slices.BinarySearch(keys, tag.Key)
			values[column] = tag.Shown()
		}
		fields := []string{row.Module, row.Environment, row.Address, row.Type, strconv.FormatBool(row.Complete)}
		records = append(records, ordered.Map(append(fields, values...), cell))
	}
	return records
}

// cell keeps a spreadsheet from taking text for a formula, and a terminal from obeying it.
func cell(text string) string {
	text = escapeBut(text, "\n")
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

type jsonInventory struct {
	Version   int         `json:"version"`
	Inventory []jsonRow   `json:"inventory"`
	Errors    []jsonError `json:"errors"`
}

type jsonRow struct {
	Module      string    `json:"module"`
	Environment string    `json:"environment"`
	Address     string    `json:"address"`
	Type        string    `json:"type"`
	Complete    bool      `json:"complete"`
	Tags        []jsonTag `json:"tags"`
}

func newJSONRow(row analyze.Row) jsonRow {
	return jsonRow{row.Module, row.Environment, row.Address, row.Type, row.Complete, jsonTags(row.Tags)}
}
