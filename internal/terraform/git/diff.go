package git

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Difference says how an older state of the files differs from a newer one. Names are absolute.
type Difference struct {
	// Older has the ID of each differing file's older blob, or "" if it was not there.
	Older map[string]string
	// Moved has the newer name of each file that was renamed.
	Moved map[string]string
}

// Staged compares a commit with the index.
func (r *Repository) Staged(commit string) (Difference, error) {
	return r.diff(false, "--cached", commit)
}

// OnDisk compares a commit with the work tree, or the index with it if there is no commit. Untracked files count, unless git ignores them.
func (r *Repository) OnDisk(commit ...string) (Difference, error) {
	var untracked string
	var listErr error
	var listing sync.WaitGroup
	listing.Go(func() { untracked, listErr = r.run("ls-files", "-z", "--others", "--exclude-standard") })
	d, err := r.diff(true, commit...)
	listing.Wait()
	for name := range strings.SplitSeq(untracked, "\x00") {
		// What init installs is no part of a change, even where no one has told git to ignore it.
		hidden := strings.Contains("/"+name, "/.")
		if _, listed := d.Older[r.absolute(name)]; name != "" && !hidden && !listed {
			d.Older[r.absolute(name)] = ""
		}
	}
	return d, cmp.Or(err, listErr)
}

func (r *Repository) absolute(name string) string { return filepath.Join(r.Top, name) }

// A record is one file of git's raw diff. A kind is the first half of a mode.
type record struct {
	oldKind, newKind string
	oldID, newID     string
	oldName, newName string // they differ for a rename
	status           rune
}

// records reads ":OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS", a name, and for a rename a second name, each with a zero byte after it.
func records(raw string) (all []record, err error) {
	for fields := strings.Split(raw, "\x00"); len(fields) >= 2; fields = fields[2:] {
		var r record
		var rights string
		_, err := fmt.Sscanf(fields[0], ":%3s%3s %3s%3s %s %s %c", &r.oldKind, &rights, &r.newKind, &rights, &r.oldID, &r.newID, &r.status)
		if err != nil {
			return nil, fmt.Errorf("git diff answers %q", fields[0])
		}
		r.oldName = fields[1]
		if r.status == 'R' && len(fields) > 2 {
			fields = fields[1:]
		}
		r.newName = fields[1]
		all = append(all, r)
	}
	return all, nil
}

// diff takes the arguments of git diff. toDisk says that the newer state is the work tree.
func (r *Repository) diff(toDisk bool, args ...string) (Difference, error) {
	d := Difference{Older: map[string]string{}, Moved: map[string]string{}}
	command := []string{"diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=none"}
	out, err := r.run(slices.Concat(command, args, []string{"--"})...)
	changes, formErr := records(out)

	const file, link, submodule = "100", "120", "160"
	for _, c := range changes {
		name := r.absolute(c.oldName)
		newName := r.absolute(c.newName)
		switch {
		case c.newKind == submodule:
			err = cmp.Or(err, d.addSubmodule(newName, c, toDisk))
		case name != newName:
			d.Older[name] = r.blob(c.oldID)
			if c.oldKind == link {
				d.Older[name] = newName // a link is followed as it is now
			}
			d.Older[newName] = ""
			d.Moved[name] = newName
		case c.status == 'A':
			d.Older[name] = ""
		case c.oldKind == file:
			d.Older[name] = r.blob(c.oldID)
		}
	}
	return d, cmp.Or(err, formErr)
}

// addSubmodule adds the files that differ within a submodule, if it is checked out.
func (d Difference) addSubmodule(dir string, c record, toDisk bool) (err error) {
	if !IsTop(dir) {
		return nil
	}
	inner := &Repository{Top: dir, nested: true}
	older := c.oldID
	if inner.Commit(older) == "" { // git gives zeros if there is none
		older, err = inner.emptyTree()
	}

	var within Difference
	var diffErr error
	if toDisk || inner.Commit(c.newID) == "" {
		within, diffErr = inner.OnDisk(older)
	} else {
		within, diffErr = inner.diff(false, older, c.newID)
	}
	maps.Copy(d.Older, within.Older)
	maps.Copy(d.Moved, within.Moved)
	return cmp.Or(err, diffErr)
}

// blob names one for [Repository.Read]. That of a submodule has its directory before it.
func (r *Repository) blob(id string) string {
	if r.nested {
		return r.Top + "\x00" + id
	}
	return id
}
