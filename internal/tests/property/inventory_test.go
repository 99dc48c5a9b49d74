//go:build acceptance

package property

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
)

// One inventory, with no variable file named, holds what OpenTofu makes of each of a tree's environments.
func TestInventory(t *testing.T) {
	c := eachSeed(t, func(t *testing.T, seed uint64, dir string, c *tally) {
		tr := generate(seed, false)
		environments := tr.addEnvironments()
		write(t, filepath.Join(dir, "code"), tr.files)
		result, err := analyze.Inventory(analyze.Options{Dir: filepath.Join(dir, "code"), Environ: tr.environ})
		must(t, err)

		seen := map[string]map[string]outcome{}
		for _, name := range environments {
			tr.varFiles = []string{name}
			seen[name], err = tr.evaluate(t, filepath.Join(dir, "twin-"+name), tr.files)
			if err != nil {
				t.Skip(err)
			}
		}
		c.add("valid trees")
		for name, outcomes := range seen {
			elsewhere := func(row analyze.Row) bool { return row.Module != "." || row.Environment != name }
			tr.checkInventory(t, name, slices.DeleteFunc(slices.Clone(result.Rows), elsewhere), outcomes, c)
			c.add("environments")
		}
		for address, one := range seen[environments[0]] {
			if other := seen[environments[1]][address]; len(other.tags) > 0 && other.tags[stageKey] != one.tags[stageKey] {
				c.add("instances whose environments differ")
			}
		}
	})
	c.atLeast(t, 78, "keys called present", "keys present")
	c.atLeast(t, 60, "values known", "keys present")
	c.atLeast(t, 70, "keys called missing", "keys missing")
	c.atLeast(t, 100, "instances whose environments differ", "valid trees")
}

const stageKey = "Deployment"

// addEnvironments makes alternatives of the tree's two optional variable files, and adds a third that sets only what they all set.
// A resource that is created in all but that one shows which is in use.
func (tr *tree) addEnvironments() []string {
	environments := []string{"one.tfvars", "two.tfvars", "three.tfvars"}
	for _, name := range environments {
		tr.files[name] += "deployment = \"" + strings.TrimSuffix(name, ".tfvars") + "\"\n"
	}
	name := tr.newResource()
	tr.files["deployment.tf"] = `variable "deployment" {}

resource "` + resourceType + `" "` + name + `" {
  count = var.deployment == "three" ? 0 : 1
  tags  = { ` + stageKey + ` = var.deployment }
}
`
	return environments
}

// checkInventory looks for a true row for each instance, and for an instance for each row.
func (tr *tree) checkInventory(t *testing.T, environment string, rows []analyze.Row, outcomes map[string]outcome, c *tally) {
	var claims []analyze.Explanation
	for _, row := range rows {
		claims = append(claims, analyze.Explanation{Address: row.Address, File: environment, Tags: row.Tags, Open: !row.Complete})

		exists := false
		for address := range outcomes {
			exists = exists || covers(row.Address, address)
		}
		if !exists && !tr.mayExist(row.Address) {
			t.Errorf("%s: the inventory has %s, which is never created", environment, row.Address)
		}
	}
	for address, want := range outcomes {
		checkExplanations(t, address, claims, want, c)
	}
}
