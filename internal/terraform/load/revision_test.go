package load

import (
	"testing"

	"github.com/tagfix/tagfix/internal/terraform/git"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

func TestRevisionsShareOnlyWhatIsAsOnDisk(t *testing.T) {
	history := NewHistory(&git.Repository{Top: "/top"})
	index := history.Revision(git.Difference{})
	head := history.Revision(git.Difference{Older: map[string]string{"/top/changed.tf": "blob", "/top/new.tf": ""}})
	for real, wantShared := range map[string]bool{"/top/same.tf": true, "/top/changed.tf": false, "/top/new.tf": false} {
		id := module.TextID{Real: real}
		if shared := textIn(index, id) == textIn(head, id); shared != wantShared {
			t.Errorf("%s: shared is %t", real, shared)
		}
	}
}
