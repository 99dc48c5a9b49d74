package plancheck

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tagfix/tagfix/internal/textfile"
)

const howToSave = "run `terraform plan -out=tfplan` and `terraform show -json tfplan > plan.json` (or the same with tofu)"

// plan is the part of tfjson.Plan that is needed, which leaves most of a large
// file undecoded, plus the fields by which other files are recognised.
type plan struct {
	FormatVersion     string                          `json:"format_version"`
	ResourceChanges   []*tfjson.ResourceChange        `json:"resource_changes"`
	DeferredChanges   []tfjson.DeferredResourceChange `json:"deferred_changes"`
	ActionInvocations []tfjson.ActionInvocation       `json:"action_invocations"`
	Configuration     configSection                   `json:"configuration"`
	PriorState        json.RawMessage                 `json:"prior_state"`
	PlannedValues     *struct{}                       `json:"planned_values"`
	Errored           bool                            `json:"errored"`
	Complete          *bool                           `json:"complete"` // absent before Terraform 1.8, and in OpenTofu

	LogLevel        string    `json:"@level"`
	StateValues     *struct{} `json:"values"`
	StateLineage    string    `json:"lineage"`
	ProviderSchemas *struct{} `json:"provider_schemas"`
	Encryption      string    `json:"encryption_version"`
}

// configSection drops the offsets from tfjson's errors, since they count from the
// start of the configuration and not of the file.
type configSection struct{ tfjson.Config }

func (c *configSection) UnmarshalJSON(data []byte) error {
	if err := c.Config.UnmarshalJSON(data); err != nil {
		return errors.New("its configuration section is damaged: " + err.Error())
	}
	return nil
}

func decode(name string, data []byte) (*plan, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, fmt.Errorf("%s: is a binary plan; %s", name, howToSave)
	}
	var p plan
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // As floats, two large IDs could compare equal.
	err := decoder.Decode(&p)
	if err == nil && p.LogLevel == "" && len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		err = json.Unmarshal(data, new(struct{})) // For the position of what follows.
	}
	if err != nil {
		return nil, fmt.Errorf("%w; to get a plan as JSON, %s", textfile.ExplainJSON(name, data, err), howToSave)
	}
	if err := p.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w; %s", name, err, howToSave)
	}
	return &p, nil
}

func (p *plan) validate() error {
	switch {
	case p.LogLevel != "":
		return errors.New("is the log that `plan -json` prints, not the plan")
	case p.StateValues != nil, p.StateLineage != "":
		return errors.New("is a state, not a plan")
	case p.ProviderSchemas != nil:
		return errors.New("is a provider schema, not a plan")
	case p.Encryption != "":
		return errors.New("is an encrypted plan or state")
	case p.Errored:
		return errors.New("is a plan that failed, so it is incomplete; fix its errors first")
	case p.FormatVersion == "", p.PlannedValues == nil && p.ResourceChanges == nil:
		return errors.New("is not a plan")
	case p.Complete != nil && !*p.Complete && len(p.DeferredChanges) == 0: // deferred changes are reported one by one
		return errors.New("is an incomplete plan, such as -target makes, so it proves nothing about what it leaves out; " +
			"plan the whole configuration, without -target or -exclude")
	}
	if err := (&tfjson.Plan{FormatVersion: p.FormatVersion}).Validate(); err != nil {
		return err
	}
	for i, change := range p.ResourceChanges {
		if change == nil || change.Address == "" || change.Change == nil || len(change.Change.Actions) == 0 {
			return fmt.Errorf("resource change %d lacks its address or its actions", i+1)
		}
	}
	if p.isRefreshOnly() {
		return errors.New("plans none of its resources, as a -refresh-only plan does, so it proves nothing; plan without that flag")
	}
	return nil
}

var managedInState = regexp.MustCompile(`"mode":\s*"managed"`)

// isRefreshOnly reports whether a plan lists no resource though it has some. Any other lists even those that do not change.
func (p *plan) isRefreshOnly() bool {
	isManaged := func(change *tfjson.ResourceChange) bool { return change.Mode != tfjson.DataResourceMode }
	if slices.ContainsFunc(p.ResourceChanges, isManaged) || len(p.DeferredChanges) > 0 {
		return false
	}
	return managedInState.Match(p.PriorState) || alwaysCreates(p.Configuration.RootModule)
}

// alwaysCreates reports whether a module has a resource that no count or for_each can leave out.
func alwaysCreates(m *tfjson.ConfigModule) bool {
	if m == nil {
		return false
	}
	for _, call := range m.ModuleCalls {
		if call != nil && call.CountExpression == nil && call.ForEachExpression == nil && alwaysCreates(call.Module) {
			return true
		}
	}
	return slices.ContainsFunc(m.Resources, func(r *tfjson.ConfigResource) bool {
		return r != nil && r.Mode == tfjson.ManagedResourceMode && r.CountExpression == nil && r.ForEachExpression == nil
	})
}
