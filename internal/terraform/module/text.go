package module

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// MaxBlocks is the most top-level blocks in one file.
const MaxBlocks = 30_000

// A text is a file's content, and all that follows from that alone. Each part is worked out when it is first needed.
// Views of a project share the texts of the files in which they do not differ, so it is safe for concurrent use.
type text struct {
	fs FS
	id textID

	src        []byte
	err        *syntax.Error
	opaque     bool // it is encrypted, or a link to nothing; in a variable file that is no mistake
	outline    *syntax.File
	directives []Directive
	calls      calls
	mentioned  []mention

	read, parsed, callsFound, mentionsFound sync.Once
}

// A textID has the names of a [File].
type textID struct{ real, path, name string }

// setText gives a file the text that a view has for it.
func (f *File) setText(view FS) *File {
	id := textID{f.real, f.path, f.name}
	if r, isRevision := view.(revision); isRevision && !r.differs(f.real) {
		f.text = r.sharedText(id)
	} else {
		f.text = &text{fs: view, id: id}
	}
	return f
}

// setContent gives a file a text that is not read from anywhere.
func (f *File) setContent(src []byte) *File {
	f.text = &text{id: textID{f.real, f.path, f.name}}
	f.read.Do(func() { f.src = src })
	return f
}

func (t *text) content() []byte {
	t.read.Do(func() {
		var err error
		if t.src, err = t.fs.ReadFile(t.id.real); err != nil {
			t.err = readError(t.id.path, err)
			if target, linkErr := t.fs.ReadLink(t.id.real); linkErr == nil {
				t.opaque = true
				t.err.Message = "it is a link to " + target + ", which does not exist or leads back to it; put the link right, or remove it"
			}
		}
	})
	return t.src
}

// parse leaves an empty outline if there is an error.
func (t *text) parse() {
	t.parsed.Do(func() {
		if t.content(); t.err == nil {
			t.outline, t.err = syntax.Parse(t.id.name, t.src)
		}
		if t.err == nil && len(t.outline.Blocks) > MaxBlocks {
			t.err = &syntax.Error{Message: fmt.Sprintf(
				"the file has more than the limit of %d blocks; split it, or leave it out with --exclude", MaxBlocks)}
		}
		if isVarFile(t.id.name) && isEncrypted(t.src, t.err == nil) {
			t.err, t.opaque = &syntax.Error{Message: "it is encrypted"}, true
		}
		if t.err != nil {
			if t.err.Path = t.id.path; isVarFile(t.id.name) {
				t.err.SourceLine = "" // it may hold a secret, and there is no telling from a file that does not parse
			}
			t.outline = &syntax.File{Src: t.src}
		}
		t.outline.Path, t.directives = t.id.path, readDirectives(t.outline)
	})
}

func (t *text) mentions() []mention {
	t.mentionsFound.Do(func() { t.mentioned = findMentions(t.outline) })
	return t.mentioned
}

func readError(path string, err error) *syntax.Error {
	if known, ok := errors.AsType[*syntax.Error](err); ok {
		return &syntax.Error{Path: path, Message: known.Message}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &syntax.Error{Path: path, Message: "cannot read it: " + err.Error() + "; fix that, or leave it out with --exclude"}
}
