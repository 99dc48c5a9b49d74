package save

import (
	"errors"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// checkACL fails unless a draft has inherited the very ACL that the original has. On macOS it is no extended attribute.
func checkACL(temp, original string) error {
	if aclOf(temp) != aclOf(original) {
		return errors.New("a new file would have another ACL")
	}
	return nil
}

// aclOf returns zeros on a file system that has no ACLs. The array has room for the longest that macOS allows.
func aclOf(path string) (acl [4096]byte) {
	name := append([]byte(path), 0)
	wanted := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_EXTENDED_SECURITY}
	_, _, _ = syscall.Syscall6(syscall.SYS_GETATTRLIST,
		uintptr(unsafe.Pointer(&name[0])), uintptr(unsafe.Pointer(&wanted)), uintptr(unsafe.Pointer(&acl)), uintptr(len(acl)), 0, 0)
	return acl
}
