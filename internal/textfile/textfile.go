// Package textfile reads files that users saved from a shell, which may have
// added a byte order mark or, in Windows PowerShell, encoded them as UTF-16.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tagfix/tagfix/internal/filename"
)

// MaxSize is the most bytes that Read takes from one file. Plans and provider
// schemas reach hundreds of megabytes.
const MaxSize = 1 << 30

// Read returns the text of a regular file or a pipe, as UTF-8 without a byte
// order mark. Its errors begin with the path.
func Read(path string) ([]byte, error) {
	data, err := readAtMost(path, MaxSize)
	if err == nil {
		data, err = Decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, filename.Cause(err))
	}
	return data, nil
}

// Decode returns data as UTF-8 without a byte order mark. It takes UTF-8, and UTF-16 that has the mark.
func Decode(data []byte) ([]byte, error) {
	// Without the validator, encoding/json would silently garble the tag values of a file in a legacy encoding.
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		line, _ := position(text, len(text))
		return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8, or if it is a saved plan, "+
			"convert it with `terraform show -json PLAN > plan.json` (or `tofu show -json`)", line)
	}
	return text, nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tooLarge := fmt.Errorf("is larger than the limit of %d MiB; check that it is the right file", limit>>20)
	switch {
	case info.IsDir():
		return nil, errors.New("is a directory; name a file")
	case info.Mode()&fs.ModeDevice != 0:
		return nil, errors.New("is a device; name a file or a pipe")
	case info.Size() > limit:
		return nil, tooLarge
	}

	// The spare room lets ReadFrom see the end of the file without growing.
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, err
	}
	if int64(buffer.Len()) > limit {
		return nil, tooLarge
	}
	return buffer.Bytes(), nil
}
