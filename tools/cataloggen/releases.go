package cataloggen

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"
)

// clone reads the releases of a provider's git repository without checking them out.
type clone struct {
	dir    string
	source source
	blobs  map[string]*sourceFile // those of the last release read; most are in the next one too
}

func (c *clone) git(input string, args ...string) ([]byte, error) {
	var problem strings.Builder
	command := exec.Command("git", append([]string{"-C", c.dir}, args...)...)
	command.Stdin = strings.NewReader(input)
	command.Stderr = &problem
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: git %s: %w: %s", c.dir, args[0], err, strings.TrimSpace(problem.String()))
	}
	return output, nil
}

// releases lists the minor releases from the source's first on, oldest first.
func (c *clone) releases() ([]string, error) {
	tags, err := c.git("", "tag", "--sort=version:refname")
	if err != nil {
		return nil, err
	}
	minor := regexp.MustCompile(`(?m)^v(\d+\.\d+\.0)$`)
	var versions []string
	for _, match := range minor.FindAllStringSubmatch(string(tags), -1) {
		versions = append(versions, match[1])
	}
	first := goversion.Must(goversion.NewVersion(c.source.first))
	versions = slices.DeleteFunc(versions, func(v string) bool { return goversion.Must(goversion.NewVersion(v)).LessThan(first) })
	if len(versions) == 0 {
		return nil, fmt.Errorf("%s: no tag from v%s on; clone the repository with its history", c.dir, first)
	}
	return versions, nil
}

// files returns the files of a release that describe resource types, in the order of their paths.
func (c *clone) files(version string) ([]*sourceFile, error) {
	listing, err := c.git("", "ls-tree", "-r", "--format=%(objectname) %(path)", "v"+version)
	if err != nil {
		return nil, err
	}
	var files []*sourceFile
	var unread []string
	blobs := map[string]*sourceFile{}
	for line := range strings.Lines(string(listing)) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasSuffix(name, "_test.go") || !c.source.files.MatchString(name) {
			continue
		}
		blobs[id] = c.blobs[id]
		if blobs[id] == nil {
			blobs[id] = &sourceFile{}
			unread = append(unread, id)
		}
		files = append(files, blobs[id])
	}
	c.blobs = blobs
	return files, c.read(unread)
}

func (c *clone) read(ids []string) error {
	output, err := c.git(strings.Join(ids, "\n"), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	batch := bufio.NewReader(bytes.NewReader(output))
	for _, id := range ids {
		var size int
		if _, err := fmt.Fscanln(batch, &size); err != nil {
			return fmt.Errorf("%s: object %s is missing", c.dir, id)
		}
		text := make([]byte, size+len("\n"))
		if _, err := io.ReadFull(batch, text); err != nil {
			return err
		}
		*c.blobs[id] = c.source.scan(string(text))
	}
	return nil
}
