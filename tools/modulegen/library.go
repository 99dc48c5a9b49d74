package modulegen

import (
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"

	"github.com/tagfix/tagfix/internal/catalog/remote/modsource"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// library loads modules from the clones in one directory.
type library struct {
	dir    string
	clones map[string]func() (*repository, error) // by registry address; each is opened when first needed
}

func newLibrary(dir string) (*library, error) {
	lib := &library{dir: dir, clones: map[string]func() (*repository, error){}}
	clones, err := filepath.Glob(filepath.Join(dir, "*", "terraform-*"))
	for _, clone := range clones {
		addr, _ := modsource.Parse(path.Join("github.com", filepath.Base(filepath.Dir(clone)), filepath.Base(clone)))
		name, _ := addr.ListName()
		lib.clones[name] = sync.OnceValues(func() (*repository, error) { return openRepository(name, clone) })
	}
	return lib, err
}

// open returns the clone that a module source names, or nil if there is none.
func (lib *library) open(source string) (*repository, error) {
	addr, _ := modsource.Parse(source)
	if name, public := addr.ListName(); public && lib.clones[name] != nil {
		return lib.clones[name]()
	}
	return nil, nil
}

// maxCallDepth stops modules that call themselves.
const maxCallDepth = 10

// load returns one directory of a release with the modules that it calls, or nil if it is missing or does not parse.
// Each call gets a copy of its own, so that what one call passes in does not come out at another.
func (lib *library) load(rel *release, dir string, depth int) (*module.Module, error) {
	texts, err := rel.directories()
	if err != nil || texts[dir] == nil || depth > maxCallDepth {
		return nil, err
	}
	found, err := load.Find(load.Request{Dir: lib.dir, Text: texts[dir]})
	if err != nil {
		return nil, err
	}
	found.Groups[0].Load()
	m := found.Groups[0].Modules[0]
	if len(m.Errors) > 0 {
		return nil, nil
	}
	for _, c := range m.Calls {
		c.Child, err = lib.loadCalled(rel, dir, c, depth+1)
		if err != nil {
			return nil, err
		}
		if c.Child != nil {
			c.Child.Callers = []*module.Call{c}
		}
	}
	return m, nil
}

// loadCalled takes a remote module from the newest release that the call allows.
func (lib *library) loadCalled(from *release, dir string, c *module.Call, depth int) (*module.Module, error) {
	if c.Local() {
		return lib.load(from, path.Join(dir, c.Source), depth)
	}
	repo, err := lib.open(c.Source)
	if repo == nil {
		return nil, err
	}
	addr, _ := modsource.Parse(c.Source)
	constraint := syntax.Literal(c.Attr("version")) + strings.TrimPrefix(addr.Ref, "tags/")
	allowed, invalid := version.NewConstraint(constraint)
	for _, rel := range repo.releases {
		inRange := invalid == nil && allowed.Check(rel.version)
		if constraint == "" || constraint == rel.commit || inRange {
			return lib.load(rel, path.Clean(addr.Subdir), depth)
		}
	}
	return nil, nil
}
