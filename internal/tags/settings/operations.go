package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// Operations change the tags that are written. They apply in the order of these fields.
type Operations struct {
	Rename  map[string]string            // the new key, by the old one
	Set     map[string]Value             // by key
	Replace map[string]map[string]string // the new value, by key and old value
	Remove  []string                     // globs of keys
	Keep    []string                     // the keys that stay, though Remove names them
}

// Any reports whether there is an operation.
func (o Operations) Any() bool { return len(o.Rename)+len(o.Set)+len(o.Replace)+len(o.Remove) > 0 }

// Renamed returns the name that a key is to have.
func (o Operations) Renamed(key string) string { return cmp.Or(o.Rename[key], key) }

// OldNames returns the keys that are renamed to one.
func (o Operations) OldNames(key string) (old []string) {
	for from, to := range o.Rename {
		if to == key {
			old = append(old, from)
		}
	}
	return old
}

// Removes reports whether a key is to go, under the name that it has or is to have.
func (o Operations) Removes(key string) bool {
	return glob.Address(o.Remove, o.Renamed(key)) && !slices.Contains(o.Keep, o.Renamed(key))
}

// Revalues reports whether some value of a key is to change.
func (o Operations) Revalues(key string) bool {
	_, set := o.Set[key]
	return set || len(o.Replace[key]) > 0
}

// NewValue returns the text that a key is to have in the place of one. What an expression will give is not known here.
func (o Operations) NewValue(key, value string) string {
	if set, found := o.Set[key]; found && !set.Expression {
		return set.Text
	}
	if replaced, found := o.Replace[key][value]; found {
		return replaced
	}
	return value
}

// Concerns reports whether an operation may change a tag of this key.
func (o Operations) Concerns(key string) bool {
	return o.Renamed(key) != key || o.Revalues(key) || o.Removes(key)
}

// Outdates returns the rule of the operation that is sure to change a tag, or nil.
func (o Operations) Outdates(key string, value *eval.Value) *diag.Rule {
	switch {
	case o.Removes(key):
		return diag.ForbiddenKey
	case o.Renamed(key) != key:
		return diag.RenamedKey
	}
	isKept := func(v *eval.Value) bool { return o.NewValue(key, v.Text()) == v.Text() }
	if possible, all := value.Possible(); all && !ordered.All(possible, isKept) {
		return diag.OutdatedValue
	}
	return nil
}

// enabledOf returns those of the operations whose rules are on.
func (s *Settings) enabledOf(o Operations) Operations {
	if !s.Enabled(diag.RenamedKey) {
		o.Rename = nil
	}
	if !s.Enabled(diag.OutdatedValue) {
		o.Set = nil
		o.Replace = nil
	}
	if !s.Enabled(diag.ForbiddenKey) {
		o.Remove = nil
	}
	return o
}

// toEnds has each chain of renames, or of replacements, lead straight to its end, so that a second run has nothing to do.
func (o Operations) toEnds() Operations {
	o.Rename, _ = toChainEnds(o.Rename)
	o.Replace = maps.Clone(o.Replace)
	for key, values := range o.Replace {
		o.Replace[key], _ = toChainEnds(values)
	}
	return o
}

// toChainEnds maps each name to the last one that it leads to. circle is a name that leads back to itself, if there is one.
func toChainEnds(next map[string]string) (ends map[string]string, circle string) {
	ends = map[string]string{}
	for _, start := range ordered.Keys(next) {
		end := start
		more := true
		for steps := 0; more; steps++ {
			if steps > len(next) {
				return nil, end
			}
			end = next[end]
			_, more = next[end]
		}
		ends[start] = end
	}
	return ends, ""
}

