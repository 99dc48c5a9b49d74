package module

import (
	"testing"

	"github.com/tagfix/tagfix/internal/terraform/git"
)

func TestRevisionsShareOnlyWhatIsAsOnDisk(t *testing.T) {
	history := NewHistory(&git.Repository{Top: "/top"})
	index := history.Revision(git.Difference{})
	head := history.Revision(git.Difference{Older: map[string]string{"/top/changed.tf": "blob", "/top/new.tf": ""}})
	for real, wantShared := range map[string]bool{"/top/same.tf": true, "/top/changed.tf": false, "/top/new.tf": false} {
		inIndex, inHead := (&File{real: real}).setText(index), (&File{real: real}).setText(head)
		if shared := inIndex.text == inHead.text; shared != wantShared {
			t.Errorf("%s: shared is %t", real, shared)
		}
	}
}
