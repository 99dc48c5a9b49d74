package analyze

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// readOnlyCauses returns the causes of the findings on read-only files and directories, by their message.
func readOnlyCauses(findings []*edit.Finding) map[string]string {
	causes := map[string]string{}
	for _, f := range findings {
		if f.Cause != "" {
			causes[f.Message] = f.Cause
		}
	}
	return causes
}

// joinReadOnly leaves one finding for each read-only directory, whose modules may be in many groups.
func joinReadOnly(findings []Finding, causes map[string]string) (joined []Finding) {
	first := map[string]int{}
	for _, f := range findings {
		cause := causes[f.Message]
		if i, seen := first[cause]; seen && cause != "" {
			joined[i].Affects = slices.Compact(slices.Sorted(slices.Values(slices.Concat(joined[i].Affects, f.Affects))))
			joined[i].Resources = append(joined[i].Resources, f.Resources...)
			continue
		}
		first[cause], joined = len(joined), append(joined, f)
	}
	return joined
}

// projectNotices makes the remarks that stand once for all groups.
func projectNotices(outcomes []outcome) (notices []string) {
	var libraries, readmes []string
	unread := 0
	for _, out := range outcomes {
		libraries, readmes, unread = append(libraries, out.libraries...), append(readmes, out.staleDocs...), unread+out.unread
	}
	if len(libraries) > 0 {
		notices = append(notices, "no --tag values are put in "+someOf(libraries)+
			": a module with no provider or backend is a library if it is under modules/, or a nested project calls it; set them where it is called")
	}
	if len(readmes) > 0 {
		notices = append(notices, "a new variable leaves what terraform-docs wrote stale; run it again for "+someOf(readmes))
	}
	if unread > 0 {
		notices = append(notices, fmt.Sprintf("the new keys also go to remote modules that tagfix cannot read, in %d of the calls; "+
			"check the plan with --verify-plan", unread))
	}
	return notices
}

func someOf(names []string) string {
	const most = 10
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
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
