//go:build acceptance

// Package property compares tagfix with real OpenTofu on generated module trees.
// It needs tofu on PATH, but no provider and no network. To try more trees, or one again:
//
//	go test -tags acceptance ./internal/tests/property -seeds 500 -first 1000
//	go test -tags acceptance ./internal/tests/property -seeds 1 -first 1234 -keep DIR
package property

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const defaultSeeds = 30

var (
	seeds = flag.Int("seeds", defaultSeeds, "how many trees to generate for each property")
	first = flag.Int("first", 1, "the first seed")
	keep  = flag.String("keep", "", "a directory in which to leave the trees")
)

// A tally counts what the trees of one test showed.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func (c *tally) add(name string) {
	c.Lock()
	defer c.Unlock()
	c.counts[name]++
}

// atLeast keeps a property from holding only because nothing was claimed or tried.
// A few seeds, as when one is run again, say nothing about shares.
func (c *tally) atLeast(t *testing.T, percent int, part, whole string) {
	t.Helper()
	if *seeds >= 20 && (c.counts[part] == 0 || c.counts[part]*100 < percent*c.counts[whole]) {
		t.Errorf("%s: %d of %d %s, want at least %d%%", part, c.counts[part], c.counts[whole], whole, percent)
	}
}

func eachSeed(t *testing.T, check func(t *testing.T, seed uint64, dir string, c *tally)) *tally {
	if _, err := exec.LookPath("tofu"); err != nil {
		t.Fatalf("this test needs OpenTofu: %v", err)
	}
	c := &tally{counts: map[string]int{}}
	name := t.Name()
	t.Run("seed", func(t *testing.T) {
		for seed := *first; seed < *first+*seeds; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				if *keep != "" {
					dir = filepath.Join(*keep, fmt.Sprint(name, "-", seed))
					must(t, os.RemoveAll(dir))
				}
				c.add("trees")
				check(t, uint64(seed), dir, c)
			})
		}
	})
	t.Log(c.counts)
	c.atLeast(t, 85, "valid trees", "trees")
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
