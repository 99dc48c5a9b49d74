package modulegen

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/catalog/remote"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// terraform012 is the day from which modules could use today's syntax.
const terraform012 = "2019-05-22"

// span is a run of releases, by their place in the repository's list, in which
// a module's verdict stays the same.
type span struct {
	newest, oldest int
	remote.Module
}

// history returns a repository's lines of the list.
func history(lib *library, repo *repository) ([]string, error) {
	provider := path.Base(repo.name)
	if !slices.Contains(catalog.MainProviders(), provider) {
		provider = ""
	}
	spans := map[string][]span{} // by directory, newest first
	var checked []string
	for i, rel := range repo.releases {
		verdicts, err := judgeRelease(lib, rel, provider)
		if err != nil {
			return nil, err
		}
		rel.texts = nil // or every release of every repository would stay in memory
		if verdicts == nil {
			break
		}
		checked = append(checked, rel.version.String()+"="+rel.commit[:7])
		for dir, verdict := range verdicts {
			spans[dir] = extend(spans[dir], i, verdict)
		}
	}
	if len(checked) == 0 {
		return nil, errors.New("no tag names a release for Terraform 0.12 or later: fetch its tags, or take it off the list")
	}
	slices.Reverse(checked)
	lines := []string{repo.name + "\t" + strings.Join(checked, " ")}
	for dir, spans := range spans {
		lines = append(lines, format(repo, dir, spans)...)
	}
	return lines, nil
}

// judgeRelease returns the verdict on each public module, by directory, or nil
// if the release is from before Terraform 0.12.
func judgeRelease(lib *library, rel *release, provider string) (map[string]remote.Module, error) {
	dirs, err := rel.directories()
	if err != nil || rel.date < terraform012 {
		return nil, err
	}
	verdicts := map[string]remote.Module{}
	for dir := range dirs {
		if !isPublic(dir) {
			continue
		}
		m, err := lib.load(rel, dir, 0)
		if err != nil {
			return nil, err
		}
		if m != nil && slices.ContainsFunc(m.Variables, isLegacy) {
			return nil, nil
		}
		verdicts[dir] = judge(m, provider)
	}
	return verdicts, nil
}

func isPublic(dir string) bool {
	parts := strings.Split(dir, "/")
	demonstrates := slices.Contains(parts, "examples") || slices.Contains(parts, "test") || slices.Contains(parts, "tests")
	return dir == "." || (parts[0] == "modules" && !demonstrates)
}

// isLegacy reports whether a variable quotes its type, as in Terraform 0.11.
func isLegacy(variable *module.Decl) bool { return syntax.Literal(variable.Attr("type")) != "" }

// extend adds the verdict on the next older release.
func extend(spans []span, release int, verdict remote.Module) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].oldest == release-1 && spans[last].Module == verdict {
		spans[last].oldest = release
		return spans
	}
	return append(spans, span{release, release, verdict})
}

func format(repo *repository, dir string, spans []span) []string {
	name := repo.name + "//" + strings.TrimPrefix(dir, ".")
	var lines []string
	var input, since string // of the nearest newer releases that take tags
	for _, s := range spans {
		first := repo.releases[s.oldest].version.String()
		last := repo.releases[s.newest].version.String()
		switch {
		case s.Input != "" && s.Caution == "":
			input = s.Input
			since = first
		case s.Caution == noInput && input != "":
			s.Input = input
			s.Caution = "takes " + input + " only from " + since + " on"
		}
		explicit := ""
		if s.Explicit {
			explicit = "explicit"
		}
		fields := []string{name, first, last, s.Provider, s.Input, explicit, s.Caution, s.KnockOn}
		lines = append(lines, strings.TrimRight(strings.Join(fields, "\t"), "\t"))
	}
	return lines
}
