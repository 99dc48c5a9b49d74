package table

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An IgnoreList is what a resource's ignore_changes says of its tags. Entries are given by their index.
type IgnoreList struct {
	Attr     *syntax.Attr
	kind     *catalog.Type
	Tuple    *hclsyntax.TupleConsExpr // nil if there is no list
	All      bool
	Wider    bool           // it names the block that holds the tags
	Blanket  []int          // tags
	Keys     map[string]int // tags["Key"]
	Dotted   map[string]int // tags.Key, which ignores nothing
	Reserved []int          // tags["aws:..."], which the provider never sees

	NamespacedBlanket []int // defined_tags
}

// CoversAll reports whether every tag is ignored, namespaced ones aside.
func (l IgnoreList) CoversAll() bool { return l.All || l.Wider || len(l.Blanket) > 0 }

// CoversNamespaced reports whether every key of the form Namespace.Key is ignored, on a type that keeps those apart.
func (l IgnoreList) CoversNamespaced() bool { return l.All || len(l.NamespacedBlanket) > 0 }

// Blankets reports whether the whole map that holds a key is ignored.
func (l IgnoreList) Blankets(key string) bool {
	if l.kind.Namespaces(key) {
		return l.CoversNamespaced()
	}
	return l.CoversAll()
}

// Lacking returns those of the keys that have no entry of their own.
func (l IgnoreList) Lacking(keys []string) []string {
	return ordered.Without(keys, func(key string) bool { _, has := l.Keys[key]; return has })
}

// IgnoreList reads its ignore_changes.
func (t *Target) IgnoreList() IgnoreList {
	l := IgnoreList{Attr: t.Lifecycle("ignore_changes"), kind: &t.Kind}
	if l.Attr == nil {
		return l
	}
	l.Keys = map[string]int{}
	l.Dotted = map[string]int{}
	l.All = hcl.ExprAsKeyword(l.Attr.Expr()) == "all"
	l.Tuple, _ = l.Attr.Expr().(*hclsyntax.TupleConsExpr)
	if l.Tuple == nil {
		return l
	}
	for i, e := range l.Tuple.Exprs {
		if text, isQuoted := syntax.String(e); isQuoted {
			l.readQuoted(t, i, text)
		} else {
			l.read(t, i, e)
		}
	}
	return l
}

// readQuoted reads an entry as Terraform 0.11 wrote it. One such as "tags.aws:cloudformation:stack-id" is no expression.
func (l *IgnoreList) readQuoted(t *Target, i int, text string) {
	key, namesKey := strings.CutPrefix(text, t.Argument()+".")
	e, err := syntax.ParseExpr(text)
	switch {
	case text == "*":
		l.All = true
	case err == nil:
		l.read(t, i, e)
	case namesKey && catalog.Reserved(key):
		l.Reserved = append(l.Reserved, i)
	case namesKey:
		l.Dotted[key] = i
	}
}

// read files the entry at an index under what it ignores.
func (l *IgnoreList) read(t *Target, i int, e hclsyntax.Expression) {
	entry, ok := e.(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return
	}
	var names []string
	for _, step := range entry.Traversal {
		if name, ok := syntax.StepName(step); ok {
			names = append(names, name)
		}
	}

	path := t.Kind.Path
	key := names[len(names)-1]
	inTagMap := len(names) == 2 && (names[0] == "tags" || slices.Contains(t.Family.Merged(), names[0]))
	_, indexed := entry.Traversal[len(entry.Traversal)-1].(hcl.TraverseIndex)
	switch {
	case inTagMap && t.Cloud().Reserves(key):
		l.Reserved = append(l.Reserved, i)
	case slices.Equal(names, path):
		l.Blanket = append(l.Blanket, i)
	case slices.Equal(names, t.Kind.NamespacedPath):
		l.NamespacedBlanket = append(l.NamespacedBlanket, i)
	case len(names) < len(path) && slices.Equal(names, path[:len(names)]):
		l.Wider = true
	case !slices.Equal(names[:len(names)-1], t.Kind.PathOf(key)):
	case indexed:
		l.Keys[key] = i
	default:
		l.Dotted[key] = i
	}
}

// IgnoreTags is what a provider configuration ignores.
type IgnoreTags struct {
	Keys, Prefixes         []string
	MoreKeys, MorePrefixes bool // there may be some that are not known
}

