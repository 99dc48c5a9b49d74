package analyze

import (
	"slices"

	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
)

// A Breakdown counts the resources that have each tag, as [Result.AllKeys] counts them all.
// One with several values, in its environments or calls, counts under each. A value in a variable file is shown only for a required key.
type Breakdown map[TagValue]KeyCoverage

// A TagValue is a key and a value, as [Tag.Shown] gives it. With no value it stands for all that have the key.
type TagValue struct{ Key, Value string }

// Add adds the counts of other resources.
func (b Breakdown) Add(more Breakdown) {
	for tag, counts := range more {
		sum := b[tag]
		sum.Add(counts)
		b[tag] = sum
	}
}

// countCompliance counts a group's resources by required key and by module, and if asked by the values that they have.
func (p *part) countCompliance(tab *table.Table, byValue bool) {
	ofKeys := standings{}
	ofModules := standings{}
	ofValues := standings{}
	all := rules.Judge(tab)
	for _, j := range all {
		ofKeys.note(TagValue{Key: j.Key}, j)
		ofModules.note(moduleOf(j), j)
	}
	for _, j := range all {
		if !byValue || j.Row.Absent() {
			continue
		}
		tags, _ := shownTags(tab, j.Tags)
		for _, tag := range tags {
			// Any line of a variable file may hold a secret, so a report shows only the values that its findings may show.
			at := j.Tags.Get(tag.Key).At.Attr
			isRequired := slices.ContainsFunc(tab.Settings.Require, func(rule require.Rule) bool { return rule.KeyFor(j.Row.Kind) == tag.Key })
			inVariableFile := tag.Known && at != nil && tab.GivesVariables(at.File)
			tag.Sensitive = tag.Sensitive || (inVariableFile && !isRequired)
			ofValues.note(TagValue{tag.Key, tag.Shown()}, j)
			ofValues[member{TagValue{Key: tag.Key}, j.Row.Target}] = ofModules[member{moduleOf(j), j.Row.Target}]
		}
	}

	p.keys = ofKeys.count()
	p.ByValue = ofValues.count()
	byModule := ofModules.count()
	for i, m := range p.Modules {
		p.Modules[i].AllKeys = byModule[TagValue{Key: m.Module}]
		p.AllKeys.Add(p.Modules[i].AllKeys)
	}
}

func moduleOf(j rules.Judgement) TagValue { return TagValue{Key: j.Row.Module.Name} }

// standings hold the worst that is known of each resource in some classes, so that one with several rows counts once in each.
type standings map[member]rules.Presence

type member struct {
	class  TagValue
	target *table.Target
}

func (s standings) note(class TagValue, j rules.Judgement) {
	m := member{class, j.Row.Target}
	s[m] = max(s[m], j.Presence)
}

func (s standings) count() Breakdown {
	one := [rules.Presences]KeyCoverage{
		rules.Present: {Present: 1}, rules.Absent: {Missing: 1}, rules.Uncertain: {Unknown: 1},
		rules.Invalid: {Present: 1, Invalid: 1}, rules.Unverified: {Present: 1, Unverified: 1}, rules.Ignored: {Present: 1, Ignored: 1},
	}
	counts := Breakdown{}
	for m, presence := range s {
		counts.Add(Breakdown{m.class: one[presence]})
	}
	return counts
}

// keyCoverage adds up the groups' counts for each required key.
func keyCoverage(s *settings.Settings, parts []part) (keys []KeyCoverage) {
	all := Breakdown{}
	for _, p := range parts {
		all.Add(p.keys)
	}
	for _, rule := range s.Require {
		if !rule.Optional {
			total := all[TagValue{Key: rule.Key}]
			total.Key = rule.Key
			keys = append(keys, total)
		}
	}
	return ordered.Distinct(keys)
}

// Compliant counts the resources on which the key is present, and none of Invalid, Unverified and Ignored.
func (c KeyCoverage) Compliant() int { return c.Present - c.Invalid - c.Unverified - c.Ignored }

// Total counts the resources of which the key is required.
func (c KeyCoverage) Total() int { return c.Present + c.Missing + c.Unknown }

// Add adds the counts of other resources, such as those of another project.
func (c *KeyCoverage) Add(more KeyCoverage) { c.add(more, 1) }

// Without returns the counts less those of some of the resources.
func (c KeyCoverage) Without(some KeyCoverage) KeyCoverage {
	c.add(some, -1)
	return c
}

func (c *KeyCoverage) add(more KeyCoverage, times int) {
	c.Present += times * more.Present
	c.Missing += times * more.Missing
	c.Unknown += times * more.Unknown
	c.Invalid += times * more.Invalid
	c.Unverified += times * more.Unverified
	c.Ignored += times * more.Ignored
}
