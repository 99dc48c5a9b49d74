package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
)

func (g *group) bringsSecret(d delivery) bool {
	return slices.ContainsFunc(g.tree.Instances(d.site.Module), func(in *eval.Instance) bool {
		added, now := d.keys(in)
		return added.Sensitive && !now.Sensitive
	})
}

// lostDefault holds a delivery back if a module further down now falls back on its default.
// At the call that is being edited, the default is repeated instead.
func (g *group) lostDefault(d delivery, u flow.Use) *hold {
	variable := u.Module.Owner(u.Attr)
	if d.site.Owner == u.Call.Ref && u.Module == u.Call.Child && d.site.Module == u.Call.Module {
		return nil
	}
	for _, in := range g.instancesOf(u) {
		if now := in.Named(variable.Ref); len(now.Entries) > 0 && slices.ContainsFunc(now.Entries, func(e eval.Entry) bool { return e.At.Attr == u.Attr }) {
			return &hold{HeldBack, fmt.Sprintf("a value would displace the %s that are now taken %s; merge the two there", d.family, strings.Replace(g.describeUse(u), "in ", "from ", 1))}
		}
	}
	return nil
}

// mayGain reports whether a delivery may add a key that is not there now.
func (g *group) mayGain(d delivery, key string) bool {
	return slices.ContainsFunc(g.tree.Instances(d.site.Module), func(in *eval.Instance) bool {
		added, now := d.keys(in)
		_, comes := added.Entry(key)
		e, there := now.Entry(key)
		return comes || added.Open && (!there || e.Maybe)
	})
}

// failedValidation holds a delivery back if a variable's validation is sure to refuse the result.
func (g *group) failedValidation(d delivery, u flow.Use) *hold {
	variable := u.Module.Owner(u.Attr)
	if u.Attr.Name != "condition" || variable == nil || variable.Ref.Root != "var" {
		return nil
	}
	for _, in := range g.instancesOf(u) {
		h := g.eachArrival(d, in, func(added, _ *eval.Value) *hold {
			now := in.Named(variable.Ref)
			if now.Open {
				now = in.Scope().Eval(variable.Attr("default"))
			}
			passes := func(v *eval.Value) bool {
				ok, known := in.Scope().Assuming(variable.Ref.Name, v, u.Attr).Bool()
				return ok || !known
			}
			if passes(now) && !passes(eval.Merge(eval.MapOf(slices.Clone(added.Entries)), now)) {
				return &hold{HeldBack, fmt.Sprintf("the new keys would fail the validation %s; widen it", g.describeUse(u))}
			}
			return nil
		})
		if h != nil {
			return h
		}
	}
	return nil
}
