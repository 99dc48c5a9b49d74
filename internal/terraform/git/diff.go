package git

import (
	"cmp"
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
func (r *Repository) Staged(commit string) (Difference, error) { return r.diff("--cached", commit) }

// OnDisk compares a commit with the work tree, or the index with it if there is no commit. Untracked files count, unless git ignores them.
func (r *Repository) OnDisk(commit ...string) (Difference, error) {
	var untracked string
	var listErr error
	var listing sync.WaitGroup
	listing.Go(func() { untracked, listErr = r.run("ls-files", "-z", "--others", "--exclude-standard") })
	d, err := r.diff(commit...)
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

func (r *Repository) diff(args ...string) (Difference, error) {
	d := Difference{Older: map[string]string{}, Moved: map[string]string{}}
	command := []string{"diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=dirty"}
	out, err := r.run(slices.Concat(command, args, []string{"--"})...)

	// Each record is ":OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS", a name, and for a rename a second name.
	const file, link, submodule = "100", "120", "160"
	for fields := strings.Split(out, "\x00"); len(fields) >= 2; fields = fields[2:] {
		header := strings.Fields(strings.TrimPrefix(fields[0], ":"))
		name := r.absolute(fields[1])
		oldKind := header[0][:3]
		id := header[2]
		status := header[4]
		if status[0] == 'R' {
			fields = fields[1:]
		}
		newName := r.absolute(fields[1])
		switch {
		case header[1][:3] == submodule:
			err = cmp.Or(err, d.addSubmodule(newName, id, header[3]))
		case status[0] == 'R':
			d.Older[name] = r.blob(id)
			if oldKind == link {
				d.Older[name] = newName // a link is followed as it is now
			}
			d.Older[newName] = ""
			d.Moved[name] = newName
		case status == "A":
			d.Older[name] = ""
		case oldKind == file:
			d.Older[name] = r.blob(id)
		}
	}
	return d, err
}

// addSubmodule adds the files that differ between two commits of a submodule, if it is checked out.
// git gives zeros for the older one if there is none, and for the newer one if that is the work tree.
func (d Difference) addSubmodule(dir, older, newer string) (err error) {
	if !IsTop(dir) {
		return nil
	}
	inner := &Repository{Top: dir, nested: true}
	if inner.Commit(older) == "" {
		older, err = inner.emptyTree()
	}
	commits := []string{older}
	if inner.Commit(newer) != "" {
		commits = append(commits, newer)
	}
	within, diffErr := inner.diff(commits...)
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
