package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
)

// Given is what users ask for in some directories, as they write it.
type Given struct {
	Tags, TagExpressions map[string]string
	Set, SetExpressions  map[string]string
	Rename               map[string]string
	Replace              map[string]map[string]string
	Remove               []string
	Require              []require.Rule
}

// A pathBlock holds for the entry modules in or below the directories that a glob matches.
type pathBlock struct {
	glob       string // empty for all modules
	values     []Value
	operations Operations
}

// A request is all that the blocks ask of one entry module.
type request struct {
	values     []Value
	require    []int // the indexes of the requirements that hold there
	operations [catalog.Families]Operations
}

// AddPath adds what is asked for in the directories that a glob matches, or in all if it is empty.
// What it says about a key takes the place of what earlier calls said.
func (s *Settings) AddPath(pattern string, given Given) error {
	if pattern != "" && glob.MalformedDir(pattern) {
		return fmt.Errorf("path %q: not a glob of directories in the project; write one such as teams/*, with * or ? for any text", pattern)
	}
	values, err := s.parseValues(pattern, given.Tags, given.TagExpressions)
	if err != nil {
		return err
	}
	set, err := s.parseValues(pattern, given.Set, given.SetExpressions)
	if err != nil {
		return err
	}
	o := Operations{Rename: given.Rename, Set: map[string]Value{}, Replace: given.Replace, Remove: given.Remove}
	for _, v := range set {
		o.Set[v.Key] = v
	}
	if err := o.check(); err != nil {
		return err
	}
	s.paths = append(s.paths, pathBlock{pattern, values, o})

	// An earlier requirement gives way to a new one, and to the removal or renaming of its key.
	for n, earlier := range s.Require {
		if glob.Apart(earlier.Within, pattern) {
			continue
		}
		isReplaced := slices.ContainsFunc(given.Require, func(r require.Rule) bool { return r.Key == earlier.Key })
		if isReplaced || o.keeps(earlier.Key, "") != nil {
			s.Require[n].Outside = append(earlier.Outside, pattern)
		}
	}
	for _, rule := range given.Require {
		rule.Within = pattern
		s.Require = append(s.Require, rule)
	}
	return nil
}

func (s *Settings) parseValues(pattern string, texts, expressions map[string]string) (values []Value, err error) {
	for _, key := range ordered.Keys(texts) {
		values = append(values, Value{Key: key, Text: texts[key], Own: pattern != "", Path: pattern})
	}
	for _, key := range ordered.Keys(expressions) {
		v, err := parseValue(expressions[key], glob.Wildcards(pattern), len(s.At) > 0)
		if _, twice := texts[key]; twice {
			err = errors.New("it has a plain value too; keep one")
		}
		if err != nil {
			return nil, fmt.Errorf("the expression for tag %q: %w", key, err)
		}
		v.Key = key
		v.Own = true
		v.Path = pattern
		values = append(values, v)
	}
	return values, nil
}

// ValuesIn returns the values for the entry module in a directory of the project, by key. None is one that a requirement forbids.
func (s *Settings) ValuesIn(dir string) []Value { return s.requestIn(dir).values }

// OperationsIn returns those for the entry module in a directory of the project whose rules are on, as a family spells them.
func (s *Settings) OperationsIn(dir string, f catalog.Family) Operations {
	return s.requestIn(dir).operations[f]
}

// RequiredIn returns the requirements that hold for any of the entry modules in some directories of the project.
func (s *Settings) RequiredIn(dirs ...string) []require.Rule {
	return s.requirements(ordered.Set(ordered.Collect(dirs, func(dir string) []int { return s.requestIn(dir).require })))
}

func (s *Settings) requirements(indexes []int) []require.Rule {
	return ordered.Map(indexes, func(n int) require.Rule { return s.Require[n] })
}

// HasOperations reports whether there is one anywhere.
func (s *Settings) HasOperations() bool {
	return slices.ContainsFunc(s.paths, func(block pathBlock) bool { return s.enabledOf(block.operations).Any() })
}

