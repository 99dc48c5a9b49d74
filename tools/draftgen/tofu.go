package draftgen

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

type tofu struct{ dir string }

// output ignores the exit code, since validate fails for what it finds. Any other failure leaves no JSON.
func (t tofu) output(args ...string) []byte {
	command := exec.Command("tofu", args...)
	command.Dir = t.dir
	command.Stderr = os.Stderr
	out, _ := command.Output()
	return out
}

func (t tofu) schemas() (resources map[string]*tfjson.Schema, version string, err error) {
	var schemas tfjson.ProviderSchemas
	var versions tfjson.VersionOutput
	err = cmp.Or(json.Unmarshal(t.output("providers", "schema", "-json"), &schemas), json.Unmarshal(t.output("version", "-json"), &versions))
	for address, provider := range schemas.Schemas {
		if path.Base(address) == "aws" {
			return provider.ResourceSchemas, versions.ProviderSelections[address], err
		}
	}
	return nil, "", cmp.Or(err, fmt.Errorf("%s has no aws provider", t.dir))
}

// A complaint is an error about one block.
type complaint struct {
	text string
	line string // that it points at
}

// validate returns the complaints about each block. Each has a file of its own, since tofu scans the whole file for every complaint.
func (t tofu) validate(blocks []string) (complaints map[int][]complaint, err error) {
	numbers := map[string]int{}
	for n, block := range append(slices.Clip(blocks), `variable "unknown" {}`) {
		name := fmt.Sprint("probe", n, ".tf")
		numbers[name] = n
		err = cmp.Or(err, os.WriteFile(filepath.Join(t.dir, name), []byte(block), 0o600))
	}
	var result tfjson.ValidateOutput
	err = cmp.Or(err, json.Unmarshal(t.output("validate", "-json"), &result))
	for name := range numbers {
		err = cmp.Or(err, os.Remove(filepath.Join(t.dir, name)))
	}
	complaints = map[int][]complaint{}
	for _, d := range result.Diagnostics {
		if d.Severity == tfjson.DiagnosticSeverityError && d.Range != nil {
			n := numbers[d.Range.Filename]
			line := strings.Split(blocks[n], "\n")[d.Range.Start.Line-1]
			complaints[n] = append(complaints[n], complaint{d.Summary + ": " + d.Detail, line})
		}
	}
	return complaints, err
}
