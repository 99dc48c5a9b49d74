//go:build acceptance && unix

package acceptance

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/load"
)

var (
	firstEstate = flag.Uint64("first-estate", 1, "the seed of the first Terragrunt tree")
	estates     = flag.Uint64("estates", 6, "how many Terragrunt trees to generate")
)

// A request is a run of tagfix, with what it asks of one unit's tags.
type request struct {
	args  string
	apply func(tags map[string]any)
}

func requests() []request {
	return []request{
		{"--tag Team=web", func(tags map[string]any) { tags["Team"] = "web" }},
		{"--source auto --tag Team=web", func(tags map[string]any) { tags["Team"] = "web" }},
		{"--rename-key env=Stage", func(tags map[string]any) {
			if value, found := tags["env"]; found {
				tags["Stage"] = value
				delete(tags, "env")
			}
		}},
		{"--replace-value env=prd=prod", func(tags map[string]any) {
			if tags["env"] == "prd" {
				tags["env"] = "prod"
			}
		}},
		{"--set-value Old=2", func(tags map[string]any) {
			if tags["Old"] != nil {
				tags["Old"] = "2"
			}
		}},
		{"--remove-key Old", func(tags map[string]any) { delete(tags, "Old") }},
	}
}

// On random trees, what tagfix knows is what Terragrunt passes, and its edits change nothing but the tags that were asked for.
func TestTerragruntProperty(t *testing.T) {
	t.Parallel()
	need(t, "terragrunt", "tofu", "git")
	bin := t.TempDir()
	inCheckout(t, "go", "build", "-o", bin, "./cmd/tagfix")
	for seed := *firstEstate; seed < *firstEstate+*estates; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			files := newEstate(seed).files
			before := deployed(t, files)
			known := checkKnown(t, files, before)

			changed := 0
			for _, r := range requests() {
				edited := afterTagfix(t, filepath.Join(bin, "tagfix"), files, r.args)
				if !maps.Equal(edited, files) {
					after := deployed(t, edited)
					checkKnown(t, edited, after)
					changed += checkRequest(t, r, known, before, after)
				}
			}
			if changed == 0 {
				t.Error("no request changed the tags of any unit")
			}
		})
	}
}

// outputs are those of each unit, by its directory.
type outputs map[string]map[string]any

func writeEstate(t *testing.T, files map[string]string) (root string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range files {
		name = filepath.Join(root, name)
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o600))
	}
	if err := cmp.Or(err, exec.Command("git", "init", "--quiet", root).Run()); err != nil {
		t.Fatal(err)
	}
	return root
}

