package git

import (
	"strings"
	"testing"
)

func FuzzRecords(f *testing.F) {
	f.Add(":100644 100644 ab12 0000 M\x00main.tf\x00:100644 100755 ab12 ab12 R100\x00a b.tf\x00c/d.tf\x00")
	f.Add(":000000 160000 0000 cd34 A\x00lib\x00")
	f.Add(":100644 100644 ab12 ab12 R100\x00cut short")
	f.Fuzz(func(t *testing.T, raw string) {
		all, _ := records(raw)
		for _, r := range all {
			isRenamed := r.oldName != r.newName
			if !strings.Contains(raw, "\x00"+r.newName) || (isRenamed && r.status != 'R') {
				t.Errorf("%q gives %+v", raw, r)
			}
		}
	})
}
