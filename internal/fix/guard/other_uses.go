package guard

import (
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
)

// These judge the uses of a map that are not as tags.

func (w walk) trigger(u table.Use) *diag.Blocker {
	if ordered.All(u.Instances(), func(in *eval.Instance) bool { return w.guard.table.Allowed(u.Owner(), in) }) {
		return nil
	}
	return diag.ForcesReplacement.Blocks("a change to the %s is seen %s, and replaces that resource; use only the id there, or %s",
		w.change.Family, u.Where(), table.AllowAdvice(u.Owner().Resource))
}

// keyRead minds a new key only where the read has a fallback: without one, the key must be there already.
func (w walk) keyRead(u table.Use) *diag.Blocker {
	switch {
	case w.anywhere(func(k Keys) bool { return k.touches(u.Key) }):
		return diag.HeldBack.Blocks("%q is read %s; change that first", u.Key, u.Where())
	case u.Soft && w.anywhere(func(k Keys) bool { return k.mayAdd(u.Key) }):
		return w.alsoUsed(u)
	}
	return nil
}

func (w walk) otherUse(u table.Use) *diag.Blocker {
	mayBeEmpty := func(k Keys) bool {
		return k.Now.MaybeNull || !slices.ContainsFunc(k.Now.Keys(), func(key string) bool { return k.Now.Has(key) && !k.touches(key) })
	}
	if u.Traits&flow.OnlyEmptiness != 0 && !w.anywhere(mayBeEmpty) {
		return nil
	}
	if u.InTagArgument() {
		return diag.HeldBack.Blocks("the map is tested or taken apart %s, so new keys may displace %s that are there now; "+
			"merge them there instead", u.Where(), w.change.Family)
	}
	return w.alsoUsed(u)
}

func (w walk) alsoUsed(u table.Use) *diag.Blocker {
	return diag.HeldBack.Blocks("the same map is also used %s, which new keys may change; keep that use apart from the %s",
		u.Where(), w.change.Family)
}

// lostDefault holds a change back if a module further down now falls back on its default.
func (w walk) lostDefault(u table.Use) *diag.Blocker {
	if u.Call == nil {
		return w.alsoUsed(u) // a default that refers to the map, which Terraform refuses anyway
	}
	if atEditedCall := w.change.Site.Module == u.Call.Module && w.change.Site.Owner == u.Call.Ref && u.Module == u.Call.Child; atEditedCall {
		return nil // the edit repeats the default
	}
	for _, in := range u.Instances() {
		if slices.ContainsFunc(in.Named(u.Owner().Ref).Entries, func(e eval.Entry) bool { return e.At.Attr == u.Attr }) {
			return diag.HeldBack.Blocks("a value would displace the %s that are now taken from %s; merge the two there",
				w.change.Family, table.Describe(u.Module, u.Attr))
		}
	}
	return nil
}