// requestIn lays the blocks that match a directory over one another. It is asked for each row, and so keeps its answers.
func (s *Settings) requestIn(dir string) *request {
	return s.requests.Of(dir, func() *request { return s.layBlocks(dir) })
}

func (s *Settings) layBlocks(dir string) *request {
	byKey := map[string]Value{}
	var operations Operations
	for _, block := range s.paths {
		if match, matches := glob.Dir(block.glob, dir); matches {
			here := block.in(dir, match)
			byKey = here.overValues(byKey)
			operations = here.overOperations(operations)
		}
	}

	operations = s.enabledOf(operations).toEnds()
	r := &request{operations: [catalog.Families]Operations{operations, operations.asLabels()}}
	for n := range s.Require {
		if s.Require[n].HoldsIn(dir) {
			r.require = append(r.require, n)
		}
	}
	for _, key := range ordered.Keys(byKey) {
		v := byKey[key]
		if s.AddsValues() && (v.Expression || v.Unworkable || problemWith(s.requirements(r.require), catalog.Tags, key, v.Text) == "") {
			r.values = append(r.values, v)
		}
	}
	return r
}

// in returns the block with its values worked out for one directory, of which its wildcards matched some parts.
func (b pathBlock) in(dir string, match []string) pathBlock {
	b.values = ordered.Map(b.values, func(v Value) Value { return v.in(dir, match) })
	b.operations.Set = maps.Clone(b.operations.Set)
	for key, v := range b.operations.Set {
		b.operations.Set[key] = v.in(dir, match)
	}
	return b
}

// overValues returns the values of earlier blocks as this one's operations leave them, with its own.
func (b pathBlock) overValues(earlier map[string]Value) map[string]Value {
	o := b.operations
	byKey := map[string]Value{}
	for _, key := range ordered.Keys(earlier) {
		v := earlier[key]
		v.Key = o.Renamed(key)
		if set, isSet := o.Set[v.Key]; isSet {
			v = set
		} else if !v.Expression {
			v.Text = o.NewValue(v.Key, v.Text)
		}
		v.Own = v.Own || o.Concerns(key)
		if !o.Removes(key) {
			byKey[v.Key] = v
		}
	}
	for _, v := range b.values {
		byKey[v.Key] = v
	}
	return byKey
}

// overOperations returns this block's operations, with those of earlier blocks on the keys of which it says nothing else.
func (b pathBlock) overOperations(earlier Operations) Operations {
	o := b.operations
	spokenOf := slices.Concat(ordered.Keys(o.Rename), slices.Collect(maps.Values(o.Rename)), ordered.Keys(o.Set), ordered.Keys(o.Replace))
	for _, v := range b.values {
		if earlier.undoes(v) != nil {
			spokenOf = append(spokenOf, v.Key)
		}
	}
	givesWay := func(key string) bool { return o.Removes(key) || slices.Contains(spokenOf, key) }
	return Operations{
		Rename:  overlay(earlier.Rename, o.Rename, givesWay),
		Set:     overlay(earlier.Set, o.Set, givesWay),
		Replace: overlay(earlier.Replace, o.Replace, givesWay),
		Remove:  slices.Concat(earlier.Remove, o.Remove),
		Keep:    ordered.Without(slices.Concat(earlier.Keep, spokenOf), o.Removes),
	}
}

func overlay[V any](earlier, later map[string]V, givesWay func(key string) bool) map[string]V {
	joined := maps.Collect(maps.All(earlier))
	maps.DeleteFunc(joined, func(key string, _ V) bool { return givesWay(key) })
	maps.Copy(joined, later)
	return joined
}

// checkPaths refuses a block whose operations undo what it asks for itself.
func (s *Settings) checkPaths() error {
	for _, block := range s.paths {
		o := s.enabledOf(block.operations).toEnds()
		for _, v := range block.values {
			if err := o.undoes(v); err != nil && s.AddsValues() {
				return err
			}
		}
		if !o.Any() {
			continue
		}
		for _, rule := range s.Require {
			holdsThere := block.glob == "" || rule.Within == block.glob
			if err := o.keeps(rule.Key, "required"); err != nil && holdsThere && !rule.Optional {
				return err
			}
		}
	}
	return nil
}
