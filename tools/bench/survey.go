package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A repository is the Terraform files that are being measured.
type repository struct {
	disk           fs.FS
	files          []string
	bytes, modules int
	// A run on one file reads its module, the callers above it, and all that those call. Of the
	// files that hold resources, typical makes it read the median number of bytes, and worst the most.
	typical, worst string
}

// survey finds calls by their look, so that the choice of files does not depend on the code being measured.
func survey(dir string) (*repository, error) {
	r := &repository{disk: os.DirFS(dir)}
	localCall := regexp.MustCompile(`(?m)^\s*source\s*=\s*"(\.\.?/[^"]*)"`)
	callers := map[string][]string{}
	called := map[string][]string{}
	sizes := map[string]int{}
	var candidates []string
	err := fs.WalkDir(r.disk, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir() || (path.Ext(name) != ".tf" && path.Ext(name) != ".tofu"):
			return nil
		}
		content, err := fs.ReadFile(r.disk, name)
		r.files = append(r.files, name)
		r.bytes += len(content)
		sizes[path.Dir(name)] += len(content)
		if bytes.Contains(content, []byte(`resource "`)) {
			candidates = append(candidates, name)
		}
		for _, call := range localCall.FindAllSubmatch(content, -1) {
			from := path.Dir(name)
			to := path.Join(path.Dir(name), string(call[1]))
			callers[to] = append(callers[to], from)
			called[from] = append(called[from], to)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if len(candidates) == 0 {
		return nil, fmt.Errorf("%s has no .tf file with a resource", dir)
	}
	read := map[string]int{}
	for module := range sizes {
		for _, needed := range follow(called, follow(callers, []string{module})) {
			read[module] += sizes[needed]
		}
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(read[path.Dir(a)], read[path.Dir(b)]) })
	r.modules = len(sizes)
	r.typical = candidates[len(candidates)/2]
	r.worst = candidates[len(candidates)-1]
	return r, nil
}

// follow returns the modules, and all that the edges lead to from them.
func follow(edges map[string][]string, modules []string) []string {
	for i := 0; i < len(modules); i++ {
		for _, next := range edges[modules[i]] {
			if !slices.Contains(modules, next) {
				modules = append(modules, next)
			}
		}
	}
	return modules
}

// copies is the repository n times, side by side.
func (r *repository) copies(n int) tree {
	return func(add func(name, content string)) error {
		for _, name := range r.files {
			content, err := fs.ReadFile(r.disk, name)
			if err != nil {
				return err
			}
			text := string(content)
			for i := range n {
				add(fmt.Sprintf("copy%d/%s", i, name), text)
			}
		}
		return nil
	}
}
