// Package comparetest is a second opinion on the check. It evaluates every argument of every module instance,
// before and after a rewrite, from files that it reads anew. It does not ask what an edit may reach, and reuses no value.
package comparetest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Snapshot holds what a project sends to its providers, tags aside, and whether each of its conditions holds.
// The keys say where an argument is evaluated, in words that no edit changes.
type Snapshot struct {
	values     map[string]string
	conditions map[string]string
	blocks     map[string]bool
	blockOf    map[string]string
}

// aboutTags matches the name of an argument, block or key that tagfix may change.
var aboutTags = regexp.MustCompile(`(?i)(^|_)(tags?|labels?)(_|$)|^ignore_changes$`)

// Take evaluates all of a project, once for each variable file that can apply.
func Take(t testing.TB, request load.Request) Snapshot {
	t.Helper()
	request.Together = true
	project, err := load.Find(request)
	if err != nil {
		t.Fatal(err)
	}
	group := project.Groups[0]
	group.Load()

	s := Snapshot{map[string]string{}, map[string]string{}, map[string]bool{}, map[string]string{}}
	tree := eval.NewTree(group.Modules, group.Root(), request.Environ)
	for _, run := range append(tree.Runs(), tree) {
		for _, m := range group.Modules {
			for _, in := range run.Instances(m) {
				s.addInstance(in)
			}
		}
	}
	return s
}

func (s Snapshot) addInstance(in *eval.Instance) {
	where := in.Entry().Name
	if e := in.Environment(); e != nil {
		where += fmt.Sprint(" in environment ", slices.Index(in.Entry().Environments, e), " ", e.Name)
	}
	where += ": " + in.KeyedAddress()

	seen := map[string]int{} // blocks of one type are told apart by their order
	in.Module.EachAttr(func(a *syntax.Attr) {
		top := syntax.Top(a)
		if top == nil || in.Module.ConfigOf(a.File) != nil {
			return
		}
		block := where + top.Type + "." + strings.Join(top.Labels, ".")
		s.blocks[block] = true
		name := block + " " + strings.Join(syntax.AttrPath(a), ".")
		seen[name]++
		for _, scope := range in.ScopesOf(a) {
			key := fmt.Sprint(name, " #", seen[name], scope.Index())
			switch {
			case a.Name == "condition" && top.Type != "locals":
				s.conditions[key] = render(scope.Eval(a), nil)
			case !mustStay(in.Module, a):
			case a.Name == "for_each":
				s.values[key] = fmt.Sprint(ordered.Map(scope.Repeat(a, "each"), eval.Scope.Index))
				s.blockOf[key] = block
			default:
				s.values[key] = render(scope.Eval(a), top)
				s.blockOf[key] = block
			}
		}
	})
}

// mustStay reports whether an argument leaves the project's own code, and is not a place for tags.
func mustStay(m *module.Module, a *syntax.Attr) bool {
	top := syntax.Top(a)
	holdsTags := len(ordered.Filter(syntax.AttrPath(a), aboutTags.MatchString)) > 0
	switch {
	case top.Type == "locals", top.Type == "variable", top.Type == "output", a.Name == "error_message":
		return false
	case top.Type == "resource" && strings.HasSuffix(top.Labels[0], "_tag"): // it is one tag of another resource
		return false
	case top.Type == "data":
		return true // its tags select what it reads
	case top.Type == "module" && !module.IsMetaArgument(a.Name):
		call := m.Call(top.Labels[0])
		return call.Child == nil && !holdsTags
	}
	return !holdsTags
}

// render spells all that is known of a value. The input of a remote module may hold tags at any depth, which it leaves out.
func render(v *eval.Value, top *syntax.Block) string {
	var parts []string
	for _, e := range v.Entries {
		isTags := top != nil && top.Type == "module" && aboutTags.MatchString(e.Key)
		if !isTags {
			parts = append(parts, fmt.Sprintf("%q (maybe: %t) = %s", e.Key, e.Maybe, render(e.Value, top)))
		}
	}
	for _, item := range v.Items {
		parts = append(parts, render(item, top))
	}
	if v.Fails {
		return "an error"
	}
	if text, known := v.String(); known {
		return text
	}
	return fmt.Sprintf("kind %d (open: %t) %v", v.Kind, v.Open, parts)
}

// Harm lists what a rewrite changed besides tags. A block that it adds, such as an import block, is no harm.
func Harm(before, after Snapshot) (harm []string) {
	for _, key := range ordered.Keys(before.values) {
		was := before.values[key]
		if now := after.values[key]; now != was && was != "an error" {
			harm = append(harm, fmt.Sprintf("%s was %q, and is %q", key, was, now))
		}
	}
	for _, key := range ordered.Keys(after.values) {
		if _, existed := before.values[key]; !existed && before.blocks[after.blockOf[key]] {
			harm = append(harm, fmt.Sprintf("%s is new, and is %q", key, after.values[key]))
		}
	}
	for _, key := range ordered.Keys(after.conditions) {
		was := before.conditions[key]
		now := after.conditions[key]
		if now != was && (now == "false" || now == "an error") {
			harm = append(harm, fmt.Sprintf("%s was %q, and is %q", key, was, now))
		}
	}
	return harm
}
