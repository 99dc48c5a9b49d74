package report

import (
	"cmp"
	"io"
	"strings"

	"github.com/tagfix/tagfix/analyze"
)

// WriteExplanations prints the tables of --explain.
func WriteExplanations(w io.Writer, es []analyze.Explanation, o Options) error {
	p := newPrinter(w, o)
	for i, e := range es {
		if i > 0 {
			p.put("\n")
		}
		p.put(p.paint(bold, Escape(e.Address)), "\n")
		p.put("  defined at    ", Escape(position(e.File, e.Line, 0)), "\n")
		if e.Entry != "" {
			p.put("  entry module  ", Escape(e.Entry), "\n")
		}
		if len(e.Environments) > 0 {
			p.put("  environment   ", Escape(strings.Join(e.Environments, ", ")), "\n")
		}
		if e.Choice.Source != "" {
			p.put("  source        ", Escape(e.Choice.Source+", since "+e.Choice.Reason), "\n")
		}
		route := p.paint(yellow, "none: the shared tags do not reach it")
		if len(e.Route) > 0 {
			route = Escape(strings.Join(e.Route, " -> "))
		}
		p.put("  route         ", route, "\n\n")
		p.tagTable(e.Tags)
		switch {
		case e.Open && len(e.Tags) == 0:
			p.put("  Its keys cannot be known from the code alone.\n")
		case e.Open:
			p.put("  There may be more keys, which cannot be known from the code alone.\n")
		case len(e.Tags) == 0:
			p.put("  It has no tags.\n")
		}
		if e.WhyOpen != "" {
			p.put("  That is since ", Escape(e.WhyOpen), ".\n")
		}
	}
	return p.out.Flush()
}

func (p printer) tagTable(tags []analyze.Tag) {
	if len(tags) == 0 {
		return
	}
	type row struct{ key, value, from string }
	rows := []row{{"KEY", "VALUE", "FROM"}}
	for _, tag := range tags {
		from := Escape(position(tag.File, tag.Line, 0))
		if tag.Maybe {
			from += " (only under a condition)"
		}
		if tag.WhyUnknown != "" {
			from += " (" + Escape(tag.WhyUnknown) + ")"
		}
		rows = append(rows, row{Escape(tag.Key), shownValue(tag), from})
	}

	const widest = 48 // One long value must not push every row off the screen.
	var keyWidth, valueWidth int
	for _, r := range rows {
		keyWidth = max(keyWidth, min(displayWidth(r.key), widest))
		valueWidth = max(valueWidth, min(displayWidth(r.value), widest))
	}
	pad := func(s string, cells int) string { return s + strings.Repeat(" ", max(0, cells-displayWidth(s))+2) }
	for i, r := range rows {
		line := strings.TrimRight(pad(r.key, keyWidth)+pad(r.value, valueWidth)+r.from, " ")
		if i == 0 {
			line = p.paint(dim, line)
		}
		p.put("  ", line, "\n")
	}
}

// shownValue quotes a known value, so that the word "unknown" can be one.
func shownValue(t analyze.Tag) string {
	switch {
	case t.Sensitive:
		return "(sensitive)"
	case !t.Known:
		return "(unknown)"
	}
	return `"` + Escape(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(t.Value)) + `"`
}

type jsonTag struct {
	Key        string `json:"key"`
	Value      string `json:"value"`
	Known      bool   `json:"known"`
	Sensitive  bool   `json:"sensitive"`
	Maybe      bool   `json:"maybe"`
	WhyUnknown string `json:"why_unknown,omitempty"`
	File       string `json:"file"`
	Line       int    `json:"line"`
}

func jsonTags(tags []analyze.Tag) []jsonTag {
	converted := []jsonTag{}
	for _, tag := range tags {
		converted = append(converted, jsonTag(tag))
	}
	return converted
}

type jsonExplanation struct {
	Address      string    `json:"address"`
	Entry        string    `json:"entry"`
	File         string    `json:"file"`
	Line         int       `json:"line"`
	Route        []string  `json:"route"`
	Tags         []jsonTag `json:"tags"`
	Open         bool      `json:"open"`
	Source       string    `json:"source,omitempty"`
	WhyOpen      string    `json:"why_open,omitempty"`
	Environments []string  `json:"environments,omitempty"`
}

// WriteExplanationsJSON prints what --explain found as JSON.
func WriteExplanationsJSON(w io.Writer, found []analyze.Explanation) error {
	doc := struct {
		Version   int               `json:"version"`
		Resources []jsonExplanation `json:"resources"`
	}{Version: jsonVersion}
	for _, e := range found {
		route := append([]string{}, e.Route...)
		doc.Resources = append(doc.Resources, jsonExplanation{
			e.Address, e.Entry, e.File, e.Line, route, jsonTags(e.Tags), e.Open, e.Choice.Source, e.WhyOpen, e.Environments,
		})
	}
	p := newPrinter(w, Options{})
	return cmp.Or(p.json(doc), p.out.Flush())
}
