package table

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A UseKind says what a use of a map does with it.
type UseKind int

const (
	Otherwise     UseKind = iota
	AsTags                // a target's tags
	AsPlannedTags         // an edit will make it that
	AsOtherTags           // other tags of a target, such as those of its volumes
	AsDefaults            // a provider's default tags
	AsForeignTags         // by its name, tags of something that tagfix knows nothing of
	OneKey                // one key is read
	AsOutput              // an output that no module reads
	InPassing             // a whole resource is handed on, and its tags only come along
	AsTrigger             // a change to it replaces a resource
	OverDefault           // an input whose default stands in for it while it is null
	InCondition           // a validation, precondition, postcondition or assertion
)

// A Use is a place where a map ends up, and what is done with it there.
type Use struct {
	flow.End
	Kind   UseKind
	Target *Target // whose tags it is, if that is known

	table *Table
}

// Uses yields where the map at a path in a site's value ends up.
func (tab *Table) Uses(site flow.Site, path flow.Path) iter.Seq[Use] {
	return tab.Classify(tab.Flow.Ends(site, path))
}

// Classify yields each use with its kind.
func (tab *Table) Classify(uses []flow.End) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		for _, found := range uses {
			u := Use{End: found, table: tab}
			u.Kind, u.Target = u.classify()
			if !yield(u) {
				return
			}
		}
	}
}

// MayEndAsTags is a cheap test of the map at a path in a site's value. If it is false, no use of that map is as tags.
func (tab *Table) MayEndAsTags(g *flow.Graph, site flow.Site, path flow.Path) bool {
	takesTags := func(end flow.End) bool {
		u := Use{End: end, table: tab}
		u.Kind, u.Target = u.classify()
		return u.SetsTags()
	}

	// A name counts only in the input of a module that is not at hand.
	namesTags := func(name string) bool { return tab.callsRemote && catalog.NamesTags(name) }
	return g.MayArrive(site, path, flow.Takers{Argument: takesTags, Name: namesTags})
}

// Owner returns the block that the use lies in, or nil.
func (u Use) Owner() *module.Decl {
	if u.Attr == nil {
		return nil
	}
	return u.Module.Owner(u.Attr)
}

// Instances returns the instances of its module that the map can get to.
func (u Use) Instances() []*eval.Instance {
	if u.Call != nil {
		return u.table.subtree(u.Call).byModule[u.Module]
	}
	return u.table.Instances(u.Module)
}

// InResourceNeverCreated reports whether it lies in a block that the call on the way never creates.
func (u Use) InResourceNeverCreated() bool {
	d := u.Owner()
	if d == nil || u.Call == nil || u.Attr.Name == "count" || u.Attr.Name == "for_each" {
		return false
	}
	return ordered.All(u.Instances(), func(in *eval.Instance) bool { return in.NeverCreated(d) })
}

// InTagArgument reports whether it lies in the expression that gives a target its tags.
func (u Use) InTagArgument() bool {
	return slices.ContainsFunc(u.table.TargetsOf(u.Owner()), func(t *Target) bool { return t.Takes(u.Attr) })
}

// Where words its place, as in "in name of aws_vpc.main (main.tf:3)".
func (u Use) Where() string {
	if u.Attr == nil {
		return "in more ways than tagfix can follow"
	}
	return "in " + Describe(u.Module, u.Attr)
}

// Describe names an argument, as in "name of aws_vpc.main (main.tf:3)".
func Describe(m *module.Module, a *syntax.Attr) string {
	line, _ := a.File.Position(a.Start)
	argument := strings.Join(syntax.AttrPath(a), ".")
	if a.Parent == nil {
		return fmt.Sprintf("%s (%s:%d)", a.Name, a.File.Path, line)
	}
	block := syntax.Top(a).Type
	if block == "locals" {
		return fmt.Sprintf("local.%s (%s:%d)", a.Name, a.File.Path, line)
	}
	if a.Name == "condition" {
		argument = a.Parent.Type
	}
	if d := m.Owner(a); d != nil {
		block = d.Address()
	}
	return fmt.Sprintf("%s of %s (%s:%d)", argument, block, a.File.Path, line)
}

