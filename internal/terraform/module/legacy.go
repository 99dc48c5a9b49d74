package module

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

var (
	firstModern = version.Must(version.NewVersion("0.12.0"))
	// A file in the syntax of 0.11 may not parse, so there is only its text to go by.
	requiredVersionText = regexp.MustCompile(`(?m)^(?:[ \t]*terraform[ \t]*\{)?[ \t]*"?required_version"?[ \t]*=[ \t]*"([^"\n]*)"`)
	versionText         = regexp.MustCompile(`\d+(\.\d+)*`)
)

// MarkLegacy marks a module that only Terraform 0.11 or earlier runs, and makes one that it also runs read-only.
// Its callers must be marked already.
func (m *Module) MarkLegacy() {
	if m.Installed {
		return
	}
	required := m.requiredVersion()
	modernCaller := slices.ContainsFunc(m.Callers, func(c *Call) bool { return c.Module.Legacy == nil })
	legacyCaller := ordered.First(m.Callers, func(c *Call) bool { return c.Module.Legacy != nil || c.Module.servesLegacy != nil })
	switch {
	case onlyLegacy(required):
		name := m.Path
		if name == "." {
			name = "this module"
		}
		m.Legacy = &ReadOnly{
			Path:   name,
			Cause:  fmt.Sprintf("needs Terraform 0.11 or earlier (required_version %q), which cannot read what tagfix writes", required),
			Remedy: "upgrade it to 0.12 or later first",
		}
	case !m.Entry() && !m.CalledElsewhere && !modernCaller:
		m.Legacy = m.Callers[0].Module.Legacy
	case legacyCaller != nil:
		m.servesLegacy = cmp.Or(legacyCaller.Module.servesLegacy, &ReadOnly{
			Path:   m.Path,
			Cause:  "is also called from " + legacyCaller.File().Path + ", and Terraform 0.11 cannot read what tagfix writes",
			Remedy: "upgrade that caller to 0.12 or later first",
		})
		m.ReadOnly = cmp.Or(m.ReadOnly, m.servesLegacy)
	}
}

// requiredVersion returns all of the module's constraints on Terraform's version as one.
func (m *Module) requiredVersion() string {
	var all []string
	for _, f := range m.Files {
		own := requiredVersions(f)
		if len(own) > 0 && IsOverride(m.Names[f]) {
			all = nil
		}
		all = append(all, own...)
	}
	return strings.Join(all, ", ")
}

func requiredVersions(f *File) (constraints []string) {
	if f.Text.Err != nil {
		for _, match := range requiredVersionText.FindAllSubmatch(f.Src, -1) {
			constraints = append(constraints, string(match[1]))
		}
		return constraints
	}
	for _, b := range f.Nested("terraform") {
		if constraint := syntax.Literal(b.Attr("required_version")); constraint != "" {
			constraints = append(constraints, constraint)
		}
	}
	return constraints
}

// onlyLegacy reports whether a constraint allows no version from 0.12 on. The least of those that
// it could allow is 0.12.0, or one that it names, or the patch after that, so those are enough to try.
func onlyLegacy(required string) bool {
	if !strings.Contains(required, "0.") {
		return false
	}
	allowed, err := version.NewConstraint(required)
	if err != nil || allowed.Check(firstModern) {
		return false
	}
	// One that names nothing before 0.12 is no module of 0.11, even if it contradicts itself.
	namesOld := false
	for _, text := range versionText.FindAllString(required, -1) {
		named, err := version.NewVersion(text)
		if err != nil {
			return false
		}
		parts := named.Segments()
		next, err := version.NewVersion(fmt.Sprintf("%d.%d.%d", parts[0], parts[1], parts[2]+1))
		if err != nil || (named.GreaterThanOrEqual(firstModern) && (allowed.Check(named) || allowed.Check(next))) {
			return false
		}
		namesOld = namesOld || named.LessThanOrEqual(firstModern)
	}
	return namesOld && !strings.Contains(required, "-") // a pre-release of 0.12 is as good as 0.12
}
