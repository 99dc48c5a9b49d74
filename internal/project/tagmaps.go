package project

import (
	"bytes"
	"regexp"

	"github.com/tagfix/tagfix/internal/catalog"
)

// TagMaps counts, in the whole project, how often an argument of this name ("tags" or "labels") starts with each reference.
// It is the same whichever paths are named, and nil unless the request asked for it.
func (g *Group) TagMaps(argument string) map[string]int { return g.loader.tagMaps[argument] }

var assignedMap = regexp.MustCompile(`^[ \t]*=[ \t]*(?:merge\(\s*)?((?:var|local|module)(?:\.[\pL_][\pL\d_-]*)+)`)

// countTagMaps searches the text, since most of these files are never parsed.
func (l *loader) countTagMaps() {
	l.tagMaps = map[string]map[string]int{}
	for family := range catalog.Families {
		counts := map[string]int{}
		for _, m := range l.listed {
			for _, f := range m.Files {
				if !f.Outside && !f.Excluded {
					countAssigned(counts, f.content(), family.String())
				}
			}
		}
		l.tagMaps[family.String()] = counts
	}
}

func countAssigned(counts map[string]int, src []byte, argument string) {
	for {
		before, after, found := bytes.Cut(src, []byte(argument))
		if !found {
			return
		}
		line := before[bytes.LastIndexByte(before, '\n')+1:]
		if startsLine := len(bytes.TrimSpace(line)) == 0; startsLine {
			if match := assignedMap.FindSubmatch(after); match != nil {
				counts[string(match[1])]++
			}
		}
		src = after
	}
}
