package table

import (
	"slices"
	"strings"
	"sync"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A tag change may leave a value unknown until apply, and so harm something else.
// Tagging the VPC puts the data source off, and that replaces the subnet:
//
//	data "aws_vpc" "main" { id = aws_vpc.main.id }
//
//	resource "aws_subnet" "a" { cidr_block = data.aws_vpc.main.cidr_block }

// A Risk is an argument that such a value reaches, and that is not known to change in place.
type Risk struct {
	eval.Argument
	Block   *module.Decl // that holds the argument
	Through []string     // the data sources and attributes on the way
	Certain bool         // it replaces the block, or fails the plan
}

// A riskFinder follows tag changes to their risks.
type riskFinder struct {
	table *Table
	known map[blockIn][]Risk
}

// A blockIn is a block in one instance of its module.
type blockIn struct {
	*module.Decl
	in *eval.Instance
}

// Affected names the block that is at risk.
func (r Risk) Affected() diag.Affected {
	return diag.Affected{Entry: r.In.Entry().Name, Address: r.In.Address + r.Block.Address()}
}

// FailsPlan reports whether the argument is one that Terraform needs to know in order to plan.
func (r Risk) FailsPlan() bool { return r.Block.Provider != nil || decidesInstances(r.Attr) }

func decidesInstances(a *syntax.Attr) bool {
	return a.Parent.Parent == nil && a.Parent.Type != "locals" && (a.Name == "count" || a.Name == "for_each")
}

// Chain words the way from the tag change to the argument.
func (r Risk) Chain() string {
	argument := strings.Join(syntax.AttrPath(r.Attr), ".") + " of " + r.Affected().Address
	return strings.Join(append(slices.Clip(r.Through), argument), " -> ")
}

// knockOn returns the first harm that a change to a row's tags is sure to do to something else, or nil.
func (row Row) knockOn() *diag.Blocker {
	const cause = "a change to its %s leaves a value unknown until apply, which "
	for _, risk := range row.Risks() {
		switch {
		case !risk.Certain:
		case risk.FailsPlan():
			return diag.DisruptiveUpdate.Blocks(cause+"makes the plan fail (%s); use --allow %s to go ahead anyway, and apply it by itself first",
				row.Family, risk.Chain(), shell.Word(row.Address()))
		default:
			return diag.ForcesReplacement.Blocks(cause+"replaces %s (%s); %s",
				row.Family, risk.Affected().Address, risk.Chain(), AllowAdvice(risk.Block.Resource))
		}
	}
	return nil
}

// Risks returns those of a change to a row's tags, less those that the user allows.
func (row Row) Risks() []Risk { return row.table.risks.ofChange(blockIn{row.Decl, row.In}) }

// ofChange answers for any change to a resource, or to something below a call. That changes the calls above it too.
func (finder *riskFinder) ofChange(b blockIn) []Risk {
	above := func() []Risk {
		if b.in.Parent == nil {
			return nil
		}
		return finder.ofChange(blockIn{b.in.Call.Decl, b.in.Parent})
	}

	// A block that nothing names has no risks of its own, and so nothing to remember.
	if len(b.Module.Mentions(b.Ref)) == 0 {
		return above()
	}
	return finder.remember(b, func() (risks []Risk) {
		for _, data := range deferredBy(b) {
			risks = append(risks, finder.ofData(data)...)
		}

		// Some types also have attributes that a tag change makes unknown.
		if t := finder.table.targetOf[b.Decl]; t != nil {
			for _, attribute := range t.Kind.Volatile {
				risks = append(risks, finder.ofUnknown(b, attribute)...)
			}
		}
		return append(risks, above()...)
	})
}

// remember works out the risks of a block once. It keeps one for each block that is at risk, a certain one if there is one.
func (finder *riskFinder) remember(b blockIn, find func() []Risk) []Risk {
	if risks, done := finder.known[b]; done {
		return risks
	}
	finder.known[b] = nil // ends cycles
	found := find()
	certainFirst := append(ordered.Filter(found, func(r Risk) bool { return r.Certain }), found...)
	blocks, byBlock := ordered.Group(certainFirst, Risk.Affected)
	finder.known[b] = ordered.Map(blocks, func(block diag.Affected) Risk { return byBlock[block][0] })
	return finder.known[b]
}

// deferredBy returns the data sources that are read only at apply while a block has a change pending:
// those that name it, and all in a module that depends on it.
func deferredBy(b blockIn) (deferred []blockIn) {
	for _, a := range b.Module.Mentions(b.Ref) {
		owner := b.Module.Owner(a)
		switch {
		case owner == nil:
		case owner.Resource != nil && owner.Resource.Data && (b.Resource != nil || refs.OnlyOrders(a)):
			deferred = append(deferred, blockIn{owner, b.in})
		case owner.Call != nil && refs.OnlyOrders(a):
			for _, in := range eval.Below(b.in.Children(owner.Call)) {
				for _, r := range in.Module.Resources {
					if r.Data {
						deferred = append(deferred, blockIn{r.Decl, in})
					}
				}
			}
		}
	}
	return deferred
}

func (finder *riskFinder) ofData(data blockIn) []Risk {
	return finder.remember(data, func() []Risk {
		if data.in.Absent(data.Decl) {
			return nil
		}
		return finder.ofUnknown(data, "")
	})
}

// ofUnknown returns those of one attribute of a resource turning unknown, or with none, of all that a data source reads.
func (finder *riskFinder) ofUnknown(source blockIn, attribute string) (risks []Risk) {
	name := refs.Name{Module: source.Module, Ref: source.Ref, Attribute: attribute}

	// References show where the value may go. Only evaluation shows that it does, which is dear, and so is asked last.
	plan := sync.OnceValue(func() *eval.Tree {
		isSource := func(in *eval.Instance, r *module.Resource) bool {
			return r.Decl == source.Decl && in.KeyedAddress() == source.in.KeyedAddress()
		}
		return source.in.Deferring(isSource, strings.Fields(attribute)...)
	})
	for _, reader := range source.in.Downstream(name) {
		found := finder.at(reader)
		if len(found) == 0 || !turnsUnknown(plan().Same(reader.In), reader.Attr) {
			continue
		}
		for _, risk := range found {
			risk.Through = append([]string{source.in.Address + name.String()}, risk.Through...)
			risks = append(risks, risk)
		}
	}
	return risks
}

// turnsUnknown reports whether an argument is deferred in an instance, which may be nil. Of a for_each only the keys count.
func turnsUnknown(in *eval.Instance, a *syntax.Attr) bool {
	return in != nil && slices.ContainsFunc(in.ScopesOf(a), func(s eval.Scope) bool {
		if a.Name == "for_each" {
			return s.Eval(a).KeysDeferred()
		}
		return s.Eval(a).Deferred()
	})
}

// at returns those of an argument's value turning unknown.
func (finder *riskFinder) at(reader eval.Argument) []Risk {
	a := reader.Attr
	d := reader.In.Module.Owner(a)
	if d == nil || (d.Resource == nil && d.Provider == nil && !decidesInstances(a)) {
		return nil // it only hands the value on
	}

	path := slices.DeleteFunc(syntax.AttrPath(a), func(name string) bool { return name == "for_each" })
	risk := Risk{Argument: reader, Block: d, Certain: true}
	switch {
	case decidesInstances(a):
	case d.Provider != nil && a == d.Provider.Defaults():
		return nil
	case d.Provider != nil:
		risk.Certain = catalog.ConnectsToPlan(d.Module.ProviderType(d.Provider.Name))
	case path[0] == "lifecycle" || Ignores(d, path[0]):
		return nil
	case d.Resource.Data:
		return finder.ofData(blockIn{d, reader.In})
	default:
		outcome := catalog.OnUnknown(d.Resource.Type, path)
		if outcome == catalog.InPlace {
			return finder.ofChange(blockIn{d, reader.In})
		}
		risk.Certain = outcome == catalog.Replaces
	}

	if finder.table.Allowed(d, reader.In) || (!decidesInstances(a) && reader.In.Absent(d)) {
		return nil
	}
	return []Risk{risk}
}
