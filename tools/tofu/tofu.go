// Package tofu lets the generators put questions to a provider through OpenTofu.
package tofu

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// Dir is a directory in which "tofu init" has been run.
type Dir string

// Output ignores the exit code, since validate fails for what it finds. Any other failure leaves no JSON.
func (d Dir) Output(args ...string) []byte {
	command := exec.Command("tofu", args...)
	command.Dir = string(d)
	command.Stderr = os.Stderr
	out, _ := command.Output()
	return out
}

// Schemas returns the resource types of one provider, and its version.
func (d Dir) Schemas(name string) (resources map[string]*tfjson.Schema, version string, err error) {
	var schemas tfjson.ProviderSchemas
	var versions tfjson.VersionOutput
	err = cmp.Or(json.Unmarshal(d.Output("providers", "schema", "-json"), &schemas), json.Unmarshal(d.Output("version", "-json"), &versions))
	for address, provider := range schemas.Schemas {
		if path.Base(address) == name {
			return provider.ResourceSchemas, versions.ProviderSelections[address], err
		}
	}
	return nil, "", cmp.Or(err, fmt.Errorf("%s has no %s provider", d, name))
}

// A Complaint is an error about one block.
type Complaint struct {
	Text string
	Line string // that it points at
}

// Validate returns the complaints about each block. Each has a file of its own, since tofu scans the whole file for every complaint.
func (d Dir) Validate(blocks []string) (complaints map[int][]Complaint, err error) {
	numbers := map[string]int{}
	for n, block := range append(slices.Clip(blocks), `variable "unknown" {}`) {
		name := fmt.Sprint("probe", n, ".tf")
		numbers[name] = n
		err = cmp.Or(err, os.WriteFile(filepath.Join(string(d), name), []byte(block), 0o600))
	}
	var result tfjson.ValidateOutput
	err = cmp.Or(err, json.Unmarshal(d.Output("validate", "-json"), &result))
	for name := range numbers {
		err = cmp.Or(err, os.Remove(filepath.Join(string(d), name)))
	}
	complaints = map[int][]Complaint{}
	for _, found := range result.Diagnostics {
		if found.Severity == tfjson.DiagnosticSeverityError && found.Range != nil {
			n := numbers[found.Range.Filename]
			line := strings.Split(blocks[n], "\n")[found.Range.Start.Line-1]
			complaints[n] = append(complaints[n], Complaint{found.Summary + ": " + found.Detail, line})
		}
	}
	return complaints, err
}