// deployed has Terragrunt apply all units, and reads their outputs from the states.
func deployed(t *testing.T, files map[string]string) outputs {
	t.Helper()
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name, _ string) bool { return path.Base(name) == "cloud.tf" })
	root := writeEstate(t, files)
	apply := exec.Command("terragrunt", "run", "--all", "--non-interactive", "--no-color", "--", "apply", "-auto-approve", "-no-color")
	apply.Dir = filepath.Join(root, "live")
	apply.Env = append(os.Environ(), "TG_TF_PATH=tofu")
	if out, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s\n%s", err, out, listing(files))
	}

	all := outputs{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Base(name) != "terraform.tfstate" {
			return err
		}
		var state struct {
			Outputs map[string]struct{ Value any }
		}
		text, err := os.ReadFile(filepath.Join(root, name))
		err = cmp.Or(err, json.Unmarshal(text, &state))
		unit, _, _ := strings.Cut(name, "/.terragrunt-cache/")
		all[unit] = map[string]any{}
		for output, v := range state.Outputs {
			all[unit][output] = v.Value
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func listing(files map[string]string) (text string) {
	for _, name := range ordered.Keys(files) {
		text += "-- " + name + " --\n" + files[name] + "\n"
	}
	return text
}

// checkKnown compares what tagfix knows with the real outputs. It returns the units whose tags it knows in full.
func checkKnown(t *testing.T, files map[string]string, want outputs) (known map[string]bool) {
	t.Helper()
	root := writeEstate(t, files)
	p, err := load.Find(load.Request{Dir: root, Together: true})
	if err != nil {
		t.Fatal(err)
	}
	group := p.Groups[0]
	group.Load()
	tree := eval.NewTree(group.Modules, root, nil)
	units := 0
	known = map[string]bool{}
	for _, m := range group.Modules {
		if m.Unit == nil {
			continue
		}
		units++
		for name, value := range want[m.Name] {
			got := tree.Top(m).Eval(m.Outputs[name].Attr("value"))
			if !agrees(got, value) {
				t.Fatalf("%s, %s:\ntagfix     %s\nTerragrunt %v\n%s", m.Name, name, printed(got), value, listing(files))
			}
			if name == "tags" && got.Known() {
				known[m.Name] = true
			}
		}
	}
	if units != len(want) || len(p.Notices) > 0 {
		t.Fatalf("tagfix finds %d units and remarks %q; Terragrunt ran %v", units, p.Notices, ordered.Keys(want))
	}
	t.Logf("all tags are known in %d of %d units", len(known), units)
	return known
}

// agrees reports whether all that is known of a value is true of some decoded JSON.
func agrees(v *eval.Value, actual any) bool {
	object, isObject := actual.(map[string]any)
	switch {
	case v.Kind == eval.Unknown:
		return true
	case actual == nil:
		return v.Nullable() || v.Open
	case v.Kind != eval.Map:
		return v.Kind == eval.Scalar && v.Text() == fmt.Sprint(actual)
	}
	for _, e := range v.Entries {
		if value, found := object[e.Key]; (found && !agrees(e.Value, value)) || (!found && !e.Maybe) {
			return false
		}
	}
	return isObject && (v.Open || ordered.All(ordered.Keys(object), func(key string) bool { return v.Get(key) != nil }))
}

func afterTagfix(t *testing.T, tagfix string, files map[string]string, args string) map[string]string {
	t.Helper()
	run := exec.Command(tagfix, append(strings.Fields(args), "-w", "./...")...)
	run.Dir = writeEstate(t, files)
	out, _ := run.CombinedOutput()
	if run.ProcessState.ExitCode() == 2 || strings.Contains(string(out), "a fault in tagfix") {
		t.Fatalf("tagfix %s:\n%s\n%s", args, out, listing(files))
	}
	edited := map[string]string{}
	for name := range files {
		text, err := os.ReadFile(filepath.Join(run.Dir, name))
		if err != nil {
			t.Fatal(err)
		}
		edited[name] = string(text)
	}
	return edited
}

// checkRequest wants each unit's tags as asked, or as they were, and all else as it was. It counts the units that change.
func checkRequest(t *testing.T, r request, known map[string]bool, before, after outputs) (changed int) {
	t.Helper()
	for unit, was := range before {
		now := after[unit]
		asked := maps.Clone(was["tags"].(map[string]any))
		r.apply(asked)
		same := reflect.DeepEqual(now["tags"], was["tags"])
		asAsked := reflect.DeepEqual(now["tags"], asked)

		// A map that is not known may keep the old key beside the new one, of which tagfix remarks.
		if old := was["tags"].(map[string]any)["env"]; !known[unit] && !asAsked && strings.HasPrefix(r.args, "--rename-key") {
			got := now["tags"].(map[string]any)
			asked["Stage"] = got["Stage"]
			asked["env"] = got["env"]
			asAsked = reflect.DeepEqual(got, asked) && (got["env"] == old || got["Stage"] == old)
		}
		if (!same && !asAsked) || now["name"] != was["name"] {
			t.Errorf("tagfix %s, in %s:\nbefore %v\nafter  %v", r.args, unit, was, now)
		}
		if !same {
			changed++
		}
	}
	t.Logf("tagfix %s changes the tags of %d of %d units", r.args, changed, len(before))
	return changed
}
