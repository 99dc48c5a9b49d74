// Package modsource parses the source argument of a module call.
package modsource

import (
	"net/url"
	"path"
	"strings"
)

// Address is a module source with the differences of spelling taken out.
type Address struct {
	Registry bool
	host     string // empty for the public registry
	path     string // namespace/name/provider, or a repository's path on its host
	Subdir   string
	Ref      string
}

// IsLocal reports whether a source is a relative path.
func IsLocal(source string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(source, `\`, "/"), "/")
	return first == "." || first == ".."
}

// Parse reads a registry address or a git URL.
func Parse(source string) (Address, bool) {
	if IsLocal(source) {
		return Address{}, false
	}
	rest, forcedGit := strings.CutPrefix(source, "git::")
	rest, query, hasQuery := strings.Cut(rest, "?")
	scheme, location, hasScheme := strings.Cut(rest, "://")
	if !hasScheme {
		scheme = ""
		location = rest
	}
	location, subdir, _ := strings.Cut(location, "//")
	host, _, _ := strings.Cut(location, "/")
	shorthand := !hasScheme && (host == "github.com" || host == "bitbucket.org" || strings.HasPrefix(host, "git@"))
	switch {
	case shorthand, forcedGit && !hasScheme:
		return parseGit("", location, subdir, query)
	case forcedGit, scheme == "git":
		return parseGit(scheme, location, subdir, query)
	case hasScheme, hasQuery:
		return Address{}, false
	}
	return parseRegistry(location, subdir)
}

func parseRegistry(location, subdir string) (Address, bool) {
	a := Address{Registry: true, path: strings.ToLower(location), Subdir: cleanSubdir(subdir)}
	if strings.Count(a.path, "/") == 3 {
		a.host, a.path, _ = strings.Cut(a.path, "/")
		if !strings.Contains(a.host, ".") {
			return Address{}, false
		}
	}
	if a.host == "registry.terraform.io" || a.host == "registry.opentofu.org" {
		a.host = ""
	}
	return a, strings.Count(a.path, "/") == 2 && !strings.ContainsAny(a.path, ".:")
}

func parseGit(scheme, location, subdir, query string) (Address, bool) {
	params, err := url.ParseQuery(query)
	if err != nil {
		return Address{}, false
	}
	host, repo, _ := strings.Cut(location, "/")
	host = host[strings.LastIndexByte(host, '@')+1:]
	if name, after, ok := strings.Cut(host, ":"); ok {
		switch {
		case scheme == "": // user@host:owner/repo
			host = name
			repo = path.Join(after, repo)
		case scheme == "ssh" && after == "22", scheme == "https" && after == "443":
			host = name
		}
	}
	host = strings.ToLower(host)
	repo = strings.Trim(repo, "/")
	if host == "github.com" {
		parts := strings.SplitN(repo, "/", 3)
		if len(parts) == 3 && scheme == "" { // the shorthand needs no double slash
			repo = parts[0] + "/" + parts[1]
			subdir = path.Join(parts[2], subdir)
		}
		repo = strings.ToLower(repo)
	}
	repo = strings.TrimSuffix(repo, ".git")
	return Address{host: host, path: repo, Subdir: cleanSubdir(subdir), Ref: params.Get("ref")}, host != "" && repo != ""
}

func cleanSubdir(subdir string) string {
	subdir = path.Clean(strings.Trim(subdir, "/"))
	if subdir == "." {
		return ""
	}
	return subdir
}

// ListName returns the package's name in the list: its public registry
// address. The registry serves owner/name/provider from the GitHub repository
// owner/terraform-provider-name.
func (a Address) ListName() (string, bool) {
	if a.Registry {
		return a.path, a.host == ""
	}
	owner, repo, _ := strings.Cut(a.path, "/")
	repo, conventional := strings.CutPrefix(repo, "terraform-")
	provider, name, _ := strings.Cut(repo, "-")
	return owner + "/" + name + "/" + provider, a.host == "github.com" && conventional
}
