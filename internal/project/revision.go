package project

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tagfix/tagfix/internal/git"
)

// A revision is the disk as git has it in a commit, or in the index. Files that git ignores are as they are on disk.
type revision struct {
	disk
	repository *git.Repository
	blobs      map[string]string          // of the files that differ; "" for those that it lacks
	entries    map[string]map[string]bool // by directory: the differing files in it and the directories that lead to some, which are true
}

// Revision returns the older state of a difference from the work tree.
func Revision(repository *git.Repository, d git.Difference) FS {
	r := revision{repository: repository, blobs: d.Older, entries: map[string]map[string]bool{}}
	for name, blob := range d.Older {
		for isDir := false; blob != "" && name != repository.Top; name, isDir = filepath.Dir(name), true {
			if r.entries[filepath.Dir(name)] == nil {
				r.entries[filepath.Dir(name)] = map[string]bool{}
			}
			r.entries[filepath.Dir(name)][filepath.Base(name)] = isDir
		}
	}
	return r
}

func (r revision) lacks(name string) bool {
	blob, differs := r.blobs[name]
	return differs && blob == ""
}

func (r revision) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := r.disk.ReadDir(dir)
	if err != nil && r.entries[dir] == nil {
		return nil, err
	}
	onDisk := entries
	entries = slices.DeleteFunc(slices.Clone(entries), func(e fs.DirEntry) bool { return r.lacks(filepath.Join(dir, e.Name())) })
	for name, isDir := range r.entries[dir] {
		if !hasEntry(onDisk, name) {
			entries = append(entries, fs.FileInfoToDirEntry(storedFile{name, isDir}))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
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
