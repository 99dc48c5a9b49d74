//go:build acceptance

package property

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
)

// A trial is one request to one estate, with OpenTofu's plans of the code before and after.
type trial struct {
	request
	wish
	fixed
	options       analyze.Options
	before, after plan
	edits         bool // some file changes
}

// Whatever is asked of an estate: what planned still plans, only the asked tags differ,
// the impact is the difference between the plans, and a warning names each row that is not as asked.
func TestEstate(t *testing.T) {
	c := eachSeed(t, func(t *testing.T, seed uint64, dir string, c *tally) {
		e := generateEstate(seed)
		write(t, filepath.Join(dir, "code"), e.files)
		var trials []*trial
		for _, r := range slices.Concat(requests(), e.someWhereRequests(seed)) {
			tr := &trial{request: r, options: analyze.Options{Dir: filepath.Join(dir, strings.ReplaceAll(r.name, " ", "-"))}}
			tr.wish = r.ask(&tr.options, e.one(estateKeys()...))
			tr.fixed = e.fixTwice(t, tr.options)
			tr.edits = !maps.Equal(tr.files, e.files)
			trials = append(trials, tr)
		}
		e.planTrials(t, dir, trials)
		c.add("valid trees")
		for _, tr := range trials {
			t.Run(tr.name, func(t *testing.T) {
				o := tr.options
				t.Log("asked:", o.Tags, o.TagExpressions, o.RenameKeys, o.SetValues, o.ReplaceValues, o.RemoveKeys, o.SetExpressions, o.At, o.ByPath)
				tr.checkOnlyAskedTagsDiffer(t)
				tr.checkImpact(t, c)
				tr.checkMissesAreNamed(t, c)
				if !tr.mayNeedSecondRun() {
					tr.checkDone(t)
				}
				if o.Dedupe && tr.edits {
					c.add("trees with duplicates removed")
				}
			})
		}
	})
	for _, r := range slices.Concat(requests(), whereRequests(nil)) {
		if r.least > 0 {
			c.atLeast(t, r.least, r.name+": rows changed as asked", r.name+": rows to change")
		}
	}
	for _, place := range []string{":volume_tags", ":root_block_device.tags", ":tag_specifications.tags", "aws_autoscaling_group", "aws_ec2_tag"} {
		c.atLeast(t, 0, "changes compared in "+place, "changes") // at least one
	}
	c.atLeast(t, 20, "trees with duplicates removed", "valid trees")
	c.atLeast(t, 75, "changes compared", "changes")
}

// planTrials plans the estate and each different result in one run. It ends the test if OpenTofu refuses one.
func (e *estate) planTrials(t *testing.T, dir string, trials []*trial) {
	versions := []map[string]string{e.files}
	versionOf := func(tr *trial) int {
		return slices.IndexFunc(versions, func(files map[string]string) bool { return maps.Equal(files, tr.files) })
	}
	for _, tr := range trials {
		if versionOf(tr) < 0 {
			versions = append(versions, tr.files)
		}
	}
	plans, err := e.planAll(t, filepath.Join(dir, "twin"), versions...)
	if err == nil {
		for _, tr := range trials {
			tr.before = plans[0]
			tr.after = plans[versionOf(tr)]
		}
		return
	}

	// Find out which it was.
	if _, err := e.planAll(t, filepath.Join(dir, "twin-before"), e.files); err != nil {
		t.Skip(err)
	}
	for n, tr := range trials {
		if _, err := e.planAll(t, filepath.Join(dir, fmt.Sprint("twin-", n)), tr.files); err != nil {
			t.Errorf("%s: the estate no longer plans: %v", tr.name, err)
		}
	}
	t.FailNow()
}

// mayNeedSecondRun reports whether the first run may take away a read that keeps another edit from being made:
// one in a duplicate (docs/standard.md), or in another root module (docs/edits.md).
func (tr *trial) mayNeedSecondRun() bool {
	waitsForReader := func(w analyze.Finding) bool { return strings.Contains(w.Message, "read from this module's state") }
	return tr.options.Dedupe || slices.ContainsFunc(tr.warnings, waitsForReader)
}

