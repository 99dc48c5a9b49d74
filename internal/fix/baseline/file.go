package baseline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/textfile"
)

// version changes only if an older release would misread the file. It is also that of the JSON report.
const version = 1

// A storedEntry is a finding in a file. A report's other fields are free to change.
type storedEntry struct {
	Rule    string   `json:"rule"`
	Module  string   `json:"module"`
	Address string   `json:"address,omitempty"`
	Key     string   `json:"key,omitempty"`
	From    string   `json:"from,omitempty"` // the entry module of Affects, where that is not Module
	Affects []string `json:"affects,omitempty"`
	File    string   `json:"file,omitempty"`
	Message string   `json:"message,omitempty"`
}

// Read takes what [Format] wrote, or a saved JSON report. Errors start with name.
func Read(name string, utf8Data []byte) (*Baseline, error) {
	const wayOut = `write one with "tagfix --write-baseline"`
	if !json.Valid(utf8Data) {
		return nil, textfile.ExplainJSON(name, utf8Data, json.Unmarshal(utf8Data, new(json.RawMessage)))
	}
	var head struct{ Version, Findings, Runs json.RawMessage }
	_ = json.Unmarshal(utf8Data, &head) // Anything but an object leaves it empty.
	// Other programs may have respelled the number as 1.0 or "1".
	theirs, _ := strconv.ParseFloat(strings.Trim(string(head.Version), `"`), 64)
	isOurs := theirs >= 1 && head.Findings != nil
	switch {
	case !isOurs && head.Runs != nil:
		return nil, fmt.Errorf("%s: is a SARIF report, not a baseline; %s", name, wayOut)
	case !isOurs:
		return nil, fmt.Errorf(`%s: is not a baseline, which has a "version" number and "findings"; %s`, name, wayOut)
	case theirs > version:
		return nil, fmt.Errorf("%s: is a version %g baseline, and this tagfix reads up to version %d; upgrade tagfix, or %s",
			name, theirs, version, wayOut)
	}
	var doc struct {
		Findings []storedEntry `json:"findings"`
	}
	if err := json.Unmarshal(utf8Data, &doc); err != nil {
		return nil, fmt.Errorf("%w; %s", textfile.ExplainJSON(name, utf8Data, err), wayOut)
	}
	findings := make([]Entry, len(doc.Findings))
	for i, e := range doc.Findings {
		if e.Rule == "" {
			return nil, fmt.Errorf(`%s: finding %d has no "rule"; %s`, name, i+1, wayOut)
		}
		findings[i] = Entry{Rule: e.Rule, Module: e.Module, Address: e.Address, Key: e.Key, File: e.File, Message: e.Message}
		for _, address := range e.Affects {
			findings[i].Affects = append(findings[i].Affects, diag.Affected{Entry: e.From, Address: address})
		}
	}
	b := New(findings)
	b.stored = true
	return b, nil
}

// Format returns a baseline file. It has a sorted line for each finding and entry module, and nothing that moves with the code.
func Format(findings []Entry) []byte {
	var lines []string
	add := func(e storedEntry) {
		line, _ := json.Marshal(e) // it holds nothing but strings
		lines = append(lines, "\n"+string(line))
	}
	for _, f := range findings {
		e := storedEntry{Rule: f.Rule, Module: f.Module, Address: f.Address, Key: f.Key}
		if len(f.Affects) == 0 {
			add(e)
		}
		byEntry := map[string][]string{}
		for _, a := range f.Affects {
			from := cmp.Or(a.Entry, f.Module)
			byEntry[from] = append(byEntry[from], a.Address)
		}
		for from, addresses := range byEntry {
			e.From = from
			e.Affects = addresses
			if from == f.Module {
				e.From = ""
			}
			add(e)
		}
	}
	slices.Sort(lines)
	return fmt.Appendf(nil, "{\"version\": %d, \"findings\": [%s\n]}\n", version, strings.Join(lines, ","))
}

// Outside returns the entries for the modules that a run did not cover.
func (b *Baseline) Outside(covers func(module string) bool) (kept []Entry) {
	for _, e := range b.entries {
		e.Module = e.module()
		if !covers(e.Module) {
			kept = append(kept, e)
		}
	}
	return kept
}
