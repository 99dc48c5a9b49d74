//go:build acceptance

package property

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
)

// The fixer breaks nothing, changes nothing but tags, and its impact is what happens to those.
// The two properties share their trees, since OpenTofu takes most of the time.
func TestResult(t *testing.T) {
	c := eachSeed(t, checkResult(func(*tree, *analyze.Options) judge { return nil }))
	c.atLeast(t, 30, "trees held back by the check", "valid trees")
	c.atLeast(t, 20, "trees held back for a condition", "valid trees")
	c.atLeast(t, 10, "trees held back for another argument", "valid trees")
	// About one tree in twenty is, so a short run of other seeds may have none.
	if hasDefaultSeeds := *first == 1 && *seeds >= defaultSeeds; hasDefaultSeeds {
		c.atLeast(t, 1, "trees held back for a sensitive value", "valid trees")
	}
	c.atLeast(t, 60, "trees whose tags change", "valid trees")
	c.atLeast(t, 5, "instances with a name", "instances")
	c.atLeast(t, 85, "changes compared", "changes")
	c.atLeast(t, 50, "values compared", "changes")
	c.atLeast(t, 1, "sensitive values withheld", "changes")
	for _, action := range []analyze.Action{analyze.Add, analyze.Change, analyze.Remove} {
		c.atLeast(t, 0, "changes compared: "+string(action), "changes") // at least one
	}
}

// The same holds where the fixer follows the tags that a tree has.
func TestResultOfAuto(t *testing.T) {
	c := eachSeed(t, checkResult(func(_ *tree, o *analyze.Options) judge {
		o.Sources = []string{"auto"}
		o.SourceWins = false
		for key := range o.Tags {
			o.Tags[key] = "shared" // it may go into a map that is not sensitive
		}
		return nil
	}))
	c.atLeast(t, 60, "trees whose tags change", "valid trees")
	c.atLeast(t, 85, "changes compared", "changes")
}

// A judge says whether the tags of one instance differ as was asked.
type judge func(t *testing.T, f fixed, address string, was, now map[string]string, c *tally)

func checkResult(ask func(*tree, *analyze.Options) judge) func(*testing.T, uint64, string, *tally) {
	return func(t *testing.T, seed uint64, dir string, c *tally) {
		tr := generateWithHazards(seed)
		var before, after side
		var err error
		before.outcomes, err = tr.evaluate(t, filepath.Join(dir, "twin"), tr.files)
		if err != nil {
			t.Skip(err)
		}
		c.add("valid trees")
		o := tr.request(filepath.Join(dir, "code"))
		asAsked := ask(tr, &o)
		t.Logf("--tag %v, --source %v, --var-file %v, source wins %t, no hoist %t",
			o.Tags, o.Sources, o.VarFiles, o.SourceWins, o.NoHoist)
		write(t, o.Dir, tr.files)
		before.explanations = tr.explain(t, o)

		o.Dir = filepath.Join(dir, "fixed")
		f := tr.fixWith(t, o)
		f.tallyHeldBack(c)
		after.outcomes, err = tr.evaluate(t, filepath.Join(dir, "fixed-twin"), f.files)
		if err != nil {
			t.Fatalf("the fixer broke the tree: %v", err)
		}
		after.explanations = tr.explain(t, o)
		checkOnlyTagsDiffer(t, before.outcomes, after.outcomes, c)
		tr.checkImpact(t, f.impact, before, after, c)
		for address, was := range before.outcomes {
			if asAsked != nil {
				asAsked(t, f, address, was.tags, after.outcomes[address].tags, c)
			}
		}
	}
}

// askedSecret is the value of --tag where the root's source is sensitive.
const askedSecret = secret + "-shared"

