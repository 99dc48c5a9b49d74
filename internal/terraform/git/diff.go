package git

import (
	"cmp"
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
	command := []string{"diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules"}
	out, err := r.run(slices.Concat(command, args, []string{"--"})...)
	// Each record is ":OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS", a name, and for a rename a second name.
	for fields := strings.Split(out, "\x00"); len(fields) >= 2; fields = fields[2:] {
		header := strings.Fields(fields[0])
		name := r.absolute(fields[1])
		mode := header[0]
		id := header[2]
		status := header[4]
		switch {
		case status[0] == 'R':
			fields = fields[1:]
			d.Older[name] = id
			d.Older[r.absolute(fields[1])] = ""
			d.Moved[name] = r.absolute(fields[1])
		case status == "A":
			d.Older[name] = ""
		case strings.HasPrefix(mode, ":100"): // a link that changed is followed as it is now
			d.Older[name] = id
		}
	}
	return d, err
}
