package modulegen

import (
	"bytes"
	"fmt"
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
}

type release struct {
	repo    *repository
	version *version.Version
	commit  string
	date    string            // as 2006-01-02
	texts   map[string][]byte // what directories returns, once read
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
	return r, nil
}

// directories returns the .tf files of each directory, joined into one text; the root is ".".
func (rel *release) directories() (map[string][]byte, error) {
	if rel.texts != nil {
		return rel.texts, nil
	}
	tree, err := rel.repo.git("ls-tree", "-rz", "--name-only", rel.commit).Output()
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", rel.commit, err)
	}
	files := slices.DeleteFunc(strings.Split(string(tree), "\x00"), func(name string) bool { return path.Ext(name) != ".tf" })
	var requests bytes.Buffer
	for _, file := range files {
		fmt.Fprintf(&requests, "%s:%s\n", rel.commit, file)
	}
	catFile := rel.repo.git("cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks")
	catFile.Stdin = &requests
	output, err := catFile.Output()
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", rel.commit, err)
	}
	texts := map[string][]byte{}
	replies := bytes.NewBuffer(output)
	for _, file := range files {
		kind := ""
		size := 0
		if _, err := fmt.Fscanln(replies, &kind, &size); err != nil {
			return nil, fmt.Errorf("%s lacks %s of %s: clone it in full", rel.repo.dir, file, rel.commit)
		}
		// Git adds a newline, which keeps the files apart. Other kinds are links that lead nowhere.
		content := replies.Next(size + 1)
		dir := path.Dir(file)
		if kind == "blob" {
			texts[dir] = append(texts[dir], bytes.TrimPrefix(content, []byte("\ufeff"))...)
		}
	}
	rel.texts = texts
	return texts, nil
}
