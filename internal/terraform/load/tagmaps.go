package load

import (
	"bytes"
	"regexp"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// TagMaps is what the text of one module gives as tags, or as labels.
type TagMaps struct {
	Dir      string
	Blocks   int            // resources and calls
	Uses     map[string]int // by the reference that such an argument starts with
	OnBlocks map[string]int // the same, less the defaults of providers
}

// TagMaps returns those of each module in the project, for an argument of this name ("tags" or "labels").
// They are the same whichever paths are named, and nil unless the request asked for them.
func (g *Group) TagMaps(argument string) []TagMaps { return g.loader.tagMaps[argument] }

// RootsKeepTags reports whether the project has root modules, and most of those that call modules tag them through provider defaults.
// Like TagMaps, it is the same whichever paths are named, and false unless the request asked for those.
func (g *Group) RootsKeepTags() bool { return g.loader.rootsKeepTags }

func (l *loader) findRootsKeepTags() bool {
	roots := 0
	calling := 0
	passing := 0
	for _, m := range l.listed {
		if m.Demonstration() != "" || (m.Unit == nil && m.Library()) {
			continue
		}
		text := skim(m)
		isRoot := m.Unit != nil || text.hasProvider || text.hasBackend
		if !isRoot {
			continue
		}
		roots++
		if text.hasCalls {
			calling++
		}
		if text.passesTagsDown() {
			passing++
		}
	}
	return roots > 0 && 2*passing <= calling
}

// skimmed is what a search of a module's text shows of the way in which it tags.
type skimmed struct {
	hasProvider bool
	canDefault  bool // it configures a provider that takes default tags
	hasBackend  bool
	hasDefaults bool
	hasCalls    bool // of modules in the project
	sharesTags  bool // it gives a call tags, or a resource a map by its name
}

func skim(m *module.Module) skimmed {
	var found skimmed
	maps := TagMaps{Uses: map[string]int{}, OnBlocks: map[string]int{}}
	for _, f := range m.Files {
		src := f.Text.Content()
		for _, afterQuote := range bytes.Split(src, []byte(`provider "`))[1:] {
			providerType, _, _ := bytes.Cut(afterQuote, []byte(`"`))
			found.hasProvider = true
			found.canDefault = found.canDefault || catalog.HasDefaults(string(providerType), catalog.Version{})
		}
		found.hasBackend = found.hasBackend || bytes.Contains(src, []byte(`backend "`))
		found.hasCalls = found.hasCalls || len(f.Text.Calls().Local) > 0
		found.sharesTags = found.sharesTags || f.Text.Calls().PassesTags
		for family := range catalog.Families {
			found.hasDefaults = found.hasDefaults || bytes.Contains(src, []byte("default_"+family.String()))
			maps.count(src, family.String())
		}
	}
	found.sharesTags = found.sharesTags || len(maps.Uses) > 0
	return found
}

// passesTagsDown also holds for a root that a run is about to make pass them, so that the next run gives the same answer.
func (s skimmed) passesTagsDown() bool {
	getsDefaults := s.canDefault && !s.sharesTags
	return s.hasCalls && !s.hasDefaults && !getsDefaults
}

var assignedMap = regexp.MustCompile(`^[ \t]*=[ \t]*(?:merge\(\s*)?((?:var|local|module)(?:\.[\pL_][\pL\d_-]*)+)`)

// countTagMaps searches the text, since most of these files are never parsed.
func (l *loader) countTagMaps() {
	l.rootsKeepTags = l.findRootsKeepTags()
	l.tagMaps = map[string][]TagMaps{}
	for family := range catalog.Families {
		for _, m := range l.listed {
			found := TagMaps{Dir: m.Code().Dir, Uses: map[string]int{}, OnBlocks: map[string]int{}}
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
		src = after
		if startsLine := len(bytes.TrimSpace(line)) == 0; !startsLine {
			continue
		}
		match := assignedMap.FindSubmatch(after)
		if match == nil {
			continue
		}
		t.Uses[string(match[1])]++

		// In default_tags { tags = ... }, the search has just passed the end of the block's name.
		if inDefaults := string(bytes.TrimSpace(before)) == "{"; !inDefaults {
			t.OnBlocks[string(match[1])]++
		}
	}
}
