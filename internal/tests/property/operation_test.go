//go:build acceptance

package property

import (
	"maps"
	"testing"

	"github.com/tagfix/tagfix/analyze"
)

// Each operation leaves an instance with just the tags that were asked for, or with those that it had.
func TestOperations(t *testing.T) {
	for name, op := range map[string]struct {
		ask   func(o *analyze.Options, key string)
		apply func(tags map[string]string, key string)
	}{
		"rename": {
			func(o *analyze.Options, key string) { o.RenameKeys = map[string]string{key: "Renamed"} },
			func(tags map[string]string, key string) {
				tags["Renamed"] = tags[key]
				delete(tags, key)
			},
		},
		"set": {
			func(o *analyze.Options, key string) { o.SetValues = map[string]string{key: "new"} },
			func(tags map[string]string, key string) { tags[key] = "new" },
		},
		"replace": {
			func(o *analyze.Options, key string) {
				o.ReplaceValues = map[string]map[string]string{key: {"alpha": "new", "1": "new"}}
			},
			func(tags map[string]string, key string) {
				if tags[key] == "alpha" || tags[key] == "1" {
					tags[key] = "new"
				}
			},
		},
		"remove": {
			func(o *analyze.Options, key string) { o.RemoveKeys = []string{key} },
			func(tags map[string]string, key string) { delete(tags, key) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := eachSeed(t, checkResult(func(tr *tree, o *analyze.Options) judge {
				key := tr.one("App", "Env", "Tier", "Cost")
				o.OperationsOnly = true
				o.SourceWins = false
				op.ask(o, key)
				return func(t *testing.T, f fixed, address string, was, now map[string]string, c *tally) {
					wanted := maps.Clone(was)
					if _, has := was[key]; has {
						op.apply(wanted, key)
					}
					judgeOperation(t, f, address, was, now, wanted, c)
				}
			}))
			c.atLeast(t, 30, "instances changed as asked", "instances to change")
		})
	}
}

func judgeOperation(t *testing.T, f fixed, address string, was, now, wanted map[string]string, c *tally) {
	if !maps.Equal(was, wanted) {
		c.add("instances to change")
	}
	switch {
	case maps.Equal(now, was) && !maps.Equal(was, wanted) && len(f.warnings) == 0:
		t.Errorf("%s is left with %q, and there is no warning", address, now)
	case maps.Equal(now, was):
	case maps.Equal(now, wanted):
		c.add("instances changed as asked")
	default:
		t.Errorf("%s: %q became %q, want %q", address, was, now, wanted)
	}
}

// Removing duplicates changes no tag.
func TestDedupe(t *testing.T) {
	c := eachSeed(t, checkResult(func(tr *tree, o *analyze.Options) judge {
		o.OperationsOnly = true
		o.Dedupe = true
		o.SourceWins = false
		return func(t *testing.T, f fixed, address string, was, now map[string]string, c *tally) {
			if !maps.Equal(tr.files, f.files) {
				c.add("instances in a tree with edits")
			}
			judgeOperation(t, f, address, was, now, was, c)
		}
	}))
	c.atLeast(t, 1, "instances in a tree with edits", "instances")
}