// classify judges a use by where it stands, and returns the target whose tags it is, or nil.
func (u Use) classify() (UseKind, *Target) {
	if u.Planned {
		return AsPlannedTags, nil
	} else if u.Attr == nil {
		return Otherwise, nil
	}
	a := u.Attr
	d := u.Owner()
	inOutput := a.Parent.Type == "output"
	derived := u.Traits&flow.Derived != 0
	switch {
	case slices.Contains([]string{"validation", "precondition", "postcondition", "assert"}, a.Parent.Type):
		return InCondition, nil
	case u.Key != "":
		return OneKey, nil
	case d != nil && d.Resource != nil && triggersReplacement(d.Resource, a):
		return AsTrigger, nil
	case u.At.InResource() && !inOutput && !u.printsResource():
		return InPassing, nil
	case d == nil:
		return Otherwise, nil
	case a.Parent.Type == "variable":
		return OverDefault, nil
	case a.Name == "for_each" && slices.Contains([]string{"default_tags", "tag_specifications"}, syntax.BlockType(a.Parent)):
		return AsForeignTags, nil // it only asks whether there are any tags
	case inOutput && (!derived || len(u.Module.Callers) == 0 || u.At.InResource()):
		return AsOutput, nil
	case derived, d.Resource != nil && d.Resource.Data:
		return Otherwise, nil
	case u.At == "" && d.Provider != nil && d.Provider.Defaults() == a:
		return AsDefaults, nil
	}
	for _, t := range u.table.TargetsOf(d) {
		if u.At == "" && t.Takes(a) {
			return AsTags, t
		}
	}
	return u.classifyByName(d)
}

func triggersReplacement(r *module.Resource, a *syntax.Attr) bool {
	if r.Type == "terraform_data" && a.Name == "input" {
		return slices.ContainsFunc(r.Module.Mentions(r.Ref), func(reader *syntax.Attr) bool { return reader.Name == "replace_triggered_by" })
	}
	return !r.Data && slices.Contains([]string{"triggers", "triggers_replace", "keepers"}, a.Name)
}

// classifyByName judges a use that is no target's own tags by the name of its argument.
func (u Use) classifyByName(d *module.Decl) (UseKind, *Target) {
	a := u.Attr
	t := u.table.targetOf[d]
	topLevel := a.Parent.Parent == nil
	switch {
	case d.Call != nil && u.soundsLikeTags(t):
		return AsForeignTags, t
	case d.Resource == nil || u.At != "":
	case t != nil && (t.isFollowerArgument(a) || slices.Contains(t.Family.Merged(), a.Name)):
		dormant := ordered.First(t.dormant, func(f *Target) bool { return f.Site.Attr == a })
		return AsOtherTags, cmp.Or(dormant, t)
	case topLevel && a.Name == "for_each" && u.table.setsOthersTags(d.Resource):
		return AsForeignTags, u.table.OtherPlaces(d)[0]
	case topLevel && a.Name == "tags":
		if _, known := u.table.kindOf(d.Resource); !known {
			return AsForeignTags, nil
		}
	}
	return Otherwise, nil
}

// soundsLikeTags judges an input of a remote module, whose target may be nil, by its name.
func (u Use) soundsLikeTags(t *Target) bool {
	name := u.Attr.Name
	family := catalog.Tags
	if u.At != "" {
		name = u.At.Last()
	}
	if t != nil {
		family = t.Family
	}
	return family.NamedBy(name)
}

// SetsTags reports whether the map is tags there, of whatever kind.
func (u Use) SetsTags() bool {
	onlyAsksForAny := u.Kind == AsForeignTags && u.Attr.Name == "for_each" && u.Attr.Parent.Type == "dynamic"
	return !onlyAsksForAny && slices.Contains([]UseKind{AsTags, AsOtherTags, AsDefaults, AsForeignTags}, u.Kind)
}