// Has reports whether a key is known to be ignored.
func (i IgnoreTags) Has(key string) bool {
	return slices.Contains(i.Keys, key) || slices.ContainsFunc(i.Prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// IgnoringProvider returns the configuration that could ignore keys for it, and the module instance that holds that, or nils.
func (row Row) IgnoringProvider() (*module.Provider, *eval.Instance) {
	switch {
	case !row.ProviderCanIgnore():
		return nil, nil
	case row.Call != nil:
		return row.In.Provider(row.Call.Passes(row.Cloud().Type))
	}
	return row.In.Provider(row.Resource.ProviderName())
}

// ProviderCanIgnore reports whether its provider has a block to ignore keys with.
func (t *Target) ProviderCanIgnore() bool {
	return t.Cloud().IgnoreBlock != "" && t.Kind.Form != catalog.KeyValueList
}

// IgnoredByProvider returns what its provider configuration ignores.
func (row Row) IgnoredByProvider() (ignored IgnoreTags) {
	provider, holder := row.IgnoringProvider()
	if provider == nil {
		return ignored
	}
	for _, b := range provider.Nested(row.Cloud().IgnoreBlock) {
		read := func(name string, into *[]string) (more bool) {
			list := holder.Eval(b.Attr(name))
			more = list.Open || list.Kind == eval.Unknown || b.Type == "dynamic"
			for _, item := range list.Items {
				if text, known := item.String(); known {
					*into = append(*into, text)
				} else {
					more = true
				}
			}
			return more
		}
		ignored.MoreKeys = read("keys", &ignored.Keys)
		ignored.MorePrefixes = read("key_prefixes", &ignored.Prefixes)
	}
	return ignored
}

// ProviderIgnoresNamespaced reports whether its provider configuration lists a key of the form Namespace.Key as ignored.
func (row Row) ProviderIgnoresNamespaced(key string) bool {
	if !row.Kind.Namespaces(key) {
		return false
	}
	provider, holder := row.In.Provider(row.ProviderName())
	if provider == nil {
		return false
	}
	return slices.ContainsFunc(holder.Eval(provider.Attr(row.Cloud().IgnoreNamespaced)).Items, func(v *eval.Value) bool {
		return strings.EqualFold(v.Text(), key)
	})
}

// Manages reports whether a policy key applies to the target.
func (t *Target) Manages(k settings.IgnoreKey) bool {
	anyCloud := len(k.Clouds) == 0 || (t.Call != nil && t.Kind.Cloud == "")
	// A module that is not at hand may hold any type of its cloud.
	ofItsCloud := func(pattern string) bool { return t.Kind.Cloud != "" && strings.HasPrefix(pattern, t.Cloud().Type+"_") }
	mayHoldType := t.Call != nil && slices.ContainsFunc(k.Types, ofItsCloud)
	forType := len(k.Types) == 0 || mayHoldType || (t.Resource != nil && glob.Type(k.Types, t.Resource.Type))
	passedOver := t.Resource != nil && glob.Type(k.Except, t.Resource.Type)
	return forType && !passedOver && (anyCloud || slices.Contains(k.Clouds, t.Kind.Cloud))
}

// IsToIgnore reports whether the settings have missing-ignore cover a key that is set, in the resource's ignore_changes.
func (row Row) IsToIgnore(key string) bool {
	s := row.table.Settings
	hasList := row.IsResource() && row.Kind.Form == catalog.Map && !row.Module.Installed
	if !hasList || !s.Enabled(diag.MissingIgnore) || !row.Wants(diag.MissingIgnore) || row.LeavesOthersKeys() {
		return false
	}
	named := func(k settings.IgnoreKey) bool { return k.Key == key && !k.Prefix && !k.UnlessSet && row.Manages(k) }
	return s.IgnoreAllTags || (!s.IgnoreInProvider && slices.ContainsFunc(s.IgnoreKeys, named))
}

// Ignores reports whether a block's ignore_changes covers the whole of an argument.
func Ignores(d *module.Decl, argument string) bool {
	list := d.Lifecycle("ignore_changes")
	return list != nil && (hcl.ExprAsKeyword(list.Expr()) == "all" || names(list, argument))
}
