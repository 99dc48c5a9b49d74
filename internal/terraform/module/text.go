package module

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// MaxBlocks is the most top-level blocks in one file.
const MaxBlocks = 30_000

// A Text is a file's content, and all that follows from that alone. Each part is worked out when it is first needed.
// Views of a project share the texts of the files in which they do not differ, so it is safe for concurrent use.
type Text struct {
	Err    *syntax.Error // why it could not be read or parsed
	Opaque bool          // it is encrypted, or a link to nothing; in a variable file that is no mistake

	// A value can be secret, change on every run or come from get_env only where some file has a word for that.
	MayBeSecret, MayBeVolatile, ReadsEnvironment bool
	ListsFiles                                   bool // it may call fileset

	fs         FS
	id         TextID
	src        []byte
	outline    *syntax.File
	directives []Directive
	calls      CallSources
	mentioned  []mention

	read, parsed, callsFound, mentionsFound sync.Once
}

// A TextID holds the names of a file.
type TextID struct {
	Real string // absolute, with links resolved
	Path string // as users see it
	Name string // decides its syntax
}

// NewText returns a text that is read from a view when it is first needed.
func NewText(view FS, id TextID) *Text { return &Text{fs: view, id: id} }

// TextOf returns a text that is not read from anywhere.
func TextOf(src []byte, id TextID) *Text {
	t := &Text{id: id}
	t.read.Do(func() { t.src = src })
	return t
}

// Content returns the bytes, which are empty if the file cannot be read.
func (t *Text) Content() []byte {
	t.read.Do(func() {
		src, err := t.fs.ReadFile(t.id.Real)
		t.src = src
		if err == nil {
			return
		}
		t.Err = ReadError(t.id.Path, err)
		if target, linkErr := t.fs.ReadLink(t.id.Real); linkErr == nil {
			t.Opaque = true
			t.Err.Message = "it is a link to " + target + ", which does not exist or leads back to it; put the link right, or remove it"
		}
	})
	return t.src
}

func (t *Text) parse() {
	t.parsed.Do(func() {
		src := t.Content()
		if t.Err == nil {
			t.outline, t.Err = syntax.Parse(t.id.Name, src)
		}
		if t.Err == nil && len(t.outline.Blocks) > MaxBlocks {
			t.Err = &syntax.Error{Message: fmt.Sprintf(
				"the file has more than the limit of %d blocks; split it, or leave it out with --exclude", MaxBlocks)}
		}
		if IsVarFile(t.id.Name) && isEncrypted(src, t.Err == nil) {
			t.Err = &syntax.Error{Message: "it is encrypted"}
			t.Opaque = true
		}

		// A file with an error gets an empty outline, so that its readers need no test for nil.
		if t.Err != nil {
			t.Err.Path = t.id.Path
			t.outline = &syntax.File{Src: src}
		}

		// Any line of a variable file or a Terragrunt file that does not parse may hold a secret.
		givesVariables := !IsConfiguration(t.id.Name) || strings.HasSuffix(t.id.Path, ".hcl")
		if t.Err != nil && givesVariables {
			t.Err.SourceLine = ""
		}
		t.outline.Path = t.id.Path
		t.directives = readDirectives(t.outline)
		t.findMarks()
	})
}

func (t *Text) mentions() []mention {
	t.mentionsFound.Do(func() { t.mentioned = findMentions(t.outline) })
	return t.mentioned
}

// ReadError words the failure to read a file or directory.
func ReadError(path string, err error) *syntax.Error {
	if known, ok := errors.AsType[*syntax.Error](err); ok {
		return &syntax.Error{Path: path, Message: known.Message}
	}
	return &syntax.Error{Path: path, Message: "cannot read it: " + filename.Cause(err).Error() + "; fix that, or leave it out with --exclude"}
}

// VolatileFunctions returns those that give another result in each run.
func VolatileFunctions() []string { return []string{"timestamp", "plantimestamp", "uuid", "bcrypt"} }

func (t *Text) findMarks() {
	t.MayBeSecret = slices.ContainsFunc(t.outline.Blocks, func(b *syntax.Block) bool {
		return b.Type == "ephemeral" || b.Attr("sensitive") != nil || b.Attr("ephemeral") != nil
	})

	// A function's name stands before a bracket.
	for before := range bytes.SplitSeq(t.src, []byte("(")) {
		before = bytes.TrimSpace(before)
		calls := func(name string) bool { return bytes.HasSuffix(before, []byte(name)) }
		t.MayBeSecret = t.MayBeSecret || calls("sensitive")
		t.ListsFiles = t.ListsFiles || calls("fileset")
		t.ReadsEnvironment = t.ReadsEnvironment || calls("get_env")
		t.MayBeVolatile = t.MayBeVolatile || slices.ContainsFunc(VolatileFunctions(), calls)
	}
}
