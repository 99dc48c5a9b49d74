//go:build unix

package save

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// keepAttributes gives a draft the extended attributes of the original. On Linux, the ACL is one of them.
func keepAttributes(temp, original string) error {
	wanted, err := attributes(original)
	if err != nil {
		return err
	}
	given, err := attributes(temp)
	if err != nil {
		return err
	}
	for name := range given {
		// The ACL that it inherits from its directory goes. Labels that the system puts on each new file stay.
		if _, keep := wanted[name]; !keep && strings.HasPrefix(name, "system.") {
			err = errors.Join(err, unix.Removexattr(temp, name))
		}
	}
	for name, value := range wanted {
		// Setting a security label takes privileges, even if it is the same.
		if has, found := given[name]; found && has == value {
			continue
		}
		if err := unix.Setxattr(temp, name, []byte(value), 0); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return errors.Join(err, checkACL(temp, original))
}

func attributes(path string) (map[string]string, error) {
	names, err := sized(func(buffer []byte) (int, error) { return unix.Listxattr(path, buffer) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	values := map[string]string{}
	for name := range strings.SplitSeq(names, "\x00") {
		// These two vouch for the old content, and the kernel makes new ones.
		if err == nil && name != "" && name != "security.ima" && name != "security.evm" {
			values[name], err = sized(func(buffer []byte) (int, error) { return unix.Getxattr(path, name, buffer) })
		}
	}
	return values, err
}

// sized makes a system call twice: for the size of its result, and then for the result.
func sized(call func(buffer []byte) (int, error)) (string, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return "", err
	}
	buffer := make([]byte, size)
	size, err = call(buffer)
	return string(buffer[:max(size, 0)]), err
}
