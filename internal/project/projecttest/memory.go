package projecttest

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
)

// root is where an archive's files lie. Names that start with "../" lie outside the project.
const root = "/project"

// memory is a project.FS. Its links must not form a cycle.
type memory struct{ files fstest.MapFS }

func newMemory(text string) memory {
	files := fstest.MapFS{key(root): {Mode: fs.ModeDir}}
	archive := txtar.Parse([]byte(text))
	if strings.TrimSpace(string(archive.Comment)) != "" {
		files[key(root+"/main.tf")] = &fstest.MapFile{Data: archive.Comment}
	}
	for _, f := range archive.Files {
		file := &fstest.MapFile{Data: f.Data}
		name, target, isLink := strings.Cut(f.Name, " -> ")
		if isLink {
			file = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
		files[key(root+"/"+name)] = file
	}
	return memory{files}
}

// key returns an absolute name in the form that io/fs wants.
func key(name string) string {
	return path.Join(".", filepath.ToSlash(name[len(filepath.VolumeName(name)):]))
}

func (m memory) ReadDir(name string) ([]fs.DirEntry, error) { return m.files.ReadDir(key(name)) }
func (m memory) ReadFile(name string) ([]byte, error)       { return m.files.ReadFile(key(name)) }
func (m memory) Stat(name string) (fs.FileInfo, error)      { return m.files.Stat(key(name)) }
func (m memory) ReadLink(name string) (string, error)       { return m.files.ReadLink(key(name)) }

func (m memory) EvalSymlinks(name string) (string, error) {
	if _, err := m.Stat(name); err != nil || key(name) == "." {
		return name, err
	}
	dir, err := m.EvalSymlinks(filepath.Dir(name))
	if target, notLink := m.ReadLink(name); notLink == nil {
		return m.EvalSymlinks(filepath.Join(dir, target))
	}
	return filepath.Join(dir, filepath.Base(name)), err
}
