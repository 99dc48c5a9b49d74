package load

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// TagMaps is what the text of one module gives as tags, or as labels.
type TagMaps struct {
	Dir    string
	Blocks int            // resources and calls
	Uses   map[string]int // by the reference that such an argument starts with
}

// TagMaps returns those of each module in the project, for an argument of this name ("tags" or "labels").
// They are the same whichever paths are named, and nil unless the request asked for them.
func (g *Group) TagMaps(argument string) []TagMaps { return g.loader.tagMaps[argument] }

// RootsKeepTags reports whether the project has root modules, and most of their calls pass no tags down.
// Like TagMaps, it is the same whichever paths are named, and false unless the request asked for those.
func (g *Group) RootsKeepTags() bool { return g.loader.rootsKeepTags }

func (l *loader) findRootsKeepTags() bool {
	isRootFile := func(f *module.File) bool {
		return bytes.Contains(f.Text.Content(), []byte(`provider "`)) || bytes.Contains(f.Text.Content(), []byte(`backend "`))
	}
	roots := 0
	calls := 0
	withTags := 0
	hasDefaults := false
	maps := TagMaps{Uses: map[string]int{}}
	for _, m := range l.listed {
		if m.Demonstration() != "" || (m.Unit == nil && (m.Library() || !slices.ContainsFunc(m.Files, isRootFile))) {
			continue
		}
		roots++
		for _, f := range m.Files {
			calls += len(f.Text.Calls().Local)
			withTags += f.Text.Calls().WithTags
			for family := range catalog.Families {
				hasDefaults = hasDefaults || bytes.Contains(f.Text.Content(), []byte("default_"+family.String()))
			}
			maps.count(f.Text.Content(), catalog.Tags.String())
		}
	}
	// Roots that have a shared map and no defaults are about to pass it down, if they do not yet.
	return roots > 0 && 2*withTags <= calls && (hasDefaults || len(maps.Uses) == 0)
}

var assignedMap = regexp.MustCompile(`^[ \t]*=[ \t]*(?:merge\(\s*)?((?:var|local|module)(?:\.[\pL_][\pL\d_-]*)+)`)

// countTagMaps searches the text, since most of these files are never parsed.
func (l *loader) countTagMaps() {
	l.rootsKeepTags = l.findRootsKeepTags()
	l.tagMaps = map[string][]TagMaps{}
	for family := range catalog.Families {
		for _, m := range l.listed {
			found := TagMaps{Dir: m.Code().Dir, Uses: map[string]int{}}
			for _, f := range m.Files {
				if !f.Outside && !f.Excluded {
					found.count(f.Text.Content(), family.String())
				}
			}
			if len(found.Uses) > 0 {
				l.tagMaps[family.String()] = append(l.tagMaps[family.String()], found)
			}
		}
	}
}

func (t *TagMaps) count(src []byte, argument string) {
	t.Blocks += bytes.Count(src, []byte(`resource "`)) + bytes.Count(src, []byte(`module "`))
	for {
		before, after, found := bytes.Cut(src, []byte(argument))
		if !found {
			return
		}
		line := before[bytes.LastIndexByte(before, '\n')+1:]
		if startsLine := len(bytes.TrimSpace(line)) == 0; startsLine {
			if match := assignedMap.FindSubmatch(after); match != nil {
				t.Uses[string(match[1])]++
			}
		}
		src = after
	}
}
