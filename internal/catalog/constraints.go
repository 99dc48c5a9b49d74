package catalog

import (
	"fmt"
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Newest returns the newest version of a provider that all the constraints allow, as init would choose it.
func Newest(providerType string, constraints []string) (Version, error) {
	allowed, named, err := parseConstraints(constraints)
	if err != nil {
		return Version{}, err
	}
	if allows(allowed, release(latest, latest, latest)) {
		return Version{}, nil
	}

	// The newest allowed version is the last of a major, or lies at the end of a range that a constraint names.
	var lastReleases []Version
	row, _ := lastReleasesTable.Find(providerType)
	for text := range strings.FieldsSeq(row) {
		lastReleases = append(lastReleases, parseRelease(text))
	}
	candidates := slices.Clone(lastReleases)
	for _, parsed := range named {
		candidates = append(candidates, upperEnds(fromParsed(parsed))...)
	}
	candidates = slices.DeleteFunc(candidates, func(v Version) bool { return !allows(allowed, v) })
	if len(candidates) == 0 {
		return Version{}, fmt.Errorf("no version of %s meets %q", providerType, strings.Join(constraints, ", "))
	}

	// A closed major can still get a late release, so one beyond the list is a last resort, not an error.
	released := ordered.Without(candidates, func(v Version) bool {
		return slices.ContainsFunc(lastReleases, func(last Version) bool {
			return v.major == last.major && compareVersions(v, last) > 0
		})
	})

	if len(released) > 0 {
		candidates = released
	}
	return slices.MaxFunc(candidates, compareVersions), nil
}

// parseConstraints also returns the versions that the constraints name.
func parseConstraints(constraints []string) (allowed goversion.Constraints, named []*goversion.Version, err error) {
	for _, constraint := range constraints {
		if strings.TrimSpace(constraint) == "" {
			continue
		}
		for term := range strings.SplitSeq(constraint, ",") {
			// A prerelease counts as the release that it leads to.
			term, _, _ = strings.Cut(strings.TrimSpace(term), "-")
			// Terraform keeps "~> 4" below 5; go-version does not.
			if strings.HasPrefix(term, "~>") && !strings.Contains(term, ".") {
				term += ".0"
			}
			parsed, termErr := goversion.NewConstraint(term)
			version, versionErr := goversion.NewVersion(strings.TrimLeft(term, "<>=!~ \t"))
			if termErr != nil || versionErr != nil {
				return nil, nil, fmt.Errorf("%q is not a version constraint such as \"~> 5.0\"", constraint)
			}
			allowed = append(allowed, parsed...)
			named = append(named, version)
		}
	}
	return allowed, named, nil
}

// upperEnds lists every version at which a constraint that names v can make a range end.
func upperEnds(v Version) []Version {
	ends := []Version{v, release(v.major, v.minor, latest), release(v.major, latest, latest)}
	switch {
	case v.patch > 0:
		ends = append(ends, release(v.major, v.minor, v.patch-1))
	case v.minor > 0:
		ends = append(ends, release(v.major, v.minor-1, latest))
	case v.major > 0:
		ends = append(ends, release(v.major-1, latest, latest))
	}
	return ends
}

func allows(constraints goversion.Constraints, v Version) bool {
	parsed, err := goversion.NewVersion(fmt.Sprintf("%d.%d.%d", v.major, v.minor, v.patch))
	return err == nil && constraints.Check(parsed)
}
