package module

import (
	"bytes"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A File is one file on disk, however many links lead to it.
type File struct {
	*syntax.File
	Modules    []*Module // those that it is part of
	Selected   bool      // a path names it
	Excluded   bool
	Outside    bool // it lies outside the project, and no path names it outright
	Directives []Directive

	*text
	real, path string
	dirName    string
	name       string // decides its syntax
	loaded     sync.Once

	uncommitted, generated *ReadOnly
	editGenerated          bool
	forced                 bool // git tracks it, though it matches an ignore pattern
	named                  bool // a path names it or a directory above it, and not only a unit that has it

	// These describe code that Terragrunt generates.
	template  bool         // it is a file that is copied
	host      *File        // or else the Terragrunt file that it comes from
	holes     map[int]Hole // by offset
	synthetic bool         // it does not stand in the host as it is here
	anchor    *syntax.Attr // and its findings stand at this argument
}

// Frozen returns why tagfix cannot rewrite the file, or "".
func (f *File) Frozen() string {
	switch {
	case f.ReadOnly() != nil:
		return f.ReadOnly().Reason()
	case f.synthetic:
		return "Terragrunt works the code out, or fetches it"
	case f.JSON:
		return "tagfix does not rewrite JSON"
	case f.Outside:
		return "the file lies outside the project"
	case f.Excluded:
		return "the file is excluded"
	}
	return ""
}

// Named reports whether a path names the file, or a directory that holds it.
func (f *File) Named() bool { return f.named }

// Virtual reports whether it is code that Terragrunt generates from another file, and none on disk.
func (f *File) Virtual() bool { return f.host != nil }

// DirName names its directory as [Module.Name] would.
func (f *File) DirName() string { return f.dirName }

// CRLF reports whether most of the file's lines end with "\r\n".
func (f *File) CRLF() bool {
	return 2*bytes.Count(f.Src, []byte("\r\n")) > bytes.Count(f.Src, []byte("\n"))
}

// load parses the file, the first time.
func (f *File) load() {
	f.loaded.Do(func() {
		f.parse()
		if f.File, f.Directives = f.outline, f.directives; !f.editGenerated && !f.Outside && isGenerated(f.File) {
			f.generated = generatedFile(f.path)
		}
	})
}

// isConfiguration reports whether Terraform reads a file of this name as part of a module.
func isConfiguration(name string) bool {
	_, ext := stem(name)
	return ext != "" && !strings.HasPrefix(name, ".")
}

// stem splits a configuration file's name into its stem and one of .tf, .tofu, .tf.json and .tofu.json.
func stem(name string) (base, ext string) {
	for _, ext := range []string{".tf", ".tofu", ".tf.json", ".tofu.json"} {
		if base, ok := strings.CutSuffix(name, ext); ok {
			return base, ext
		}
	}
	return name, ""
}

// hiddenBy returns the name of the .tofu file that would take the place of a .tf file, and "" for other files.
func hiddenBy(name string) string {
	base, ext := stem(name)
	if rest, ok := strings.CutPrefix(ext, ".tf"); ok {
		return base + ".tofu" + rest
	}
	return ""
}

// IsOverride reports whether a file of this name amends the module's other files.
func IsOverride(name string) bool {
	base, _ := stem(name)
	return base == "override" || strings.HasSuffix(base, "_override")
}

func isVarFile(name string) bool {
	return strings.HasSuffix(name, ".tfvars") || strings.HasSuffix(name, ".tfvars.json")
}

func within(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

func relative(base, name string) string {
	if below, isBelow := strings.CutPrefix(name, base+string(filepath.Separator)); isBelow { // as nearly all are, and Rel is slow
		name = below
	} else if rel, err := filepath.Rel(base, name); err == nil {
		name = rel
	}
	return filepath.ToSlash(name)
}
