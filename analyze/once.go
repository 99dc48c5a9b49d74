package analyze

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A readOnlyFinding stands for all that a read-only file or directory is not given.
type readOnlyFinding struct {
	Finding
	cause module.ReadOnly
}

// joinReadOnly returns one finding for each read-only file or directory, whose modules may be in many groups.
func joinReadOnly(parts []part) (joined []Finding) {
	index := map[module.ReadOnly]int{}
	for _, p := range parts {
		for _, f := range p.readOnly {
			i, seen := index[f.cause]
			if !seen {
				index[f.cause] = len(joined)
				joined = append(joined, f.Finding)
				continue
			}
			joined[i].Affects = ordered.Set(slices.Concat(joined[i].Affects, f.Affects))
			joined[i].Resources = append(joined[i].Resources, f.Resources...)
		}
	}
	return joined
}

// projectNotices makes the remarks that stand once for all groups. operated says that the run is all about its operations.
func projectNotices(parts []part, operated bool) (notices []string) {
	const mostListed = 10
	var libraries, readmes, unseen []string

	unread := 0
	for _, p := range parts {
		libraries = append(libraries, p.libraries...)
		readmes = append(readmes, p.staleDocs...)
		unread += p.unread
		unseen = append(unseen, p.unseen...)
		operated = operated || slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Fixable && f.Rule.definition().IsOperation() })
	}

	if len(libraries) > 0 {
		notices = append(notices, "no --tag values are put in "+spell.Some(ordered.Set(libraries), mostListed)+
			": a module with no provider or backend is a library if it is under modules/, or a nested project calls it; set them where it is called")
	}
	if len(readmes) > 0 {
		notices = append(notices, "a new variable leaves what terraform-docs wrote stale; run it again for "+
			spell.Some(ordered.Set(readmes), mostListed))
	}
	if unread > 0 {
		notices = append(notices, fmt.Sprintf("the new keys also go to remote modules that tagfix cannot read, in %d of the calls; "+
			"check the plan with --verify-plan", unread))
	}
	if operated && len(unseen) > 0 {
		notices = append(notices, "old keys and values may stay in tags that come from values which tagfix cannot read, in "+
			spell.Some(ordered.Set(unseen), mostListed)+"; check the plan with --verify-plan")
	}
	return notices
}

// staleDocs returns the READMEs of some modules in which terraform-docs lists the variables.
func staleDocs(modules []*module.Module) (readmes []string) {
	const name = "README.md"
	for _, m := range modules {
		text, _ := m.FS.ReadFile(filepath.Join(m.Code().Dir, name)) // one that cannot be read is no concern of ours
		if bytes.Contains(text, []byte("BEGIN_TF_DOCS")) || bytes.Contains(text, []byte("TERRAFORM DOCS HOOK")) {
			readmes = append(readmes, path.Join(m.Code().Path, name))
		}
	}
	return readmes
}