// Rows returns those that get the map as tags by this use.
func (u Use) Rows() (all []Row) {
	switch {
	case u.Kind == AsDefaults:
		return u.table.Served(u.Owner().Provider, u.Instances())
	case u.Target != nil:
		for _, in := range u.Instances() {
			all = append(all, u.Target.At(in))
		}
	}
	return all
}

// Family returns whether the map is tags or labels there.
func (u Use) Family() catalog.Family {
	switch {
	case u.Kind == AsDefaults:
		return u.Owner().Provider.Cloud().Family
	case u.Target != nil:
		return u.Target.Family
	}
	return catalog.Tags
}

// BlockUse is the use that a static tag block of a target makes of its own key. No dynamic block repeats that key.
func (t *Target) BlockUse(key *syntax.Attr) Use {
	return Use{End: flow.End{Module: t.Module, Attr: key, Traits: flow.Filtered}, Kind: AsTags, Target: t, table: t.table}
}

// Holder returns the use of the map in which this value stands.
func (u Use) Holder() Use {
	u.At = u.At.Parent()
	u.Kind, u.Target = u.classify()
	return u
}

// Role returns that of the argument in which the use lies.
func (u Use) Role() Role { return u.table.RoleOf(u.Module, u.Attr) }

// printsResource reports whether the argument makes text of a whole resource, in which its tags show,
// or stores it for others to read.
func (u Use) printsResource() (prints bool) {
	if u.Traits&flow.Derived == 0 {
		d := u.Owner()
		return d != nil && d.Ref.Root == "terraform_data" && len(refs.Name{Module: u.Module, Ref: d.Ref, Attribute: "output"}.Readers()) > 0
	}
	syntax.Visit(u.Attr.Expr(), func(e hclsyntax.Expression) {
		call, isCall := e.(*hclsyntax.FunctionCallExpr)
		switch {
		case !isCall || len(call.Args) == 0:
		case call.Name == "templatefile":
			template := u.table.FileText(u.Module, u.Attr, call.Args[0])
			prints = prints || template == "" || showsTags.MatchString(template)
		default:
			prints = prints || printsObjects.MatchString(call.Name)
		}
	})
	return prints
}

var (
	printsObjects = regexp.MustCompile(`encode|^format(list)?$|^templatestring$`)
	showsTags     = regexp.MustCompile(`\b(tags|labels)|(encode|format)\(`)
)

// FileText returns the text of the file that a part of an argument names, or "".
func (tab *Table) FileText(m *module.Module, a *syntax.Attr, path hclsyntax.Expression) string {
	read := &hclsyntax.FunctionCallExpr{Name: "file", Args: []hclsyntax.Expression{path}}
	return tab.Instances(m)[0].Scope().EvalPart(a, read).Text()
}

// CheckSees reports whether the map goes into an argument whose value is known however the module is run.
// Comparing the result then tells more than following the map can.
func (u Use) CheckSees() bool {
	isOtherUse := u.Kind == Otherwise && u.Attr != nil && !slices.ContainsFunc(u.Instances(), Published)
	return isOtherUse && ordered.All(u.table.Evaluations(u.Module, u.Attr, u.Attr.Expr()), (*eval.Value).WhollyKnown)
}

// References returns the parts of the argument that name the map.
func (u Use) References() (found []hclsyntax.Expression) {
	syntax.Visit(u.Attr.Expr(), func(e hclsyntax.Expression) {
		if named, ok := flow.Named(e); ok && named == u.Via && syntax.Bare(e) == e {
			found = append(found, e)
		}
	})
	return found
}

// FiltersOut reports whether the argument takes the map only through for expressions that drop a key by its name.
func (u Use) FiltersOut(key string) bool {
	if u.Attr == nil {
		return false
	}
	drops := func(e hclsyntax.Expression) bool {
		loop := splice.FilterOf(u.Attr, e, key).Loop
		if loop == nil || loop.CondExpr == nil {
			return false
		}
		passes, known := eval.Alone(map[string]*eval.Value{loop.KeyVar: eval.Text(key)}).EvalPart(u.Attr, loop.CondExpr).Bool()
		return known && !passes
	}
	return len(u.References()) > 0 && ordered.All(u.References(), drops)
}
