package table

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/catalog/remote"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// findTargets adds the resources of a module that take tags, and its calls of modules that are not at hand.
func (tab *Table) findTargets(m *module.Module) {
	for _, r := range m.Resources {
		if r.Data {
			continue
		}
		kind, known := tab.kindOf(r)
		switch {
		case !known && !tab.Unwanted(r.Decl) && !tab.exemptBlock(r.Decl, nil, diag.Unknown):
			tab.Unchecked = append(tab.Unchecked, r)
		case kind.Path != nil && (!kind.ByARMType || tab.armTakesTags(r)):
			t := tab.add(tab.resourceTarget(r, kind))
			if tab.optsOutOfDefaults(t) {
				t.DefaultsFrom = ""
			}
			tab.targetOf[r.Decl] = t
			tab.addFollowers(t)
		}
	}
	for _, call := range m.Calls {
		if call.Child != nil {
			continue
		}
		tab.callsRemote = true
		if t := tab.remoteTarget(call); t != nil {
			tab.targetOf[call.Decl] = tab.add(t)
		}
	}
}

func (tab *Table) add(t *Target) *Target {
	tab.targets[t.Module] = append(tab.targets[t.Module], tab.complete(t))
	return t
}

// complete fills in what follows from a target's block and kind.
func (tab *Table) complete(t *Target) *Target {
	if t.Resource != nil {
		t.facts = tab.Settings.Catalog.Facts(t.Resource.Type, t.Follower)
	} else {
		t.facts = tab.Settings.Catalog.Facts("module:"+remote.Name(t.Call.Source), t.Follower)
	}
	t.table = tab
	t.places = []*Target{t}
	t.Family = t.Cloud().Family
	t.Unwanted = tab.Unwanted(t.Decl)
	t.Skipped = t.Unwanted || tab.Spare(t.Module) || tab.exemptBlock(t.Decl, t.Site.Attr, diag.MissingTags)
	return t
}

func (tab *Table) note(d *module.Decl, format string, args ...any) {
	tab.Notes = append(tab.Notes, diag.At(d).Says(diag.Unknown, format, args...))
}

// KindIn describes a resource's type at the provider version of one module instance.
func (tab *Table) KindIn(r *module.Resource, in *eval.Instance) (kind *catalog.Type, known bool) {
	if last := tab.lastKind; last.resource == r && last.entry == in.Entry() {
		return last.kind, last.known
	}
	providerType := r.Module.ProviderType(r.ProviderName())
	version, err := in.Version(providerType)
	if err != nil {
		tab.note(r.Decl, "the version of provider %s is not known (%v), so the newest is assumed", providerType, err)
	}
	kind, known = tab.Settings.Catalog.Shared(r.Type, version)
	tab.lastKind = kindAnswer{r, in.Entry(), kind, known}
	return kind, known
}

// A kindAnswer is kept since the same question tends to come several times in a row.
type kindAnswer struct {
	resource *module.Resource
	entry    *module.Module
	kind     *catalog.Type
	known    bool
}

// kindOf describes a resource's type by what holds in all of its instances.
func (tab *Table) kindOf(r *module.Resource) (kind catalog.Type, known bool) {
	defaults := true
	for _, in := range tab.Instances(r.Module) {
		here, ok := tab.KindIn(r, in)

		// Take the first instance in which the type has tags. One that has them only in newer versions is a stopgap.
		onlyWhenNewer := kind.NewestPath != nil
		if kind.Path == nil || (onlyWhenNewer && here.Path != nil) {
			kind = *here
			known = ok
		}
		if kind.Path == nil {
			kind.Path = kind.NewestPath
		}
		defaults = defaults && here.Defaults
	}
	kind.Defaults = defaults
	return kind, known
}

func (tab *Table) resourceTarget(r *module.Resource, kind catalog.Type) *Target {
	name := kind.Path[0]
	t := &Target{Decl: r.Decl, Kind: kind, Holder: r.Base(), Site: flow.ArgumentSite(r.Decl, name)}
	if kind.Defaults {
		t.DefaultsFrom = r.ProviderName()
	}
	blocks := r.Nested(name)
	switch {
	case kind.ByARMType && t.Site.Attr == nil && tab.bodySetsTags(r):
		t.Uneditable = diag.NotRewritten.Blocks("its body may set tags, which azapi does not allow beside the tags argument; move them there")
	case kind.Form == catalog.TagBlocks && r.Attr("tags") != nil:
		t.Uneditable = diag.NotRewritten.Blocks("it has the tags list that aws 5 removed; turn that into tag blocks, and run tagfix again")
	case len(kind.Path) > 1:
		t.enter(blocks)
	case len(blocks) > 0 && kind.Form == catalog.TagBlocks:
		t.Holder = blocks[0].Parent
	case len(blocks) > 0:
		t.Uneditable = diag.NotRewritten.Blocks("its %[1]s are a block, as in Terraform 0.11; write %[1]s = { ... }, and run tagfix again", name)
	}
	return t
}

// optsOutOfDefaults reports whether the provider's defaults may not reach a resource of a type that they usually do.
func (tab *Table) optsOutOfDefaults(t *Target) bool {
	if t.Cloud().Defaults.GiveWay {
		return t.Site.Attr != nil && !syntax.IsNull(t.Site.Attr.Expr())
	}
	return len(t.facts) > 0 && slices.ContainsFunc(tab.Instances(t.Module), func(in *eval.Instance) bool {
		return t.At(in).fact(catalog.NoDefaults) != nil
	})
}

// enter points t at an argument of a nested block.
func (t *Target) enter(blocks []*syntax.Block) {
	t.Site = flow.Site{Module: t.Module, Owner: t.Ref, Name: strings.Join(t.Kind.Path, ".")}
	name := t.Kind.Path[0]
	switch {
	case len(blocks) == 1:
		t.Holder = syntax.Content(blocks[0])
		t.Site.Attr = t.Holder.Attr(t.Argument())
	case len(blocks) == 0 && name == "metadata": // it holds nothing but names and labels
		t.NewBlock = name + " {\n  " + t.Argument() + " = %s\n}"
	default:
		t.Uneditable = diag.HeldBack.Blocks("its %s go in a %s block, and it does not have exactly one; "+
			"adding one may change other settings, so write them by hand", t.Argument(), name)
	}
}

// armTakesTags answers for an azapi resource, whose type argument decides.
func (tab *Table) armTakesTags(r *module.Resource) bool {
	if r.Attr("tags") != nil {
		return true // its author knows better than the table
	}
	return !tab.AnyValue(r.Module, r.Attr("type"), func(v *eval.Value) bool {
		takes, known := catalog.AzapiTakesTags(v.Text())
		if !known {
			tab.note(r.Decl, "tagfix does not know whether this Azure resource type takes tags; if it does, add a tags argument")
		}
		return !takes
	})
}

// bodySetsTags reports whether an azapi body has tags, or is so little known that it may.
func (tab *Table) bodySetsTags(r *module.Resource) bool {
	a := r.Attr("body")
	return a != nil && slices.ContainsFunc(tab.Instances(r.Module), func(in *eval.Instance) bool {
		if body := in.Eval(a); body.Kind == eval.Map || body.Kind == eval.Null {
			_, has := body.Entry("tags")
			return has || body.Open
		}
		var body map[string]json.RawMessage
		return json.Unmarshal(in.Scope().JSON(a), &body) != nil || body == nil || body["tags"] != nil
	})
}
