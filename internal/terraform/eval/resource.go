package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// resource reads another resource, of which only the tags and their marks are known.
func (f *frame) resource(r *module.Resource, steps hcl.Traversal) *Value {
	if late := f.entry.tree.late; late != nil && late(f.Instance, r) != nil {
		return f.traverse(late(f.Instance, r), steps)
	}
	isSingle := !r.Repeated() && !f.mayBeDisabled(r.Decl)
	isHandedOn := len(steps) == 0 && f.attr != nil && f.attr.Parent != nil && slices.Contains([]string{"locals", "module"}, f.attr.Parent.Type)
	if isSingle && isHandedOn && !r.Data && !refs.OnlyOrders(f.attr) {
		return f.wholeResource(r)
	}
	if isSingle && len(steps) > 0 {
		name, _ := syntax.StepName(steps[0])
		if tags := f.knownTags(r, name); tags != nil {
			return f.traverse(tags, steps[1:])
		}
	}
	f.doubts++
	if !f.tracksSecrets() {
		return unknown()
	}

	// Only tags have marks that are followed, so the rest of the resource need not be evaluated.
	for _, step := range steps {
		attribute, isAttribute := step.(hcl.TraverseAttr)
		if isAttribute && !catalog.HoldsTags(attribute.Name) {
			return unknown()
		} else if isAttribute {
			break
		}
	}
	return f.traverse(f.resourceShadow(r), steps)
}

// wholeResource returns a single resource that is handed on as an object, so that its tags are known where it arrives.
func (f *frame) wholeResource(r *module.Resource) *Value {
	f.doubts++

	// The ID shows that the object is not null, whether or not it has tags.
	parts := []*Value{unknown(), MapOf([]Entry{{Key: "id", Value: unknown()}})}
	if f.tracksSecrets() {
		parts[0] = f.resourceShadow(r)
	}
	for _, name := range []string{"labels", "tags"} {
		if tags := f.knownTags(r, name); tags != nil {
			parts = append(parts, MapOf([]Entry{{Key: name, Value: tags}}))
		}
	}
	return merge(parts, 0)
}

// Hides reports whether evaluation may know less of a resource's tags or a call's outputs from outside than from inside.
func Hides(d *module.Decl) bool {
	return d.Repeated() || d.Lifecycle("enabled") != nil || (d.Resource != nil && d.Resource.MayDrift())
}

// knownTags returns an attribute of a single resource, or nil if it is not tags with known keys.
func (f *frame) knownTags(r *module.Resource, name string) *Value {
	switch {
	case name == "tags" && catalog.ReadsDefaults(r.Type):
		if f.spend(maxTags) {
			return f.Defaults(r.ProviderName()).loosen(true)
		}
	case name == "tags_all" && !r.Data:
		return f.allTags(r)
	case r.Data || (name != "tags" && name != "labels"):
	case r.Attr(name) != nil && !r.MayDrift():
		if v := f.shared(r.Attr(name)); v.Kind == Map && len(v.Entries) > 0 && f.spend(min(len(v.Entries), maxTags)) {
			return v.Tags().with(func(c *Value) {
				c.MaybeNull = v.MaybeNull
				c.loose = true
			})
		}
	}
	return nil
}

// allTags returns the tags_all of a single resource, or nil if no key is known, one is secret, or something may keep one out of it.
func (f *frame) allTags(r *module.Resource) *Value {
	provider, _ := f.Provider(r.ProviderName())
	ignoresSome := provider != nil && len(provider.Nested(provider.Cloud().IgnoreBlock)) > 0
	if provider == nil || ignoresSome || r.MayDrift() || !f.spend(maxTags) {
		return nil
	}

	// It is left open, since the provider takes defaults from the environment too.
	all := Merge(unknown(), f.Defaults(r.ProviderName()), f.Instance.Scope().Once(r.Attr("tags")).Tags())
	// The provider computes it, so Terraform puts none of the marks of its parts on it.
	if len(all.Entries) == 0 || f.heldMarks(all)&secret != 0 {
		return nil
	}
	return all.loosen(true)
}

// resourceShadow stands for a resource, or for all its instances. Terraform copies the marks
// of the arguments to the attributes, even where ignore_changes keeps an old value.
func (f *frame) resourceShadow(r *module.Resource) *Value {
	return f.shadowOnce(r.Decl, func() *Value {
		scope := f.Instance.Scope()
		if forEach := r.Attr("for_each"); forEach != nil {
			scope = scope.bind("each", turnValue(unknown(), orUnknown(f.sample(f.shared(forEach)))))
		}
		var arguments []Entry
		for _, b := range r.Blocks {
			for _, a := range b.Attrs {
				if catalog.HoldsTags(a.Name) && r.Attr(a.Name) == a {
					arguments = append(arguments, Entry{Key: a.Name, Value: scope.Eval(a)})
				}
			}
		}
		return f.shadow(MapOf(arguments))
	})
}

// shadowOnce returns an unknown value for a resource or call, given the shadow of one of its instances.
func (f *frame) shadowOnce(d *module.Decl, ofInstance func() *Value) *Value {
	if f.shadows == nil {
		f.shadows = map[*module.Decl]*Value{}
	}
	if f.shadows[d] == nil {
		f.shadows[d] = unknown() // ends cycles
		if f.Absent(d) {
			return f.shadows[d]
		}
		shadow := ofInstance()
		switch {
		case shadow == nil:
		case d.Repeated():
			f.shadows[d] = unknown().holding(shadow)
		default:
			f.shadows[d] = shadow
		}
	}
	return f.shadows[d]
}

// object returns one instance of a resource, of which only the tags are known.
func (s Scope) object(d *module.Decl) *Value {
	var attributes []Entry
	for f := range catalog.Families {
		own := s.Eval(d.Attr(f.String())).Tags()
		r := d.Resource
		switch {
		case r == nil:
		case catalog.ReadsDefaults(r.Type):
			own = s.Defaults(r.ProviderName())
		case !r.Data:
			merged := Merge(s.Defaults(r.ProviderName()), own)
			merged.Open = merged.Open || f == catalog.Labels // Google adds labels of its own
			for _, name := range f.Merged() {
				attributes = append(attributes, Entry{Key: name, Value: merged})
			}
		}
		attributes = append(attributes, Entry{Key: f.String(), Value: own})
	}
	object := MapOf(attributes)
	object.Open = true
	return object
}

// Supposing returns a scope in which a resource has the tags that its code gives it, even if it is repeated.
// One instance stands for all of a count, and for all keys of a for_each that are not known.
// So a result says what the tags do to an expression, and is not the expression's value.
func (s Scope) Supposing(r *module.Resource) Scope {
	v, done := s.supposed.get(r)
	if !done {
		v = s.Scope().instancesOf(r)
		s.supposed.set(r, v)
	}
	return s.bind(r.Type, &Value{Kind: Map, Open: true, Entries: []Entry{{Key: r.Ref.Name, Value: v}}})
}

func (s Scope) instancesOf(r *module.Resource) *Value {
	forEach := r.Attr("for_each")
	switch {
	case forEach != nil:
		var instances []Entry
		for _, turn := range s.Repeat(forEach, "each") {
			key, _ := turn.key()
			instances = append(instances, Entry{Key: key, Value: turn.object(r.Decl)})
		}
		return MapOf(instances)
	case r.Attr("count") != nil:
		return &Value{Kind: List, Items: []*Value{s.object(r.Decl)}}
	}
	return s.object(r.Decl)
}
