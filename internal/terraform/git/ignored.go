package git

import (
	"path/filepath"
	"slices"
	"strings"
)

// Ignored holds the real names in one repository that its ignore patterns match.
type Ignored struct {
	Names  map[string]bool // files, and directories with all that is in them
	Forced map[string]bool // files that are tracked all the same
	Failed bool            // git is not installed, or refuses the repository
}

// ListIgnored asks about one part of the repository whose top is given.
func ListIgnored(top, part string) Ignored {
	command := (&Repository{Top: top, nested: true}).command("--literal-pathspecs",
		"ls-files", "-z", "-t", "--cached", "--others", "--ignored", "--exclude-standard", "--directory", "--", part)

	out, err := command.Output()
	if err != nil {
		return Ignored{Failed: true}
	}

	list := Ignored{Names: map[string]bool{}, Forced: map[string]bool{}}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		status, name, found := strings.Cut(entry, " ")
		if untracked := status == "?"; untracked {
			list.Names[filepath.Join(top, name)] = true
		} else if found {
			list.Forced[filepath.Join(top, name)] = true
		}
	}
	return list
}

// namesRepository reports whether an environment entry, such as a hook is given, would point git at some other repository.
func namesRepository(setting string) bool {
	name, _, _ := strings.Cut(setting, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
}
