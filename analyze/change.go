package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/fix/baseline"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/terraform/git"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A change is what git says of the commit that is being made, or of a branch.
type change struct {
	*run
	repository *git.Repository
	history    *load.History
	before     []git.Difference // each commit that it starts from, against the work tree
	unstaged   git.Difference   // empty, unless the change is the index
}

// runOnChange reports what a change brings, and nothing that was there before it.
func (r *run) runOnChange(staged bool, since string) (*Result, error) {
	c, err := r.findChange(staged, since)
	if err != nil {
		return nil, err
	}
	defer c.repository.Close()
	result, err := c.compare()
	if err != nil || !c.dependsOnUnstaged(result) {
		return result, err
	}
	return c.onDisk(result)
}

func (r *run) findChange(staged bool, since string) (*change, error) {
	flag := "--since " + since
	if staged {
		flag = "--staged"
	}
	root, err := filepath.EvalSymlinks(r.absolute(r.request.Root))
	c := &change{run: r, repository: git.Find(root)}
	switch {
	case err != nil:
		return nil, err
	case staged && since != "":
		return nil, errors.New("--staged and --since cannot be combined: each says what to compare with")
	case c.repository == nil:
		return nil, fmt.Errorf("%s: this is not a git repository; run it in one, or use a baseline to leave old findings alone", flag)
	case staged:
		err = c.readIndex()
	default:
		err = c.readBranch(since)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	c.history = load.NewHistory(c.repository)
	for _, d := range append([]git.Difference{c.unstaged}, c.before...) {
		for _, name := range c.request.VarFiles {
			if d.Older[c.absolute(name)] == "" { // a file that the options name is there in every revision
				delete(d.Older, c.absolute(name))
			}
		}
	}
	return c, nil
}

func (c *change) readBranch(since string) error {
	base, err := c.repository.MergeBase(since)
	if err != nil {
		return err
	}
	d, err := c.repository.OnDisk(base)
	c.before = []git.Difference{d}
	c.request.Changed = slices.AppendSeq([]string{}, maps.Keys(d.Older))
	return err
}

func (c *change) readIndex() error {
	var unstagedErr error
	var asking sync.WaitGroup
	asking.Go(func() { c.unstaged, unstagedErr = c.repository.OnDisk() })
	parents, err := c.repository.Parents()
	c.request.Changed = []string{}
	for _, parent := range parents {
		d, stagedErr := c.repository.Staged(parent)
		c.before = append(c.before, d)
		c.request.Changed = slices.AppendSeq(c.request.Changed, maps.Keys(d.Older))
		err = cmp.Or(err, stagedErr)
	}
	asking.Wait()

	// A file that is not staged stands in each parent as it does in the index.
	for _, d := range c.before {
		for name, blob := range c.unstaged.Older {
			if _, isStaged := d.Older[name]; !isStaged {
				d.Older[name] = blob
			}
		}
	}
	return cmp.Or(err, unstagedErr)
}

// compare analyses the modules that the change bears on, before and after it.
// An edit in a called module bears on that module's other callers too, so those are loaded when there is one.
func (c *change) compare() (*Result, error) {
	for {
		project, err := c.find(c.history.Revision(c.unstaged))
		if err != nil {
			return nil, err
		}

		// A new module may be what joins old ones to the change, and those have their old findings.
		var dirs []string
		for _, g := range project.Groups {
			dirs = append(dirs, ordered.Map(g.Modules, func(m *module.Module) string { return m.Dir })...)
		}
		var beforeErr error
		known := sync.OnceValue(func() *baseline.Baseline {
			var found []baseline.Entry
			found, beforeErr = c.findingsBefore(dirs)
			return baseline.New(found)
		})

		// The two revisions are analysed side by side. The last call waits for the older one.
		go known()
		result, unsure, err := c.analyze(project, known)
		known()
		err = cmp.Or(beforeErr, err)
		unsure = slices.DeleteFunc(unsure, func(dir string) bool { return slices.Contains(c.request.Also, dir) })
		if err != nil || len(unsure) == 0 {
			return result, err
		}
		c.request.Also = append(c.request.Also, unsure...)
	}
}

func (c *change) findingsBefore(dirs []string) (all []baseline.Entry, err error) {
	if c.known != nil {
		all = slices.Clone(c.known.Entries())
	}
	for _, d := range c.before {
		request := c.request
		// The paths may name what is new.
		request.FS = c.history.Revision(d)
		request.Paths = c.everything()
		request.Earlier = dirs
		p, err := load.Find(request)
		if err != nil {
			return nil, err
		}
		inGroups, _ := eachGroup(&run{settings: c.settings}, p, func(before *reach.Reach) []baseline.Entry {
			return append(rules.Debts(before), baseline.Of(before.Table, c.allFindings(before).Issues)...)
		})
		found := slices.Concat(inGroups...)
		all = slices.Concat(all, found, afterMoves(found, p.Root, d.Moved))
	}
	return all, nil
}

// afterMoves repeats findings under the new names of the directories whose files were moved.
func afterMoves(findings []baseline.Entry, root string, files map[string]string) (moved []baseline.Entry) {
	dirs := map[string]string{}
	for from, to := range files {
		if filepath.Dir(from) != filepath.Dir(to) {
			dirs[filename.Relative(root, filepath.Dir(from))] = filename.Relative(root, filepath.Dir(to))
		}
	}
	if len(dirs) == 0 {
		return nil
	}

	for _, f := range findings {
		f.Module = cmp.Or(dirs[f.Module], f.Module)
		f.Affects = slices.Clone(f.Affects)
		for i, a := range f.Affects {
			f.Affects[i].Entry = cmp.Or(dirs[a.Entry], a.Entry)
		}
		moved = append(moved, f)
	}
	return moved
}
