package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// RemoteState is the type of the data source by which one root module reads the outputs of another.
const RemoteState = "terraform_remote_state"

// OutputReaders are the tables of the groups that read the outputs of root modules.
type OutputReaders []*Table

// Find returns where one of them depends on a part of a root module's output, other than for its tags, or "".
// A module that hands the value on in an output of its own is followed to those who read that.
//
//	name = "app-${data.terraform_remote_state.net.outputs.tags["env"]}"
func (tables OutputReaders) Find(root *module.Module, path flow.Path) string {
	where := ""
	ordered.Closure([]outputPart{{root, path}}, func(part outputPart) (next []outputPart) {
		for _, tab := range tables {
			search := outputSearch{table: tab, part: part}
			if where == "" {
				where = search.reader()
			}
			next = append(next, search.handedOn...)
		}
		return next
	})
	return where
}

// An outputPart is a piece of a root module's outputs.
type outputPart struct {
	root *module.Module
	path flow.Path
}

// An outputSearch looks for the readers of one such part in one group.
type outputSearch struct {
	table    *Table
	part     outputPart
	handedOn []outputPart // the outputs of the group that hold it, or are made from it
}

func (s *outputSearch) reader() string {
	for _, m := range s.table.Modules {
		if where := s.readerOfDependency(m); where != "" {
			return where
		}
		for _, r := range m.Resources {
			if !r.Data || r.Type != RemoteState || !s.table.mayReadState(r, s.part.root) {
				continue
			}
			inData := flow.InstancePath(r.Decl) + flow.PathOf("outputs") + s.part.path
			if where := s.dependent(flow.NamedSite(m, r.Ref), inData); where != "" {
				return where
			}
		}
	}
	return ""
}

// dependent returns where more than tags depend on a part of a value, or "".
func (s *outputSearch) dependent(site flow.Site, path flow.Path) string {
	const deepest = 12 // ends a circle of outputs that wrap one another
	isPicked := slices.ContainsFunc(s.table.Flow.Ends(site, path.Parent()), func(end flow.End) bool { return end.Key == path.Last() })
	for u := range s.table.Uses(site, path) {
		if u.dependsOnValue(isPicked) {
			return u.Where()
		}
		if u.Kind == AsOutput && u.Module.Entry() && !u.Module.Library() && len(u.At.Steps()) < deepest {
			s.handedOn = append(s.handedOn, outputPart{u.Module, flow.PathOf(u.Owner().Ref.Name) + u.At})
		}
	}
	return ""
}

// readerOfDependency is reader for one module, if it is a Terragrunt unit.
//
//	inputs = { name = "app-${dependency.net.outputs.tags.env}" }
func (s *outputSearch) readerOfDependency(m *module.Module) string {
	root := s.part.root
	if m.Unit == nil || root.Unit == nil {
		return ""
	}
	for name, dir := range m.Unit.Dependencies {
		if dir != "" && dir != root.Dir {
			continue
		}
		steps := append([]string{"dependency", name, "outputs"}, s.part.path.Steps()...)
		for _, a := range m.Unit.Attrs() {
			for _, read := range refs.Reaching(a, steps) {
				if !s.passesOnAsTags(m, read) {
					return "in " + Describe(m, a)
				}
			}
		}
	}
	return ""
}

// passesOnAsTags reports whether a read in a Terragrunt file becomes an input on which nothing but tags depend.
func (s *outputSearch) passesOnAsTags(m *module.Module, read refs.Leaf) bool {
	input, found := ordered.Find(s.table.Instances(m)[0].Inputs().Entries, func(input eval.Entry) bool {
		return slices.Contains(syntax.MergedParts(input.Written()), read.Expr)
	})
	if !found || len(read.Rest) == 0 {
		return false
	}
	if m.Variable(input.Key) == nil {
		return m.Unit.Source == "" || catalog.NamesTags(input.Key)
	}
	return s.dependent(flow.NamedSite(m, syntax.Var(input.Key)), flow.PathOf(read.Rest...)) == ""
}

// dependsOnValue reports whether more than an asked tag would change with the value that is used.
// isPicked says that it is read by its name, and not copied with its map.
func (u Use) dependsOnValue(isPicked bool) bool {
	if u.At != "" && u.Traits&flow.Derived == 0 && u.Holder().SetsTags() {
		key := u.At.Last()
		isAsked := !isPicked || u.table.Settings.OperationsIn(u.table.Instances(u.Module)[0].Entry().Name, u.Holder().Family()).Revalues(key)
		return !isAsked || slices.ContainsFunc(u.Holder().Rows(), func(row Row) bool {
			return !row.Picked() || row.Replacement() != nil || row.clashesWith(key) || row.isReadBack(key)
		})
	}
	if u.SetsTags() {
		return !ordered.All(u.Rows(), Row.Picked)
	}
	return u.Kind != AsOutput && u.Kind != OverDefault
}

// isReadBack reports whether another block makes more than tags of a key of the target's.
func (t *Target) isReadBack(key string) bool {
	for u := range t.table.Uses(t.Site, "") {
		if u.Kind == Otherwise || u.Kind == AsTrigger || u.Key == key {
			return true
		}
	}
	return false
}

// clashesWith reports whether a key that comes to a row from another state may meet one of its own, so that a value is lost.
//
//	tags = merge({ Team = "dba" }, data.terraform_remote_state.net.outputs.tags)
func (row Row) clashesWith(key string) bool {
	operations := row.table.Settings.OperationsIn(row.In.Entry().Name, row.Family)
	isNewName := len(operations.OldNames(key)) > 0
	return slices.ContainsFunc(row.TagSets(), func(set TagSet) bool {
		own := set.Final.Get(key)
		return own != nil && (isNewName || (own.Open && !operations.Concerns(key)))
	})
}

// mayReadState reports whether nothing shows that a data source reads another state than a root module's.
func (tab *Table) mayReadState(data *module.Resource, root *module.Module) bool {
	backend := root.Backend
	return slices.ContainsFunc(tab.Instances(data.Module), func(in *eval.Instance) bool {
		kind := in.Eval(data.Attr("backend")).Text()
		config := in.Eval(data.Attr("config"))
		if backend == nil {
			// The state lies in the module's directory, unless the backend is set where the module is run.
			path := cmp.Or(config.Get("path"), &eval.Value{}).Text()
			return kind != "local" || path == "" || filename.Within(root.Dir, filename.From(in.Entry().Dir, path))
		}

		namesAnother := func(name string) bool {
			theirs := cmp.Or(config.Get(name), &eval.Value{}).Text()
			return theirs != "" && !strings.Contains(theirs, syntax.Literal(backend.Attr(name))) // a workspace adds to the name
		}
		return !slices.ContainsFunc([]string{"bucket", "key", "prefix", "container_name", "storage_account_name"}, namesAnother)
	})
}
