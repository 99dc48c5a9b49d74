package save

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// tryLock returns a file that holds the lock until it is closed, or nil if another holds it.
// Windows cannot lock a directory, so a file in the user's temporary directory stands in for it.
func tryLock(dir string) (*os.File, error) {
	id, err := identify(dir)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("tagfix-%x-%x-%x.lock", id.VolumeSerialNumber, id.FileIndexHigh, id.FileIndexLow)
	file, err := os.OpenFile(filepath.Join(os.TempDir(), name), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	if err = windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped)); err == nil {
		return file, nil
	}
	_ = file.Close()
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return nil, nil
	}
	return nil, err
}

func identify(path string) (info windows.ByHandleFileInformation, err error) {
	file, err := os.Open(path)
	if err != nil {
		return info, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	err = windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info)
	return info, err
}

func readOnly(_ string, info fs.FileInfo) bool { return info.Mode()&0o222 == 0 }

// readOnlyDir is false, since on a directory that attribute only marks a customised folder.
func readOnlyDir(string) bool { return false }

func hardLinked(path string, _ fs.FileInfo) bool {
	info, err := identify(path)
	return err == nil && info.NumberOfLinks > 1
}

// keepOwner does nothing: giving a file away takes a privilege that users lack.
func keepOwner(*os.File, fs.FileInfo) {}

// keepAttributes gives a draft the access rules of the original, and with them whether it inherits its directory's.
func keepAttributes(temp, original string) error {
	rules, err := windows.GetNamedSecurityInfo(original, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if errors.Is(err, errors.ErrUnsupported) || (err == nil && rules == nil) {
		return nil // The file system has none.
	} else if err != nil {
		return err
	}
	var what windows.SECURITY_INFORMATION = windows.DACL_SECURITY_INFORMATION
	if control, _, _ := rules.Control(); control&windows.SE_DACL_PROTECTED != 0 {
		what |= windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	list, _, _ := rules.DACL()
	if list == nil {
		return nil
	}
	return windows.SetNamedSecurityInfo(temp, windows.SE_FILE_OBJECT, what, nil, nil, list, nil)
}

func diskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}
