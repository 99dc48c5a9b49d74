//go:build acceptance

package property

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/tests/comparetest"
	"github.com/tagfix/tagfix/rewrite"
)

// A fixed tree is the result of one run of the fixer.
type fixed struct {
	files    map[string]string
	warnings []analyze.Finding
	notices  []string
	impact   analyze.Impact
	again    []string // the files that a second run changes
	outcomes map[string]outcome
}

// Hoisted or not, the fixer keeps every tag, brings the source or says why not, and is done after one run.
func TestRewrite(t *testing.T) {
	c := eachSeed(t, func(t *testing.T, seed uint64, dir string, c *tally) {
		tr := generate(seed, true)
		// This output shows what the source holds.
		if strings.Contains(tr.files["variables.tf"], `variable "tags"`) {
			tr.files["probe.tf"] = "output \"source\" {\n  value = var.tags\n}\n"
		}
		before, err := tr.evaluate(t, filepath.Join(dir, "twin"), tr.files)
		if err != nil {
			t.Skip(err)
		}
		c.add("valid trees")
		source := readState(t, filepath.Join(dir, "twin")).Outputs["source"].Value
		wanted := map[string]string{}
		keys := slices.Collect(maps.Keys(source))
		// To ask for a key that the source has is to ask for its value to change.
		for _, key := range []string{"Shared", tr.one(tagKeys()...)} {
			if source[key] == nil && (len(keys) == 0 || tr.chance(50)) {
				wanted[key] = "shared"
				keys = append(keys, key)
			}
		}
		t.Logf("--tag %v, --var-file %v", wanted, tr.varFiles)
		write(t, filepath.Join(dir, "code"), tr.files)
		hoisted := tr.fix(t, filepath.Join(dir, "hoisted"), wanted, false)
		unhoisted := tr.fix(t, filepath.Join(dir, "unhoisted"), wanted, true)
		hoisted.outcomes, err = tr.evaluate(t, filepath.Join(dir, "hoisted-twin"), hoisted.files)
		must(t, err)
		unhoisted.outcomes = hoisted.outcomes
		if !maps.Equal(hoisted.files, unhoisted.files) {
			c.add("trees with a hoist")
			unhoisted.outcomes, err = tr.evaluate(t, filepath.Join(dir, "unhoisted-twin"), unhoisted.files)
			must(t, err)
			unhoisted.check(t, "unhoisted", before, keys, c)
		}
		hoisted.check(t, "hoisted", before, keys, c)
		for address := range before {
			a := hoisted.outcomes[address].tags
			b := unhoisted.outcomes[address].tags
			switch {
			case maps.Equal(a, b):
			case unhoisted.warnsOf(address) && !hoisted.warnsOf(address):
				t.Errorf("%s is held back only when unhoisted: hoisted %q, unhoisted %q", address, a, b)
			default:
				t.Errorf("%s differs: hoisted %q, unhoisted %q", address, a, b)
			}
		}
	})
	c.atLeast(t, 10, "trees with a hoist", "valid trees")
	c.atLeast(t, 60, "instances reached", "instances")
	c.atLeast(t, 10, "instances with a key of the source", "instances")
}

func (tr *tree) fix(t *testing.T, dir string, tags map[string]string, noHoist bool) fixed {
	o := tr.options(dir)
	o.Tags = tags
	o.NoHoist = noHoist
	return tr.fixWith(t, o)
}

// fixWith leaves the fixed files in o.Dir.
func (tr *tree) fixWith(t *testing.T, o analyze.Options) fixed {
	f := tr.fixTwice(t, o)
	f.checkDone(t)
	return f
}

func (f fixed) checkDone(t *testing.T) {
	if len(f.again) > 0 {
		t.Errorf("a second run changes %v", f.again)
	}
}

// fixTwice returns the result of the first run.
func (tr *tree) fixTwice(t *testing.T, o analyze.Options) fixed {
	f := fixed{files: maps.Clone(tr.files)}
	var snapshots [2]comparetest.Snapshot
	for run := range 2 {
		write(t, o.Dir, f.files)
		snapshots[run] = comparetest.Take(t, load.Request{Dir: o.Dir, Paths: []string{"./..."}, VarFiles: o.VarFiles, Environ: o.Environ})
		result, err := analyze.Run(o)
		must(t, err)
		changes, err := rewrite.Apply(result.Findings)
		must(t, err)
		for _, change := range changes {
			if run > 0 {
				f.again = append(f.again, change.File.Path)
				continue
			}
			f.files[change.File.Path] = string(change.Content)
		}
		if run == 0 {
			f.impact = result.Impact
			f.notices = result.Notices
			f.warnings = slices.DeleteFunc(result.Findings, func(f analyze.Finding) bool { return f.Severity != analyze.Warning })
		}
	}
	for _, harm := range comparetest.Harm(snapshots[0], snapshots[1]) {
		t.Errorf("%s: the check let this through: %s", filepath.Base(o.Dir), harm)
	}
	return f
}

func (f fixed) check(t *testing.T, name string, before map[string]outcome, sourceKeys []string, c *tally) {
	if len(f.outcomes) != len(before) {
		t.Errorf("%s: %d instances became %d", name, len(before), len(f.outcomes))
	}
	for address, was := range before {
		now := f.outcomes[address]
		for key, value := range was.tags {
			if got, present := now.tags[key]; !present || got != value {
				t.Errorf("%s: %s does not keep %s: %q became %q", name, address, key, was.tags, now.tags)
			}
		}
		c.add("instances")
		if slices.ContainsFunc(sourceKeys, func(key string) bool { return was.tags[key] != "" }) {
			c.add("instances with a key of the source")
		}
		// A null value is the author's way to refuse a key.
		lacking := slices.IndexFunc(sourceKeys, func(key string) bool { _, present := now.tags[key]; return !present && !now.nulls[key] })
		if lacking < 0 {
			c.add("instances reached")
		} else if !f.warnsOf(address) {
			t.Errorf("%s: %s does not get %s, and no warning names it: %q", name, address, sourceKeys[lacking], now.tags)
		}
	}
}

func (f fixed) warnsOf(address string) bool {
	address = withoutIndexes(address)
	return slices.ContainsFunc(f.warnings, func(w analyze.Finding) bool {
		return slices.Contains(w.Affects, address) || w.Address != "" && strings.HasSuffix("."+address, "."+w.Address)
	})
}
