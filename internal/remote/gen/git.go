package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// repository is a local clone.
type repository struct {
	name     string // its registry address
	dir      string
	releases []*release // newest first

	catFile  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

type release struct {
	repo    *repository
	version *version.Version
	commit  string
	date    string              // as 2006-01-02
	blobs   map[string][]string // the .tf files of each directory, once listed
}

func (r *repository) git(args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"-C", r.dir}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1")
	cmd.Stderr = os.Stderr
	return cmd
}

func openRepository(name, dir string) (*repository, error) {
	r := &repository{name: name, dir: dir}
	// The starred fields are those of an annotated tag's commit, and else empty.
	const format = "--format=%(refname:lstrip=2) %(*objectname) %(*committerdate:short) %(objectname) %(committerdate:short)"
	tags, err := r.git("for-each-ref", format, "refs/tags").Output()
	if err != nil {
		return nil, fmt.Errorf("listing the tags of %s: %w", dir, err)
	}
	for line := range strings.Lines(string(tags)) {
		f := strings.Fields(line)
		v, err := version.NewSemver(f[0])
		if err == nil && len(f) >= 3 && strings.TrimPrefix(f[0], "v") == v.Core().String() {
			r.releases = append(r.releases, &release{repo: r, version: v, commit: f[1], date: f[2]})
		}
	}
	slices.SortStableFunc(r.releases, func(a, b *release) int { return b.version.Compare(a.version) })
	r.releases = slices.CompactFunc(r.releases, func(a, b *release) bool { return a.version.Equal(b.version) })

	r.catFile = r.git("cat-file", "--batch")
	if r.requests, err = r.catFile.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := r.catFile.StdoutPipe()
	if err != nil {
		return nil, err
	}
	r.replies = bufio.NewReader(replies)
	return r, r.catFile.Start()
}

func (r *repository) close() error {
	return errors.Join(r.requests.Close(), r.catFile.Wait())
}

func (r *repository) read(blob string) ([]byte, error) {
	if _, err := fmt.Fprintln(r.requests, blob); err != nil {
		return nil, err
	}
	header, err := r.replies.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var size int
	if _, err := fmt.Sscanf(header, blob+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("%s lacks object %s: clone it in full", r.dir, blob)
	}
	content := make([]byte, size+1) // git adds a newline
	_, err = io.ReadFull(r.replies, content)
	return content[:size], err
}

// directories returns the .tf files of each directory; the root is ".".
func (rel *release) directories() (map[string][]string, error) {
	if rel.blobs != nil {
		return rel.blobs, nil
	}
	tree, err := rel.repo.git("ls-tree", "-rz", rel.commit).Output()
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", rel.commit, err)
	}
	rel.blobs = map[string][]string{}
	for entry := range strings.SplitSeq(string(tree), "\x00") {
		info, file, _ := strings.Cut(entry, "\t")
		if !strings.HasSuffix(file, ".tf") {
			continue
		}
		f := strings.Fields(info)
		blob := f[2]
		if f[0] == "120000" {
			if blob, err = rel.followLink(file, blob); err != nil {
				return nil, err
			}
		}
		if blob != "" {
			rel.blobs[path.Dir(file)] = append(rel.blobs[path.Dir(file)], blob)
		}
	}
	return rel.blobs, nil
}

// configuration returns the .tf files of a directory as one text, or nil if it has none.
func (rel *release) configuration(dir string) (text []byte, err error) {
	dirs, err := rel.directories()
	for _, blob := range dirs[dir] {
		content, err := rel.repo.read(blob)
		if err != nil {
			return nil, err
		}
		text = append(append(text, bytes.TrimPrefix(content, []byte("\ufeff"))...), '\n')
	}
	return text, err
}

// followLink returns the blob that a symbolic link points to, or "" if none.
func (rel *release) followLink(file, blob string) (string, error) {
	target, err := rel.repo.read(blob)
	if err != nil {
		return "", err
	}
	id, _ := rel.repo.git("rev-parse", "-q", "--verify", rel.commit+":"+path.Join(path.Dir(file), string(target))).Output()
	return strings.TrimSpace(string(id)), nil
}
