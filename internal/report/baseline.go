package report

import (
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/textfile"
)

// A Baseline is the findings of an earlier run.
type Baseline struct{ entries []baselineEntry }

// A baselineEntry holds only the fields that matching needs, so that others are free to change.
type baselineEntry struct {
	Rule    string `json:"rule"`
	Module  string `json:"module"`
	Address string `json:"address"`
	Key     string `json:"key"`
	File    string `json:"file"`
	Message string `json:"message"`
}

// ReadBaseline reads saved json output. Errors start with name.
func ReadBaseline(name string, utf8Data []byte) (*Baseline, error) {
	const wayOut = `save one with "tagfix --format json"`
	if !json.Valid(utf8Data) {
		return nil, textfile.ExplainJSON(name, utf8Data, json.Unmarshal(utf8Data, new(json.RawMessage)))
	}
	var head struct{ Version, Findings, Runs json.RawMessage }
	_ = json.Unmarshal(utf8Data, &head) // Anything but an object leaves it empty.
	// Other programs may have respelled the number as 1.0 or "1".
	version, _ := strconv.ParseFloat(strings.Trim(string(head.Version), `"`), 64)
	isOurs := version >= 1 && head.Findings != nil
	switch {
	case !isOurs && head.Runs != nil:
		return nil, fmt.Errorf("%s: is a SARIF report, not a baseline; %s", name, wayOut)
	case !isOurs:
		return nil, fmt.Errorf(`%s: is not a baseline, which has a "version" number and "findings"; %s`, name, wayOut)
	case version > jsonVersion:
		return nil, fmt.Errorf("%s: is a version %g baseline, and this tagfix reads up to version %d; upgrade tagfix, or %s", name, version, jsonVersion, wayOut)
	}

	var doc struct {
		Findings []baselineEntry `json:"findings"`
	}
	if err := json.Unmarshal(utf8Data, &doc); err != nil {
		return nil, fmt.Errorf("%w; %s", textfile.ExplainJSON(name, utf8Data, err), wayOut)
	}
	for i, entry := range doc.Findings {
		if entry.Rule == "" {
			return nil, fmt.Errorf(`%s: finding %d has no "rule"; %s`, name, i+1, wayOut)
		}
	}
	return &Baseline{doc.Findings}, nil
}

// Match reports, for each finding, whether the baseline holds one with its rule,
// module, address and key. Each entry matches one finding at most.
func (b *Baseline) Match(findings []analyze.Finding) []bool {
	matched, used := make([]bool, len(findings)), make([]bool, len(b.entries))
	pass := func(identity func(baselineEntry) baselineEntry, byDirectory bool) {
		waiting := map[baselineEntry][]int{}
		for i, f := range findings {
			if !matched[i] {
				e := baselineEntry{
					string(f.Rule), asStored(f.Module), asStored(f.Address), asStored(f.Key), asStored(f.File), asStored(f.Message),
				}
				if byDirectory {
					e.Module = ""
				}
				id := identity(e.withModule())
				waiting[id] = append(waiting[id], i)
			}
		}
		for i, e := range b.entries {
			id := identity(e.withModule())
			if queue := waiting[id]; len(queue) > 0 && !used[i] && (!byDirectory || e.Module == "") {
				matched[queue[0]], used[i], waiting[id] = true, true, queue[1:]
			}
		}
	}
	exact := func(e baselineEntry) baselineEntry { return e }
	loose := func(e baselineEntry) baselineEntry { e.File, e.Message = "", ""; return e }
	pass(exact, false) // Of two findings that differ only in their message, the new one is left.
	pass(loose, false)
	pass(loose, true) // Files are named from the working directory, but modules from the project's root.
	return matched
}

func (e baselineEntry) withModule() baselineEntry {
	if e.Module == "" {
		e.Module = path.Dir(e.File)
	}
	e.Module = path.Clean(e.Module)
	return e
}
