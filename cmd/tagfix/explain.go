package main

import (
	"encoding/json"
	"io"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
)

func (c *command) explain() (int, error) {
	o, err := c.onlyProjectOptions()
	if err != nil {
		return exitTrouble, err
	}
	found, err := analyze.Explain(o, c.flags.Explain)
	if err != nil {
		return exitTrouble, err
	}
	c.progress.Stop()
	if c.flags.Format == "json" {
		return exitClean, writeExplanationsJSON(c.stdout, found)
	}
	return exitClean, report.WriteExplanations(c.stdout, found, c.stdout.options)
}

func writeExplanationsJSON(w io.Writer, found []analyze.Explanation) error {
	type tag struct {
		Key       string `json:"key"`
		Value     string `json:"value"`
		Known     bool   `json:"known"`
		Sensitive bool   `json:"sensitive"`
		Maybe     bool   `json:"maybe"`
		File      string `json:"file"`
		Line      int    `json:"line"`
	}
	type resource struct {
		Address string   `json:"address"`
		Entry   string   `json:"entry"`
		File    string   `json:"file"`
		Line    int      `json:"line"`
		Route   []string `json:"route"`
		Tags    []tag    `json:"tags"`
		Open    bool     `json:"open"`
		Source  string   `json:"source,omitempty"`
	}
	resources := convertAll(found, func(e analyze.Explanation) resource {
		// Empty lists are written as [], never null.
		tags := convertAll(e.Tags, func(t analyze.Tag) tag { return tag(t) })
		return resource{e.Address, e.Entry, e.File, e.Line, append([]string{}, e.Route...), tags, e.Open, e.Choice.Source}
	})
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Version   int        `json:"version"`
		Resources []resource `json:"resources"`
	}{1, resources})
}
