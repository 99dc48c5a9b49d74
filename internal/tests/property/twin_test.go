//go:build acceptance

package property

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// An outcome is what OpenTofu makes of one resource instance.
type outcome struct {
	tags  map[string]string // with the provider's defaults
	nulls map[string]bool   // keys whose value is null, so that they set no tag
	name  string            // as JSON; the one argument that is not tags
}

var (
	indexes     = regexp.MustCompile(`\[[^\]]*\]`)
	names       = regexp.MustCompile(`\b[cr]\d+\b`)
	tagsOfOther = regexp.MustCompile(resourceType + `\.(r\d+)\.tags`)
)

func withoutIndexes(address string) string { return indexes.ReplaceAllString(address, "") }

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
}

// twin returns a file that needs no provider: each resource becomes a
// terraform_data that holds its tags and name, and each default_tags an output.
func twin(t *testing.T, name, content string) string {
	const asStored = "{ for k, v in merge({}, %s.input) : k => tostring(v) if v != null }"
	content = tagsOfOther.ReplaceAllString(content, fmt.Sprintf(asStored, "terraform_data.$1"))
	content = strings.ReplaceAll(content, "self.tags", fmt.Sprintf(asStored, "self"))
	content = strings.NewReplacer("data.aws_default_tags.current.tags", "local.west_false", "data.aws_default_tags.west.tags", "local.west_true").
		Replace(content)
	file, diags := hclwrite.ParseConfig([]byte(content), name, hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%v\n%s", diags, content)
	}
	for _, block := range file.Body().Blocks() {
		body := block.Body()
		switch block.Type() {
		case "resource":
			block.SetLabels([]string{"terraform_data", block.Labels()[1]})
			body.RemoveAttribute("provider")
			body.RenameAttribute("tags", "input")
			body.RenameAttribute("name", "triggers_replace")
		case "data":
			file.Body().RemoveBlock(block)
		case "module":
			body.RemoveAttribute("providers")
		case "provider":
			file.Body().RemoveBlock(block)
			if defaults := body.FirstMatchingBlock("default_tags", nil); defaults != nil {
				name := fmt.Sprint("west_", body.GetAttribute("alias") != nil)
				tags := defaults.Body().GetAttribute("tags").Expr()
				file.Body().AppendNewBlock("locals", nil).Body().SetAttributeRaw(name, tags.BuildTokens(nil))
				output := file.Body().AppendNewBlock("output", []string{name}).Body()
				output.SetAttributeTraversal("value", hcl.Traversal{hcl.TraverseRoot{Name: "local"}, hcl.TraverseAttr{Name: name}})
				output.SetAttributeValue("sensitive", cty.True)
			}
		}
	}
	return string(file.Bytes())
}

// evaluate applies the twin of the files in dir, and returns each resource instance by its address.
// The error is OpenTofu's refusal of the code.
func (tr *tree) evaluate(t *testing.T, dir string, files map[string]string) (map[string]outcome, error) {
	files = maps.Clone(files)
	for name, content := range files {
		if strings.HasSuffix(name, ".tf") {
			files[name] = twin(t, name, content)
		}
	}
	write(t, dir, files)
	apply := []string{"apply", "-auto-approve", "-input=false", "-lock=false"}
	for _, file := range tr.varFiles {
		apply = append(apply, "-var-file="+file)
	}
	commands := [][]string{{"get"}, apply}
	if tr.calls == 0 {
		commands = commands[1:]
	}
	if _, err := tofu(t, dir, tr.environ, commands...); err != nil {
		return nil, err
	}
	return tr.outcomes(t, readState(t, dir)), nil
}

// tofu runs some commands, and returns what the last one prints.
func tofu(t *testing.T, dir string, environ []string, commands ...[]string) (output []byte, err error) {
	write(t, dir, map[string]string{"empty.tfrc": ""})
	for _, args := range commands {
		command := exec.CommandContext(t.Context(), "tofu", args...)
		command.Dir = dir
		command.Env = append([]string{"HOME=" + dir, "TF_CLI_CONFIG_FILE=empty.tfrc", "TF_CLI_ARGS=-no-color", "GOGC=400"}, environ...)
		var problems strings.Builder
		command.Stderr = &problems
		output, err = command.Output()
		if err != nil {
			return nil, fmt.Errorf("tofu %s: %w\n%s", args[0], err, problems.String())
		}
	}
	return output, nil
}

type stateValue struct{ Value map[string]json.RawMessage }

type state struct {
	Outputs   map[string]stateValue
	Resources []struct {
		Module, Name string
		Instances    []struct {
			Key        json.RawMessage `json:"index_key"`
			Attributes struct {
				Input stateValue
				Name  struct{ Value json.RawMessage } `json:"triggers_replace"`
			}
		}
	}
}

func readState(t *testing.T, dir string) (s state) {
	content, err := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
	must(t, err)
	must(t, json.Unmarshal(content, &s))
	return s
}

func (tr *tree) outcomes(t *testing.T, state state) map[string]outcome {
	outcomes := map[string]outcome{}
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			address := strings.TrimPrefix(r.Module+"."+resourceType+"."+r.Name, ".")
			if instance.Key != nil {
				address += "[" + string(instance.Key) + "]"
			}
			o := outcome{map[string]string{}, map[string]bool{}, string(instance.Attributes.Name.Value)}
			defaults := state.Outputs[fmt.Sprint("west_", tr.west[names.FindString(address)])]
			for _, tags := range []stateValue{defaults, instance.Attributes.Input} {
				for key, raw := range tags.Value {
					text := string(raw)
					if text == "null" {
						o.nulls[key] = true
						continue
					} else if text[0] == '"' {
						must(t, json.Unmarshal(raw, &text))
					}
					o.tags[key] = text
				}
			}
			outcomes[address] = o
		}
	}
	return outcomes
}
