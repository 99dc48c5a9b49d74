package unknowngen

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tagfix/tagfix/tools/tofu"
)

// batchSize weighs the seconds that the provider takes to start against tofu's graph, which grows faster than its resources.
const batchSize = 1000

// A timestamp is unknown until apply, and decoding it leaves the type open too.
const setup = `locals {
  unknown = jsondecode(timestamp())
}
provider "aws" {
  region                      = %[1]q
  access_key                  = "mock"
  secret_key                  = "mock"
  http_proxy                  = %[2]q
  https_proxy                 = %[2]q
  max_retries                 = 1
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
`

// A planner puts probes to the aws provider.
type planner struct {
	dir      tofu.Dir
	setup    string
	schemas  map[string]*tfjson.Schema
	panicked map[*argument]bool // by type
}

func newPlanner(dir tofu.Dir, schemas map[string]*tfjson.Schema) (*planner, error) {
	// Some types call the API while they plan.
	endpoint, err := url.Parse(os.Getenv("AWS_ENDPOINT_URL"))
	if err != nil || endpoint.Hostname() != "127.0.0.1" {
		return nil, errors.New("set AWS_ENDPOINT_URL to a mock on 127.0.0.1, such as moto_server")
	}
	pl := &planner{dir: dir, setup: fmt.Sprintf(setup, region, endpoint), schemas: schemas, panicked: map[*argument]bool{}}
	return pl, cmp.Or(os.Setenv("TF_LOG_CORE", "error"), os.Setenv("TF_LOG_PATH", "probes.log"))
}

// ask records the answer to each probe that has one.
func (pl *planner) ask(probes []*probe) error {
	if err := os.WriteFile(pl.file("setup.tf"), []byte(pl.setup), 0o600); err != nil {
		return err
	}
	for len(probes) > 0 {
		for batch := range slices.Chunk(probes, batchSize) {
			fmt.Fprintf(os.Stderr, "planning %d of %d probes, from %s\n", len(batch), len(probes), batch[0].resource.name)
			if err := pl.settle(batch); err != nil {
				return err
			}
		}
		probes = slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool { return !p.askAgain })
		for _, p := range probes {
			p.answered, p.askAgain = false, false
		}
	}
	return os.Remove(pl.file("setup.tf"))
}

// settle plans until every probe is answered. An invalid probe stops a whole plan, and so does one that makes the provider panic.
func (pl *planner) settle(probes []*probe) error {
	err := pl.plan(probes)
	open := slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool { return p.answered })
	switch {
	case err != nil || len(open) == 0:
		return err
	case len(open) < len(probes):
		return pl.settle(open)
	case len(open) == 1:
		fmt.Fprintln(os.Stderr, "tofu plans nothing for", open[0].resource.name, open[0].subjects[0].name)
		return nil
	}

	// Nothing says which probe is at fault, so each half is tried by itself.
	return cmp.Or(pl.settle(open[:len(open)/2]), pl.settle(open[len(open)/2:]))
}

func (pl *planner) plan(probes []*probe) (err error) {
	files := map[string][]byte{"probes.tfstate": pl.state(probes), "probes.plan": nil, "probes.log": nil}
	byFile := map[string]*probe{}
	for n, p := range probes {
		name := fmt.Sprint("p", n, ".tf")
		files[name] = []byte(p.text(n))
		byFile[name] = p
	}
	for name, text := range files {
		err = cmp.Or(err, os.WriteFile(pl.file(name), text, 0o600))
	}

	messages := pl.dir.Output("plan", "-json", "-parallelism=1", "-refresh=false", "-lock=false", "-state=probes.tfstate", "-out=probes.plan")
	markRefused(messages, byFile)
	// A plan with errors is saved too, with the changes that it got to.
	if saved, _ := os.Stat(pl.file("probes.plan")); saved != nil && saved.Size() > 0 {
		err = cmp.Or(err, recordChanges(pl.dir.Output("show", "-json", "probes.plan"), byFile))
	}
	log, _ := os.ReadFile(pl.file("probes.log")) // it was written above
	pl.markPanicked(log, byFile)

	for name := range files {
		err = cmp.Or(err, os.Remove(pl.file(name)))
	}
	return err
}

func (pl *planner) file(name string) string { return filepath.Join(string(pl.dir), name) }

func (pl *planner) state(probes []*probe) []byte {
	type object = map[string]any
	var resources []object
	for n, p := range probes {
		instance := object{"schema_version": pl.schemas[p.resource.name].Version, "attributes": p.state(p.resource)}
		resources = append(resources, object{
			"mode": "managed", "type": p.resource.name, "name": fmt.Sprint("p", n),
			"provider": `provider["registry.opentofu.org/hashicorp/aws"]`, "instances": []object{instance},
		})
	}
	text, _ := json.Marshal(object{"version": 4, "serial": 1, "lineage": "probes", "resources": resources}) // plain values cannot fail
	return text
}

// markRefused counts an error about a probe as its answer, unless the error only says that the provider is gone.
func markRefused(messages []byte, byFile map[string]*probe) {
	for line := range bytes.Lines(messages) {
		var message struct{ Diagnostic tfjson.Diagnostic }
		if json.Unmarshal(line, &message) != nil || message.Diagnostic.Severity != tfjson.DiagnosticSeverityError {
			continue
		}
		d := message.Diagnostic
		isGone := strings.HasPrefix(d.Summary, "Plugin ") || d.Summary == "Request cancelled"
		if !isGone && d.Range != nil && byFile[d.Range.Filename] != nil {
			p := byFile[d.Range.Filename]
			p.answered = true
			p.askAgain = p.learnChoice(d.Detail) || p.askAgain
		}
	}
}

var providerGone = regexp.MustCompile(`vertex "\w+\.(p\d+)[^"]*" error: .*Plugin did not respond`)

// markPanicked gives up on the probe that the provider died of. With one call at a time, that is the first to find it gone.
// Each panic costs a new start, so a type's second one ends all its probes.
func (pl *planner) markPanicked(log []byte, byFile map[string]*probe) {
	match := providerGone.FindSubmatch(log)
	if match == nil {
		return
	}
	culprit := byFile[string(match[1])+".tf"]
	fmt.Fprintln(os.Stderr, "the provider panics on", culprit.resource.name, culprit.subjects[0].name)
	for _, p := range byFile {
		sameSubject := p.subjects[0] == culprit.subjects[0]
		if p.resource == culprit.resource && (sameSubject || pl.panicked[p.resource]) {
			p.answered = true
		}
	}
	pl.panicked[culprit.resource] = true
}

func recordChanges(planJSON []byte, byFile map[string]*probe) error {
	var plan struct {
		Changes []struct {
			Name   string
			Change struct {
				Actions      tfjson.Actions
				ReplacePaths [][]any `json:"replace_paths"`
			}
		} `json:"resource_changes"`
	}
	err := json.Unmarshal(planJSON, &plan)
	for _, c := range plan.Changes {
		p := byFile[c.Name+".tf"]
		p.answered = true
		p.changes = c.Change.Actions.Update() || len(c.Change.ReplacePaths) > 0
		for _, steps := range c.Change.ReplacePaths {
			p.replaced = append(p.replaced, dotted(steps))
		}
	}
	return err
}

func dotted(steps []any) string {
	var names []string
	for _, step := range steps {
		if name, isName := step.(string); isName {
			names = append(names, name)
		}
	}
	return strings.Join(names, ".")
}
