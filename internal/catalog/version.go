package catalog

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	goversion "github.com/hashicorp/go-version"
)

// Version is a provider version. The zero value is the newest.
type Version struct {
	major, minor, patch int
	bounded             bool
}

// latest stands for the highest number that was, or will be, released in its place.
const latest = math.MaxInt32

func release(major, minor, patch int) Version { return Version{major, minor, patch, true} }

func fromParsed(parsed *goversion.Version) Version {
	segments := parsed.Segments()
	return release(segments[0], segments[1], segments[2])
}

// Pinned parses an exact version, as a lock file has it.
func Pinned(version string) (Version, error) {
	parsed, err := goversion.NewVersion(strings.TrimSpace(version))
	if err != nil {
		return Version{}, fmt.Errorf("%q is not a version such as 5.31.0", version)
	}
	return fromParsed(parsed), nil
}

// String returns "newest", or a form such as "4.67.0", "5.30.x" or "6.x".
func (v Version) String() string {
	switch {
	case !v.bounded:
		return "newest"
	case v.minor == latest:
		return fmt.Sprintf("%d.x", v.major)
	case v.patch == latest:
		return fmt.Sprintf("%d.%d.x", v.major, v.minor)
	}
	return fmt.Sprintf("%d.%d.%d", v.major, v.minor, v.patch)
}

// Below reports whether v is earlier than a major version, as the newest never is.
func (v Version) Below(major int) bool { return v.bounded && v.major < major }

func (v Version) compareMinor(major, minor int) int {
	if !v.bounded {
		return 1
	}
	return cmp.Or(cmp.Compare(v.major, major), cmp.Compare(v.minor, minor))
}

// compareRelease compares with a version in the data files. Patch numbers do not count,
// since providers add arguments in minor releases.
func (v Version) compareRelease(text string) int {
	other := parseRelease(text)
	return v.compareMinor(other.major, other.minor)
}

// parseRelease reads the data files' plain numbers, too often for a regular expression.
func parseRelease(text string) Version {
	var numbers [3]int
	for i := range numbers {
		var digits string
		digits, text, _ = strings.Cut(text, ".")
		if digits != "" {
			numbers[i], _ = strconv.Atoi(digits)
		}
	}
	return release(numbers[0], numbers[1], numbers[2])
}

func compareVersions(a, b Version) int {
	return cmp.Or(a.compareMinor(b.major, b.minor), cmp.Compare(a.patch, b.patch))
}
