package eval

import (
	"strings"

	"github.com/tagfix/tagfix/internal/terraform/module"
)

// remoteOutputs returns what is known of the outputs of a module that is not at hand.
// That is nothing, but for Cloud Posse's label, which many projects take all their tags from.
func (f *frame) remoteOutputs(c *module.Call) *Value {
	isLabel := strings.Contains(c.Source, "cloudposse/label/null") || strings.Contains(c.Source, "cloudposse/terraform-null-label")
	if !isLabel || c.Repeated() || c.Attr("label_key_case") != nil {
		return f.doubt()
	}

	// It makes a tag of each part of the name, with a capital letter. Other inputs may turn those off.
	mayBeOff := c.Attr("labels_as_tags") != nil || c.Attr("enabled") != nil || c.Attr("context") != nil
	var generated []Entry
	for _, key := range []string{"Namespace", "Tenant", "Environment", "Stage", "Name", "Attributes"} {
		a := c.Attr(strings.ToLower(key))
		if a != nil {
			isSet := f.shared(a).Text() != ""
			generated = append(generated, Entry{Key: key, Value: unknown(), At: Place{f.Module, a, a.Start}, Maybe: mayBeOff || !isSet})
		}
	}

	tags := Merge(unknown(), MapOf(generated), f.Instance.Scope().Once(c.Attr("tags")))
	outputs := MapOf([]Entry{{Key: "tags", Value: tags}})
	outputs.Open = true
	return outputs
}
