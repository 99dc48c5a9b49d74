// Package policyfile holds what the readers of each cloud's policies share: the files going in, and the rules left out.
package policyfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
)

// A Document is one file of JSON, already UTF-8.
type Document struct {
	Name  string
	JSON  []byte
	Found bool // it lay in a directory that was named, and so need not be a policy
}

// ErrOther is a reader's answer to a document that has none of its shapes.
var ErrOther = errors.New("is not an Azure Policy definition, initiative or assignment, an AWS tag policy, " +
	"or a required-tags Config rule; pass such a file, or the whole output of `az policy assignment list --disable-scope-strict-match`, " +
	"`aws organizations describe-effective-policy --policy-type TAG_POLICY` or `aws configservice describe-config-rules`")

// Dropped is a rule about tags, or part of one, that cannot be checked.
type Dropped struct {
	File    string // empty for a policy that is written in Terraform
	Message string // the policy, the cause and the way out
}

// Limits on one directory. Microsoft's whole repository of definitions has about 5,000 files.
const (
	maxEntries = 100_000
	maxBytes   = 256 << 20
)

// List returns the JSON files at any depth, in order, less hidden ones and node_modules.
func List(dir fs.FS) (names []string, err error) {
	var entries, size int64
	err = fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		entries++
		if entries > maxEntries {
			return fmt.Errorf("holds more than the limit of %d files; name the directories of the policies themselves", maxEntries)
		}
		isHidden := strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"
		switch {
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case isHidden || !strings.EqualFold(path.Ext(name), ".json"):
			return nil
		}
		info, err := fs.Stat(dir, name) // unlike the entry, this follows a link
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		size += info.Size()
		if size > maxBytes {
			return fmt.Errorf("holds more than the limit of %d MiB of JSON; name the directories of the policies themselves", maxBytes>>20)
		}
		names = append(names, name)
		return nil
	})
	return names, err
}

// SomeOf quotes the first few names and counts the rest.
func SomeOf(names []string) string {
	const shown = 4
	return spell.Some(ordered.Map(ordered.Set(names), strconv.Quote), shown)
}
