package remote

import (
	"cmp"
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"
)

const (
	beforeAll = "0.0.0"
	afterAll  = "999999.0.0"
)

// compare orders two versions of the form 1.2.3. Of two numbers, the longer is the greater.
func compare(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(x, y string) int {
		return cmp.Or(len(x)-len(y), cmp.Compare(x, y))
	})
}

// newestAllowed returns the version that init would choose, or "" if the
// constraint is invalid or allows none.
func newestAllowed(constraint string, releases []release) string {
	if strings.TrimSpace(constraint) == "" {
		return releases[len(releases)-1].version
	}
	allowed, err := goversion.NewConstraint(constraint)
	if err != nil {
		return ""
	}
	var candidates []string
	for _, r := range slices.Backward(releases) {
		candidates = append(candidates, r.version)
	}
	// A constraint that allows no checked release is placed by its own bounds.
	for _, c := range allowed {
		candidates = append(candidates, strings.Trim(c.String(), "<>=!~ \t"))
	}
	for _, candidate := range append(candidates, afterAll, beforeAll) {
		if v, err := goversion.NewVersion(candidate); err == nil && allowed.Check(v) {
			return v.Core().String()
		}
	}
	return ""
}

// versionOfRef returns the release that a git ref names, or "" for a branch or
// an unknown commit.
func versionOfRef(ref string, releases []release) string {
	if ref == "" {
		return releases[len(releases)-1].version
	}
	for _, r := range releases {
		if strings.HasPrefix(strings.ToLower(ref), r.commit) {
			return r.version
		}
	}
	tag := strings.TrimPrefix(strings.TrimPrefix(ref, "refs/"), "tags/")
	if v, err := goversion.NewVersion(tag); err == nil && strings.Count(tag, ".") >= 2 {
		return v.Core().String()
	}
	return ""
}