// request returns what the fixer is asked to do.
func (tr *tree) request(dir string) analyze.Options {
	o := tr.options(dir)
	o.SourceWins = tr.chance(30)
	o.NoHoist = tr.chance(20)
	o.Tags = map[string]string{}
	if tr.hazards.local {
		o.Sources = []string{"local.tags", "var.tags"}
	}
	value := "shared"
	if tr.hazards.secretSource {
		value = askedSecret
	}
	for _, key := range []string{newKey, oddKey, tr.one(tagKeys()...)} {
		if tr.chance(65) {
			o.Tags[key] = value
		}
	}
	return o
}

// Several layers hold edits back under one rule, so only the words show which did, and why.
var (
	byCondition = regexp.MustCompile(`would fail the|cannot tell whether the new ones pass`)
	bySensitive = regexp.MustCompile(`would show a sensitive value|would be sensitive`)
	byArgument  = regexp.MustCompile(`would change too|would fail with the new value|would be null`)
	byOtherUse  = regexp.MustCompile(`the same map is also used in`) // seen before the check, which then has nothing to find
)

func (f fixed) tallyHeldBack(c *tally) {
	count := func(name string, reasons ...*regexp.Regexp) {
		for _, w := range f.warnings {
			gives := func(reason *regexp.Regexp) bool { return reason.MatchString(w.Message) }
			if w.Rule == analyze.HeldBack && slices.ContainsFunc(reasons, gives) {
				c.add(name)
				return
			}
		}
	}
	count("trees held back by the check", byCondition, bySensitive, byArgument)
	count("trees held back for a condition", byCondition)
	count("trees held back for a sensitive value", bySensitive)
	count("trees held back for another argument", byArgument, byOtherUse)
}

func checkOnlyTagsDiffer(t *testing.T, before, after map[string]outcome, c *tally) {
	tagsChange := false
	for address, was := range before {
		now, exists := after[address]
		if !exists {
			t.Errorf("%s is no longer created", address)
		} else if was.name != now.name {
			t.Errorf("the name of %s was %s, and is %s", address, was.name, now.name)
		}
		c.add("instances")
		if was.name != "" {
			c.add("instances with a name")
		}
		tagsChange = tagsChange || !maps.Equal(was.tags, now.tags)
	}
	for address := range after {
		if _, existed := before[address]; !existed {
			t.Errorf("%s is now created", address)
		}
	}
	if tagsChange {
		c.add("trees whose tags change")
	}
}

// A side is the tree before or after the fixer. The explanations say only what cannot be known, never what is so:
// TestEvaluation bounds how much they may leave open, and so does the share of changes compared.
type side struct {
	outcomes     map[string]outcome
	explanations []analyze.Explanation
}

// knows reports whether the code shows if an instance has a key, and with which value.
func (s side) knows(address, key string) (presence, value bool) {
	presence = true
	value = true
	for _, e := range s.explanations {
		if !covers(e.Address, address) {
			continue
		}
		i := slices.IndexFunc(e.Tags, func(tag analyze.Tag) bool { return tag.Key == key })
		if i < 0 {
			presence = presence && !e.Open
			continue
		}
		tag := e.Tags[i]
		turnsOutNull := !tag.Known && s.outcomes[address].nulls[key]
		presence = presence && !tag.Maybe && !turnsOutNull
		value = value && (tag.Known || tag.Sensitive)
	}
	return presence, value
}

// actionOn returns what happened to a key, or "".
func actionOn(key string, was, now outcome) analyze.Action {
	old, had := was.tags[key]
	value, has := now.tags[key]
	switch {
	case has && !had:
		return analyze.Add
	case had && !has:
		return analyze.Remove
	case old != value:
		return analyze.Change
	}
	return ""
}