func (o Operations) check() error {
	revalued := append(ordered.Keys(o.Set), ordered.Keys(o.Replace)...)
	named := slices.Concat(ordered.Keys(o.Rename), slices.Collect(maps.Values(o.Rename)), revalued, o.Remove)
	if slices.ContainsFunc(named, func(key string) bool { return strings.TrimSpace(key) == "" }) {
		return errors.New("a key to rename, change or remove is blank; fill it in")
	}
	if _, circle := toChainEnds(o.Rename); circle != "" {
		return fmt.Errorf("the renames lead from %q back to it; rename one key to a new name, and finish in a second run", circle)
	}
	for _, old := range ordered.Keys(o.Rename) {
		if catalog.Reserved(o.Rename[old]) {
			return fmt.Errorf("%q cannot be renamed to %q, since AWS reserves the prefix aws:; choose another", old, o.Rename[old])
		}
	}
	for _, key := range revalued {
		if _, set := o.Set[key]; set && len(o.Replace[key]) > 0 {
			return fmt.Errorf("%q has both a value to set and values to replace; keep one", key)
		}
		if _, circle := toChainEnds(o.Replace[key]); circle != "" {
			return fmt.Errorf("the replacements for %q lead from %q back to it; drop one", key, circle)
		}
		if err := o.keeps(key, "given a value"); err != nil {
			return err
		}
	}
	return nil
}

// keeps refuses a key that something else asks for, if it is renamed or removed.
func (o Operations) keeps(key, asked string) error {
	switch {
	case o.Removes(key):
		return fmt.Errorf("%q is both %s and removed; keep one", key, asked)
	case o.Renamed(key) != key:
		return fmt.Errorf("%q is both %s and renamed; use its new name, %q", key, asked, o.Renamed(key))
	}
	return nil
}

// undoes refuses a value that is added, if an operation would change it again.
func (o Operations) undoes(v Value) error {
	set, isSet := o.Set[v.Key]
	if (isSet && set.Text != v.Text) || (!v.Expression && o.NewValue(v.Key, v.Text) != v.Text) {
		return fmt.Errorf("%q is added with one value and changed to another; make the two agree", v.Key)
	}
	return o.keeps(v.Key, "added")
}

// asLabels makes the new keys and values legal labels. An old one matches as it is given, and in its legal form.
func (o Operations) asLabels() Operations {
	f := catalog.Labels
	labels := Operations{Rename: map[string]string{}, Set: map[string]Value{}, Replace: map[string]map[string]string{}}
	for from, to := range o.Rename {
		for _, old := range []string{from, f.Key(from)} {
			if f.Key(to) != "" && f.Key(to) != old {
				labels.Rename[old] = f.Key(to)
			}
		}
	}
	for key, value := range o.Set {
		labels.Set[f.Key(key)] = value.As(f)
	}
	for key, values := range o.Replace {
		labels.Replace[f.Key(key)] = map[string]string{}
		for from, to := range values {
			labels.Replace[f.Key(key)][from] = f.Value(to)
			labels.Replace[f.Key(key)][f.Value(from)] = f.Value(to)
		}
	}
	for _, pattern := range o.Remove {
		labels.Remove = append(labels.Remove, pattern, strings.ToLower(pattern))
	}
	labels.Keep = append(ordered.Map(o.Keep, f.Key), o.Keep...)
	return labels
}

// A Selector is a place where the cloud or Terraform picks something by one of its tags.
type Selector struct {
	Key    string
	Prefix bool     // it stands for all keys that start so
	Values []string // that it looks for; none if the key is enough
	// AnyValue says that any new value may matter: not all Values are known, or changes to the tag are ignored.
	AnyValue bool

	// These narrow down what it can select, unless they are empty.
	Type    string // of those resources
	Dir     string // the module that they lie in or below
	Address string // of the one resource in that module
}

// Minds reports whether the operations on a key may change what a selector picks. whole says that the key is renamed or removed.
func (o Operations) Minds(s Selector, key string, whole bool) bool {
	alreadyNew := whole && s.Key != key && s.Key == o.Renamed(key)
	named := (s.Prefix && strings.HasPrefix(key, s.Key)) || (strings.EqualFold(s.Key, key) && !alreadyNew)
	changes := func(value string) bool { return o.NewValue(key, value) != value || o.Set[key].Expression }
	return named && (whole || s.AnyValue || slices.ContainsFunc(s.Values, changes))
}
