// Package remote knows the tags input of well-known remote modules, by version.
package remote

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog/remote/modsource"
	"github.com/tagfix/tagfix/internal/memo"
)

// Module is what the list knows of one module at one version.
type Module struct {
	// Provider is "aws", "azurerm" or "google". It is empty for a module of no
	// cloud, which has nothing to tag.
	Provider string
	// Input takes the shared tags or labels. If it and Caution are both empty,
	// the module has nothing to tag.
	Input string
	// Explicit is set if the module holds something that a provider's default
	// tags do not reach, such as an autoscaling group.
	Explicit bool
	// Caution, if not empty, says why the shared tags must not be passed. It is
	// a phrase about the module, such as "takes tags only from 3.0.0 on".
	Caution string
	// Unverified is set if the caution is only that this version was not checked.
	Unverified bool
	// KnockOn, if not empty, says what else a tag change may replace. It does not
	// forbid passing the tags.
	KnockOn string
}

// A Cache remembers the answers of the list, since a project calls few modules many times. It is safe for concurrent use.
type Cache struct {
	answers memo.Shared[[2]string, answer] // by source and version
}

type answer struct {
	module Module
	known  bool
}

// Lookup takes a module call's source and version constraint ("" if none), and
// answers for the newest release that they allow. A release newer than the list
// is taken to be like the newest one in it.
func (c *Cache) Lookup(source, version string) (m Module, known bool) {
	found := c.answers.Of([2]string{source, version}, func() answer {
		m, known := list(modules).lookup(source, version)
		return answer{m, known}
	})
	return found.module, found.known
}

// Name returns the address under which the list would have a source, with the path of a submodule.
func Name(source string) string {
	addr, _ := modsource.Parse(source)
	name, _ := addr.ListName()
	return path.Join(name, addr.Subdir)
}

// ProviderOf returns the provider that a source names, as a registry address or a repository's usual name does, or "".
func ProviderOf(source string) string {
	if addr, _ := modsource.Parse(source); addr.Registry {
		address, _, _ := strings.Cut(source, "//")
		return path.Base(address)
	}
	_, name, _ := strings.Cut(source, "/terraform-")
	provider, _, _ := strings.Cut(name, "-")
	return provider
}

// Same reports whether a source as written and one as recorded in
// .terraform/modules/modules.json name the same module at the same ref.
func Same(written, recorded string) bool {
	if written == recorded {
		return true
	}
	if modsource.IsLocal(written) && modsource.IsLocal(recorded) {
		return path.Clean(written) == path.Clean(recorded)
	}
	w, writtenOK := modsource.Parse(written)
	r, recordedOK := modsource.Parse(recorded)
	return writtenOK && recordedOK && w == r
}

func (l list) lookup(source, constraint string) (Module, bool) {
	addr, parsed := modsource.Parse(source)
	name, public := addr.ListName()
	if !parsed || !public {
		return Module{}, false
	}
	releases := l.releases(name)
	spans := l.spans(name, addr.Subdir)
	if len(releases) == 0 || len(spans) == 0 {
		return Module{}, false
	}
	var version string
	if addr.Registry {
		version = newestAllowed(constraint, releases)
	} else {
		version = versionOfRef(addr.Ref, releases)
	}
	if version == "" {
		return atAnyVersion(spans), true
	}
	if newest := releases[len(releases)-1].version; compare(version, newest) > 0 {
		version = newest
	}
	return atVersion(spans, version), true
}

func atVersion(spans []span, version string) Module {
	i := slices.IndexFunc(spans, func(s span) bool { return compare(version, s.last) <= 0 })
	if i < 0 {
		last := spans[len(spans)-1]
		return last.withCaution("was removed after " + last.last)
	}
	s := spans[i]
	switch {
	case compare(version, s.first) >= 0:
		return s.Module
	case i == 0:
		return s.unverified("was checked only from " + s.first + " on")
	default:
		return s.unverified("was not checked at " + version)
	}
}

// atAnyVersion answers for a pin that names no release, with what holds in all.
func atAnyVersion(spans []span) Module {
	newest := spans[len(spans)-1].Module
	for _, s := range slices.Backward(spans) {
		if s.Input != newest.Input || s.Caution != newest.Caution {
			return newest.unverified("is pinned to no known release, and its tags input differs between releases")
		}
		newest.Explicit = newest.Explicit || s.Explicit
		newest.KnockOn = cmp.Or(newest.KnockOn, s.KnockOn)
	}
	return newest
}

func (m Module) withCaution(caution string) Module {
	m.Caution = caution
	return m
}

func (m Module) unverified(caution string) Module {
	m.Unverified = m.Caution == ""
	return m.withCaution(caution)
}