func (tr *tree) checkImpact(t *testing.T, impact analyze.Impact, before, after side, c *tally) {
	if impact.Unknown > 0 {
		c.add("trees with an unknown source")
	}
	claims := map[string]map[string][]analyze.TagChange{} // by instance and key
	for address := range before.outcomes {
		claims[address] = map[string][]analyze.TagChange{}
	}
	for _, claim := range impact.Changes {
		for _, value := range []*string{claim.Before, claim.After} {
			// --tag also goes into the source of each module that nothing calls, which need not be sensitive.
			askedElsewhere := value != nil && *value == askedSecret && claim.Module != "."
			if value != nil && isSecret(*value) && !askedElsewhere {
				t.Errorf("the impact shows the sensitive value of %s on %s", claim.Key, claim.Address)
			}
		}
		if claim.Module != "." {
			continue // nothing calls that module, so OpenTofu did not run it
		}
		exists := false
		for address, byKey := range claims {
			if covers(claim.Address, address) {
				exists = true
				byKey[claim.Key] = append(byKey[claim.Key], claim)
			}
		}
		switch {
		case exists:
		case tr.mayExist(claim.Address):
			c.add("claims on instances that cannot be known")
		default:
			t.Errorf("the impact has %s of %s on %s, which is never created", claim.Action, claim.Key, claim.Address)
		}
	}
	for address, byKey := range claims {
		keys := slices.Collect(maps.Keys(byKey))
		keys = slices.AppendSeq(keys, maps.Keys(before.outcomes[address].tags))
		keys = slices.AppendSeq(keys, maps.Keys(after.outcomes[address].tags))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			checkKey(t, address, key, byKey[key], before, after, c)
		}
	}
}

func isSecret(value string) bool { return strings.Contains(strings.ToLower(value), secret) }

// checkKey compares what happened to one key of one instance with the impact's claims about it.
func checkKey(t *testing.T, address, key string, claims []analyze.TagChange, before, after side, c *tally) {
	was := before.outcomes[address]
	now := after.outcomes[address]
	action := actionOn(key, was, now)
	if action == "" && len(claims) == 0 {
		return
	}
	c.add("changes")
	for _, claim := range claims {
		checkValue(t, claim, "before", claim.Before, was, c)
		checkValue(t, claim, "after", claim.After, now, c)
	}
	presenceBefore, valueBefore := before.knows(address, key)
	presenceAfter, valueAfter := after.knows(address, key)
	_, had := was.tags[key]
	hangsOnValues := had && action != analyze.Remove
	knowable := presenceBefore && presenceAfter && (!hangsOnValues || valueBefore && valueAfter)
	agrees := len(claims) == 1 && claims[0].Action == action
	switch {
	case agrees:
		c.add("changes compared")
		c.add("changes compared: " + string(action))
	case !knowable:
		c.add("changes that cannot be known")
	default:
		var claimed []analyze.Action
		for _, claim := range claims {
			claimed = append(claimed, claim.Action)
		}
		t.Errorf("%s, key %s: the impact has %q, OpenTofu %q: %q became %q", address, key, claimed, action, was.tags, now.tags)
	}
}

func checkValue(t *testing.T, claim analyze.TagChange, when string, shown *string, o outcome, c *tally) {
	value, present := o.tags[claim.Key]
	switch {
	case !present: // the action is judged for that
	case shown == nil && isSecret(value):
		c.add("sensitive values withheld")
	case shown == nil:
		c.add("values not shown")
	case *shown == value:
		c.add("values compared")
	default:
		t.Errorf("%s, key %s: the impact has %q %s, OpenTofu %q", claim.Address, claim.Key, *shown, when, value)
	}
}

// mayExist reports whether a count or for_each on the way to an address may read what tagfix cannot know.
// Constants and the root's variables never do.
func (tr *tree) mayExist(address string) bool {
	return slices.ContainsFunc(names.FindAllString(address, -1), func(name string) bool {
		r := tr.repeats[name]
		readsInput := !r.inRoot && strings.Contains(r.text, "var.")
		return readsInput || beyondVariables.MatchString(r.text)
	})
}

var beyondVariables = regexp.MustCompile(`\b(terraform|local|module|` + resourceType + `)\.`)
