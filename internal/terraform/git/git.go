// Package git asks the git program what a change consists of, and what its files held before.
package git

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
)

// A Repository is a work tree. It is safe for concurrent use, and must be closed.
type Repository struct {
	Top string // absolute

	nested bool // it is not the one that a hook is run for

	reading sync.Mutex
	reader  *exec.Cmd // started when the first file is read
	ask     io.WriteCloser
	answers *bufio.Reader
}

// Find returns the repository that holds an absolute directory, or nil.
func Find(dir string) *Repository {
	if top := filename.Nearest(dir, IsTop); top != "" {
		return &Repository{Top: top}
	}
	return nil
}

// IsTop reports whether a directory is the top of a work tree. In a submodule or worktree, .git is a file.
func IsTop(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// command keeps the environment, except in a submodule, since a hook is told there which index is being committed.
func (r *Repository) command(args ...string) *exec.Cmd {
	// core.fsmonitor could name a program, and looking at a repository must not run one.
	cmd := exec.Command("git", append([]string{"-c", "core.fsmonitor=false", "--no-optional-locks"}, args...)...)
	cmd.Dir = r.Top
	if r.nested {
		cmd.Env = slices.DeleteFunc(os.Environ(), namesRepository)
	}
	return cmd
}

func (r *Repository) run(args ...string) (string, error) {
	out, err := r.command(args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w; see that git status works here", args[0], err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// Commit returns the ID of the commit that a name stands for, or "".
func (r *Repository) Commit(name string) string {
	id, _ := r.run("rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return id
}

// Parents returns the parents of the commit that is being made: several in a merge, and the empty tree for the first commit.
func (r *Repository) Parents() ([]string, error) {
	head := r.Commit("HEAD")
	if head == "" {
		empty, err := r.emptyTree()
		return []string{empty}, err
	}

	// git names the other parents to pre-merge-commit in the environment, and writes MERGE_HEAD only later.
	name, err := r.run("rev-parse", "--git-path", "MERGE_HEAD")
	mergeHead, _ := os.ReadFile(filename.From(r.Top, name)) // there is none outside a merge
	merged := strings.Fields(string(mergeHead))
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if id, isParent := strings.CutPrefix(name, "GITHEAD_"); isParent {
			merged = append(merged, id)
		}
	}
	parents := append([]string{head}, ordered.Map(merged, r.Commit)...)
	return ordered.Distinct(slices.DeleteFunc(parents, func(id string) bool { return id == "" })), err
}

func (r *Repository) emptyTree() (string, error) {
	return r.run("hash-object", "-t", "tree", "--stdin")
}

// MergeBase returns the commit at which HEAD left a branch or other revision.
func (r *Repository) MergeBase(name string) (string, error) {
	commit := r.Commit(name)
	if commit != "" {
		if base, err := r.run("merge-base", commit, "HEAD"); err == nil {
			return base, nil
		}
	}
	shallow, err := r.run("rev-parse", "--is-shallow-repository")
	switch {
	case err != nil:
		return "", err
	case shallow == "true":
		return "", errors.New("this is a shallow clone, which lacks that revision or the commit where HEAD left it; " +
			`run "git fetch --unshallow" and fetch that branch, or set fetch-depth: 0 for actions/checkout`)
	case commit == "":
		return "", errors.New("git knows no such revision; fetch it, or name a remote's branch, as in origin/main")
	}
	return "", errors.New("it has no commit in common with HEAD; name the branch that this one started from")
}

// Read returns the content that a [Difference] names.
func (r *Repository) Read(id string) (content []byte, err error) {
	if dir, inner, inSubmodule := strings.Cut(id, "\x00"); inSubmodule {
		return (&Repository{Top: dir, nested: true}).command("cat-file", "blob", inner).Output()
	}
	if isMovedLink := filepath.IsAbs(id); isMovedLink {
		return os.ReadFile(id)
	}

	r.reading.Lock()
	defer r.reading.Unlock()
	if r.reader == nil {
		if err := r.startReader(); err != nil {
			return nil, err
		}
	}
	if _, err := fmt.Fprintln(r.ask, id); err != nil {
		return nil, err
	}
	header, err := r.answers.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("git answers %q", strings.TrimSpace(header))
	}
	content = make([]byte, size+len("\n"))
	_, err = io.ReadFull(r.answers, content)
	return content[:size], err
}

func (r *Repository) startReader() error {
	reader := r.command("cat-file", "--batch")
	ask, askErr := reader.StdinPipe()
	answers, answerErr := reader.StdoutPipe()
	if err := cmp.Or(askErr, answerErr, reader.Start()); err != nil {
		return err
	}
	r.reader = reader
	r.ask = ask
	r.answers = bufio.NewReader(answers)
	return nil
}

// Close ends the process that reads blobs.
func (r *Repository) Close() {
	if r.reader != nil {
		_ = r.ask.Close()
		_ = r.reader.Wait() // all that was asked for has been read
	}
}
