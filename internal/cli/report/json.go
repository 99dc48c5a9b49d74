package report

import (
	"bytes"
	"encoding/json"

	"github.com/tagfix/tagfix/analyze"
)

// jsonVersion changes only if an older release would misread the output as a baseline.
const jsonVersion = 1

type jsonReport struct {
	Version  int           `json:"version"`
	Findings []jsonFinding `json:"findings"`
	Errors   []jsonError   `json:"errors"`
	Summary  jsonSummary   `json:"summary"`
	Keys     []jsonKey     `json:"keys"`
	Impact   []jsonChange  `json:"impact,omitzero"`
}

type jsonSummary struct {
	Summary
	AllKeys   *jsonKey `json:"all_keys,omitempty"`
	Compliant *int     `json:"compliant,omitempty"`
}

type jsonKey struct {
	Key        string `json:"key,omitempty"`
	Present    int    `json:"present"`
	Missing    int    `json:"missing"`
	Unknown    int    `json:"unknown"`
	Invalid    int    `json:"invalid"`
	Unverified int    `json:"unverified"`
	Ignored    int    `json:"ignored"`
}

func jsonTotals(r *Report) (summary jsonSummary, keys []jsonKey) {
	summary = jsonSummary{Summary: r.Summary}
	keys = []jsonKey{}
	for _, k := range r.Keys {
		summary.AllKeys = new(jsonKey(r.AllKeys))
		summary.Compliant = new(r.AllKeys.Compliant())
		keys = append(keys, jsonKey(k))
	}
	return summary, keys
}

type jsonChange struct {
	Module  string         `json:"module"`
	Address string         `json:"address"`
	Key     string         `json:"key"`
	Action  analyze.Action `json:"action"`
	Before  *string        `json:"before,omitempty"`
	After   *string        `json:"after,omitempty"`
}

type jsonFinding struct {
	Rule     string           `json:"rule"`
	Severity analyze.Severity `json:"severity"`
	File     string           `json:"file"`
	Line     int              `json:"line"`
	Column   int              `json:"column"`
	Module   string           `json:"module"`
	Address  string           `json:"address"`
	Key      string           `json:"key,omitempty"`
	Message  string           `json:"message"`
	Fixable  bool             `json:"fixable"`
	Affects  []string         `json:"affects"`
}

type jsonError struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func newJSONReport(r *Report) jsonReport {
	doc := jsonReport{Version: jsonVersion, Findings: make([]jsonFinding, 0, len(r.Findings)), Errors: []jsonError{}}
	doc.Summary, doc.Keys = jsonTotals(r)
	for _, f := range r.Findings {
		doc.Findings = append(doc.Findings, jsonFinding{
			Rule: string(f.Rule), Severity: f.Severity, File: f.File, Line: f.Line, Column: f.Column,
			Module: f.Module, Address: f.Address, Key: f.Key,
			Message: f.Message, Fixable: f.Fixable, Affects: append([]string{}, f.Affects...),
		})
	}
	for _, e := range r.Errors {
		doc.Errors = append(doc.Errors, jsonError{e.File, e.Line, e.Column, e.Message})
	}
	if r.Impact != nil {
		doc.Impact = []jsonChange{}
		for _, c := range r.Impact.Changes {
			doc.Impact = append(doc.Impact, jsonChange{c.Module, c.Address, c.Key, c.Action, c.Before, c.After})
		}
	}
	return doc
}

// json prints doc, and also escapes the controls that JSON would allow as they are.
func (p printer) json(doc any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(doc); err != nil {
		return err
	}
	text := encoded.String()
	copied := 0
	for i, r := range text {
		if r != '\n' && isControl(r) {
			p.put(text[copied:i])
			p.printf(`\u%04x`, r)
			copied = i + len(string(r))
		}
	}
	p.put(text[copied:])
	return nil
}
