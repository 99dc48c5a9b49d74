package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/edit"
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
			continue
		}
		first[cause], joined = len(joined), append(joined, f)
	}
	return joined
}

// libraryNotices names the library modules that were not given the values that were asked for.
func libraryNotices(outcomes []outcome) []string {
	const most = 10
	var names []string
	for _, out := range outcomes {
		names = append(names, out.libraries...)
	}
	if len(names) == 0 {
		return nil
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return []string{"no --tag values are put in " + strings.Join(names, ", ") +
		": a module under modules/ with no provider or backend is a library; set them where it is called"}
}
