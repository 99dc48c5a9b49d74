package load

import (
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/git"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A History makes the revisions of one repository. They read the files that are as on disk only once between them.
type History struct {
	repository *git.Repository

	mutex   sync.Mutex
	texts   map[module.TextID]weak.Pointer[module.Text] // weak, so that a group which is done lets go of its own
	ignores map[[2]string]func() git.Ignored
}

// NewHistory returns the history of a repository.
func NewHistory(repository *git.Repository) *History {
	return &History{repository: repository, texts: map[module.TextID]weak.Pointer[module.Text]{}, ignores: map[[2]string]func() git.Ignored{}}
}

// textIn returns the text that a view has for a file.
func textIn(view module.FS, id module.TextID) *module.Text {
	if r, isRevision := view.(revision); isRevision && !r.differs(id.Real) {
		return r.sharedText(id)
	}
	return module.NewText(view, id)
}

func (h *History) sharedText(id module.TextID) *module.Text {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	t := h.texts[id].Value()
	if t == nil {
		t = module.NewText(disk{}, id)
		h.texts[id] = weak.Make(t)
	}
	return t
}

// listIgnored asks git only once, since it goes by the disk for every revision.
func (h *History) listIgnored(top, part string) git.Ignored {
	h.mutex.Lock()
	key := [2]string{top, part}
	if h.ignores[key] == nil {
		h.ignores[key] = sync.OnceValue(func() git.Ignored { return git.ListIgnored(top, part) })
	}
	list := h.ignores[key]
	h.mutex.Unlock()
	return list()
}

// A revision is the disk as git has it in a commit, or in the index. Files that git ignores are as they are on disk.
type revision struct {
	disk
	*History
	blobs   map[string]string          // of the files that differ; "" for those that it lacks
	entries map[string]map[string]bool // by directory: the differing files in it and the directories that lead to some, which are true
}

// Revision returns the older state of a difference from the work tree.
func (h *History) Revision(d git.Difference) module.FS {
	r := revision{History: h, blobs: d.Older, entries: map[string]map[string]bool{}}
	for name, blob := range d.Older {
		for isDir := false; blob != "" && name != h.repository.Top; name, isDir = filepath.Dir(name), true {
			if r.entries[filepath.Dir(name)] == nil {
				r.entries[filepath.Dir(name)] = map[string]bool{}
			}
			r.entries[filepath.Dir(name)][filepath.Base(name)] = isDir
		}
	}
	return r
}

func (r revision) differs(name string) bool {
	_, differs := r.blobs[name]
	return differs
}

func (r revision) lacks(name string) bool { return r.differs(name) && r.blobs[name] == "" }

func (r revision) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := r.disk.ReadDir(dir)
	if err != nil && r.entries[dir] == nil {
		return nil, err
	}
	onDisk := entries
	entries = ordered.Without(entries, func(e fs.DirEntry) bool { return r.lacks(filepath.Join(dir, e.Name())) })
	for name, isDir := range r.entries[dir] {
		if !hasEntry(onDisk, name) {
			entries = append(entries, fs.FileInfoToDirEntry(storedFile{name, isDir}))
		}
	}
	slices.SortFunc(entries, byName)
	return entries, nil
}

func (r revision) ReadFile(name string) ([]byte, error) {
	switch {
	case r.lacks(name):
		return nil, fs.ErrNotExist
	case r.blobs[name] != "":
		return r.repository.Read(r.blobs[name])
	}
	return r.disk.ReadFile(name)
}

func (r revision) Stat(name string) (fs.FileInfo, error) {
	if isDir, stored := r.entries[filepath.Dir(name)][filepath.Base(name)]; stored {
		return storedFile{filepath.Base(name), isDir}, nil
	}
	if r.lacks(name) {
		return nil, fs.ErrNotExist
	}
	return r.disk.Stat(name)
}

// A storedFile is a file or directory that need not be on disk.
type storedFile struct {
	name  string
	isDir bool
}

func (f storedFile) Name() string       { return f.name }
func (f storedFile) IsDir() bool        { return f.isDir }
func (f storedFile) Size() int64        { return 0 }
func (f storedFile) ModTime() time.Time { return time.Time{} }
func (f storedFile) Sys() any           { return nil }
func (f storedFile) Mode() fs.FileMode {
	if f.isDir {
		return fs.ModeDir
	}
	return 0
}
