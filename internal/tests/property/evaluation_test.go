//go:build acceptance

package property

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
)

func (tr *tree) options(dir string) analyze.Options {
	return analyze.Options{Dir: dir, VarFiles: tr.varFiles, Environ: tr.environ}
}

// explain returns what tagfix knows of each resource that the root module leads to.
func (tr *tree) explain(t *testing.T, o analyze.Options) (all []analyze.Explanation) {
	for _, name := range tr.resources {
		some, err := analyze.Explain(o, resourceType+"."+name)
		must(t, err)
		all = append(all, slices.DeleteFunc(some, func(e analyze.Explanation) bool { return e.Entry != "." })...)
	}
	return all
}

// What tagfix calls present, missing or valued is so.
func TestEvaluation(t *testing.T) {
	c := eachSeed(t, func(t *testing.T, seed uint64, dir string, c *tally) {
		tr := generate(seed, false)
		outcomes, err := tr.evaluate(t, filepath.Join(dir, "twin"), tr.files)
		if err != nil {
			t.Skip(err)
		}
		c.add("valid trees")
		o := tr.options(filepath.Join(dir, "code"))
		write(t, o.Dir, tr.files)
		explanations := tr.explain(t, o)
		for address, want := range outcomes {
			checkExplanations(t, address, explanations, want, c)
		}
		checkFindings(t, o, outcomes, c)
	})
	c.atLeast(t, 78, "keys called present", "keys present")
	c.atLeast(t, 60, "values known", "keys present")
	c.atLeast(t, 75, "keys called missing", "keys missing")
	c.atLeast(t, 100, string(analyze.MissingKey), "valid trees")
	c.atLeast(t, 100, string(analyze.InvalidValue), "valid trees")
}

// covers reports whether an explanation's address, which has only the indexes that tagfix knows, stands for an instance.
func covers(explained, address string) bool {
	general := strings.Split(explained, ".")
	exact := strings.Split(address, ".")
	return slices.EqualFunc(general, exact, func(g, e string) bool { return g == e || strings.HasPrefix(e, g+"[") })
}

func checkExplanations(t *testing.T, address string, all []analyze.Explanation, want outcome, c *tally) {
	var best *analyze.Explanation
	for _, e := range all {
		// Of several turns whose keys are not known, one must fit.
		if covers(e.Address, address) && (best == nil || len(e.Address) > len(best.Address) || e.Address == best.Address && falsehood(*best, want) != "") {
			best = &e
		}
	}
	if best == nil {
		t.Errorf("%s is not explained", address)
		return
	}
	if problem := falsehood(*best, want); problem != "" {
		t.Errorf("%s (%s:%d): %s\nOpenTofu: %q", address, best.File, best.Line, problem, want.tags)
	}
	for _, key := range tagKeys() {
		_, present := want.tags[key]
		i := slices.IndexFunc(best.Tags, func(tag analyze.Tag) bool { return tag.Key == key })
		c.add(map[bool]string{true: "keys present", false: "keys missing"}[present])
		switch {
		case i < 0 && !best.Open:
			c.add("keys called missing")
		case i >= 0 && present && !best.Tags[i].Maybe:
			c.add("keys called present")
			if best.Tags[i].Known {
				c.add("values known")
			}
		}
	}
}

func falsehood(e analyze.Explanation, want outcome) string {
	for _, tag := range e.Tags {
		value, present := want.tags[tag.Key]
		switch {
		// A key that is written counts as present, though its unknown value may turn out null.
		case !present && !tag.Maybe && (tag.Known || !want.nulls[tag.Key]):
			return tag.Key + " is called present"
		case present && tag.Known && tag.Value != value:
			return fmt.Sprintf("%s is said to be %q", tag.Key, tag.Value)
		case strings.Contains(strings.ToLower(tag.Value), secret):
			return tag.Key + " shows a sensitive value"
		}
	}
	for key := range want.tags {
		if !e.Open && !slices.ContainsFunc(e.Tags, func(tag analyze.Tag) bool { return tag.Key == key }) {
			return key + " is called missing"
		}
	}
	return ""
}

// checkFindings requires every key, and looks for an instance that bears out each finding.
func checkFindings(t *testing.T, o analyze.Options, outcomes map[string]outcome, c *tally) {
	allowed := regexp.MustCompile(`^[a-m]`)
	o.Only = []analyze.Rule{analyze.MissingKey, analyze.InvalidValue}
	for _, key := range tagKeys() {
		o.Require = append(o.Require, analyze.Requirement{Key: key, Pattern: allowed})
	}
	result, err := analyze.Run(o)
	must(t, err)
	for _, f := range result.Findings {
		if strings.Contains(strings.ToLower(f.Message), secret) {
			t.Errorf("%s:%d shows a sensitive value: %s", f.File, f.Line, f.Message)
		}
		for _, affected := range f.Affects {
			exists := false
			borneOut := false
			for address, want := range outcomes {
				if withoutIndexes(address) == affected {
					value, present := want.tags[f.Key]
					exists = true
					borneOut = borneOut || !present || f.Rule == analyze.InvalidValue && !allowed.MatchString(value)
				}
			}
			if borneOut {
				c.add(string(f.Rule))
			} else if exists {
				t.Errorf("%s:%d: false of %s: %s", f.File, f.Line, affected, f.Message)
			}
		}
	}
}
