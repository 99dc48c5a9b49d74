package save

import (
	"errors"
	"maps"
	"testing"

	"golang.org/x/sys/unix"
)

// acl lets the owner write, and user 1234 and the group read.
const acl = "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x04\x00\xd2\x04\x00\x00" +
	"\x04\x00\x04\x00\xff\xff\xff\xff" + "\x10\x00\x04\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"

func TestAttributesAreKeptAndNoneGained(t *testing.T) {
	dir, files := project(t, 2)
	set := func(path, name, value string) {
		err := unix.Setxattr(path, name, []byte(value), 0)
		if errors.Is(err, errors.ErrUnsupported) {
			t.Skip("the file system does not support", name)
		}
		must(t, err)
	}
	set(files[0].Path, "user.note", "kept")
	set(files[0].Path, "user.empty", "")
	set(files[0].Path, "system.posix_acl_access", acl)
	set(dir, "system.posix_acl_default", acl)
	for _, f := range files {
		before, err := attributes(f.Path)
		must(t, err)
		wantWritten(t, f)
		after, err := attributes(f.Path)
		must(t, err)
		if !maps.Equal(before, after) {
			t.Errorf("%s has %q, want %q", f.Path, after, before)
		}
	}
}