// rows returns those of either plan.
func (tr *trial) rows() []rowID {
	all := maps.Clone(tr.before.rows)
	maps.Copy(all, tr.after.rows)
	return slices.SortedFunc(maps.Keys(all), func(a, b rowID) int { return cmp.Compare(a.String(), b.String()) })
}

// tags returns those of a row before and after, and those that the request asks for.
func (tr *trial) tags(id rowID) (was, now, wanted map[string]string) {
	was = tr.tagsOf(tr.before.rows[id])
	wanted = maps.Clone(was)
	tr.apply(id, wanted)
	return was, tr.tagsOf(tr.after.rows[id]), wanted
}

// tagsOf counts a provider's defaults for a volume only where volumes are followed. Otherwise they count once, for its instance.
func (tr *trial) tagsOf(r row) map[string]string {
	tags := map[string]string{}
	if slices.Contains(tr.options.Follow, "volumes") {
		maps.Copy(tags, r.defaults)
	}
	maps.Copy(tags, r.tags)
	return tags
}

func keysOf(all ...map[string]string) (keys []string) {
	for _, tags := range all {
		keys = slices.AppendSeq(keys, maps.Keys(tags))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// agree reports whether two maps give a key the same value, or both lack it.
func agree(a, b map[string]string, key string) bool {
	x, inA := a[key]
	y, inB := b[key]
	return x == y && inA == inB
}

func (tr *trial) checkOnlyAskedTagsDiffer(t *testing.T) {
	for _, id := range tr.rows() {
		name, existed := tr.before.names[id]
		if now, exists := tr.after.names[id]; now != name || exists != existed {
			t.Errorf("%s was %q (created: %t), and is %q (created: %t)", id, name, existed, now, exists)
		}

		was, now, wanted := tr.tags(id)
		mayMeet := tr.mayMeetUnseen(id)
		isHalfDone := len(tr.renames) > 0 && !maps.Equal(now, was) && !maps.Equal(now, wanted) && len(mayMeet) == 0
		for _, key := range ordered.Without(keysOf(was, now), func(key string) bool { return slices.Contains(mayMeet, key) }) {
			_, had := was[key]
			isSpread := tr.spreads && !had && tr.isShared(key, now[key])
			if isHalfDone || (!agree(now, was, key) && !agree(now, wanted, key) && !isSpread) {
				t.Errorf("%s: %q became %q, want %q", id, was, now, wanted)
				break
			}
		}

		for key, beside := range tr.before.rows[id].beside {
			if _, stays := now[key]; !stays {
				key = tr.renames[key]
			}
			if got, has := tr.after.rows[id].beside[key]; has && got != beside {
				t.Errorf("%s: beside %s, %s became %s", id, key, beside, got)
			}
		}
	}
}

// mayMeetUnseen returns the keys that the request adds, renames or removes, if one may also come to a row from beyond its code.
// Values are judged on the keys that are known (docs/limits.md), so tagfix does not see the two meet.
func (tr *trial) mayMeetUnseen(id rowID) []string {
	keys := slices.Concat(keysOf(tr.adds, tr.renames), slices.Collect(maps.Values(tr.renames)), tr.removes)
	isUnseen := func(key string) bool { return strings.Contains(tr.before.unseen[id.root], key) }
	if id.isFar() && slices.ContainsFunc(keys, isUnseen) {
		return keys
	}
	return nil
}

// isShared reports whether a tag was asked for, or is one that something had before.
func (tr *trial) isShared(key, value string) bool {
	has := func(r row) bool { return r.tags[key] == value }
	return tr.adds[key] == value || slices.ContainsFunc(slices.Collect(maps.Values(tr.before.rows)), has)
}

// isAbout reports whether a change in the impact is one of a row's. It may stand for all instances of a resource.
func isAbout(claim analyze.TagChange, id rowID) bool {
	resource, _, _ := strings.Cut(claim.Address, ":")
	return claim.Module == id.root && covers(resource, id.resource) && claim.Address == resource+id.place
}

func (tr *trial) checkImpact(t *testing.T, c *tally) {
	isTrue := map[int]bool{}
	for _, id := range tr.rows() {
		was, now, _ := tr.tags(id)
		for _, key := range keysOf(was, now) {
			action := actionOn(key, outcome{tags: was}, outcome{tags: now})
			isListed := false
			for n, claim := range tr.impact.Changes {
				if isAbout(claim, id) && claim.Key == key && claim.Action == action && shows(claim.Before, was[key]) && shows(claim.After, now[key]) {
					isTrue[n] = true
					isListed = true
				} else if isAbout(claim, id) && claim.Key == key && id.part == "" && !id.isFar() {
					t.Errorf("%s: the impact has %s of %s, but %q became %q", id, claim.Action, key, was, now)
				}
			}
			if action == "" {
				continue
			}
			c.add("changes")
			switch {
			case isListed:
				c.add("changes compared")
				c.add("changes compared in " + cmp.Or(id.place, typeIn(id.resource)))
			case id.isFar(), action == analyze.Add && tr.impact.Unknown > 0 && tr.adds[key] == "":
				c.add("changes that cannot be known")
			default:
				t.Errorf("%s: the impact lacks %s of %s: %q became %q", id, action, key, was, now)
			}
		}
	}
	for n, claim := range tr.impact.Changes {
		if !isTrue[n] && !strings.Contains(claim.Address, far) {
			t.Errorf("%s: %s: the impact has %s of %s, and the plans do not", claim.Module, claim.Address, claim.Action, claim.Key)
		}
	}
}

// shows reports whether the impact gives the true value, if it gives one.
func shows(shown *string, value string) bool { return shown == nil || *shown == value }

func typeIn(address string) string {
	steps := strings.Split(withoutIndexes(address), ".")
	return steps[len(steps)-2]
}

func (tr *trial) checkMissesAreNamed(t *testing.T, c *tally) {
	for _, id := range tr.rows() {
		was, now, wanted := tr.tags(id)
		if maps.Equal(was, wanted) || (tr.mayStay != nil && tr.mayStay(id)) {
			continue
		}
		c.add(tr.name + ": rows to change")
		misses := func(key string) bool {
			_, has := now[key]
			keepsSharedValue := has && tr.spreads
			return !agree(was, wanted, key) && !agree(now, wanted, key) && !keepsSharedValue
		}
		switch {
		case !slices.ContainsFunc(keysOf(was, wanted), misses):
			c.add(tr.name + ": rows changed as asked")
		case tr.namesRow(id):
			c.add("misses that are named")
		case id.isFar() && tr.admitsUnseen(id):
			c.add("misses that cannot be known")
		default:
			t.Errorf("%s has %q, not %q, and no warning names it", id, now, wanted)
		}
	}
}

// admitsUnseen reports whether a remark says that an operation cannot see all tags in a row's file.
// A run that edits nothing makes no such remark.
func (tr *trial) admitsUnseen(id rowID) bool {
	if !tr.edits {
		return !tr.spreads
	}
	file := id.root + "/main.tf"
	if call, isCalled := strings.CutPrefix(id.resource, "module."); isCalled {
		name, _, _ := strings.Cut(call, ".")
		file = "modules/" + name + "/main.tf"
	}
	return slices.ContainsFunc(tr.notices, func(notice string) bool {
		return strings.Contains(notice, "may stay") && (strings.Contains(notice, file) || strings.Contains(notice, " more"))
	})
}

// namesRow reports whether a warning stands at a row's resource, or lists it.
func (tr *trial) namesRow(id rowID) bool {
	address := withoutIndexes(id.resource)
	return slices.ContainsFunc(tr.warnings, func(w analyze.Finding) bool {
		// No two resources of an estate have one name.
		return slices.Contains(w.Affects, address) || (w.Address != "" && strings.HasSuffix("."+address, "."+w.Address))
	})
}
