//go:build acceptance

package property

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"
)

// A plan is what OpenTofu would make of one estate.
type plan struct {
	rows map[rowID]row
	// names has each resource instance that is more than a tag, with its arguments that are not tags.
	names map[rowID]string
	// unseen has the text of all that a root module is given from beyond its code.
	unseen map[string]string
}

// A rowID names one place for tags in one resource instance.
type rowID struct {
	root, resource string
	place          string // as the impact has it after the resource's address; empty for its own tags
	part           string // which of several such places it is
}

func (id rowID) String() string { return id.root + ": " + id.resource + id.place + " " + id.part }

// isFar reports whether its tags come from beyond its root module's code.
func (id rowID) isFar() bool { return strings.Contains(id.resource, far) }

// A row is the tags in one place.
type row struct {
	tags     map[string]string
	beside   map[string]string // by key: what else the block of that tag says
	defaults map[string]string // of a volume: those of the provider, which are not among its tags here
}

// planned is a resource as its twin holds it.
type planned struct {
	Type       string
	Name       json.RawMessage
	Defaults   map[string]string
	TagsAll    map[string]string `json:"tags_all"`
	VolumeTags map[string]string `json:"volume_tags"`
	Devices    []struct {
		Size int `json:"volume_size"`
		Tags map[string]string
	} `json:"root_block_device"`
	Specifications []struct {
		Kind string `json:"resource_type"`
		Tags map[string]string
	} `json:"tag_specifications"`
	Tag []struct {
		Key, Value string
		Propagates bool `json:"propagate_at_launch"`
	}
	Key, Value string
	ResourceID string `json:"resource_id"`
}

var twinAddress = regexp.MustCompile(`^module\.(v\d+)_(\w+)\.(.*)terraform_data(.*)$`)

// planAll has one run of OpenTofu plan several versions of an estate's files. The error is its refusal of one of them.
func (e *estate) planAll(t *testing.T, dir string, versions ...map[string]string) ([]plan, error) {
	files := map[string]string{}
	plans := map[string]plan{}
	var inOrder []plan
	for n, version := range versions {
		twins, calls := e.twins(t, fmt.Sprint("v", n), version)
		maps.Copy(files, twins)
		files["main.tf"] += calls
		inOrder = append(inOrder, plan{map[rowID]row{}, map[rowID]string{}, maps.Clone(e.outside)})
		plans[fmt.Sprint("v", n)] = inOrder[n]
	}
	write(t, dir, files)
	shown, err := tofu(t, dir, nil, []string{"get"}, []string{"plan", "-input=false", "-lock=false", "-out=plan"}, []string{"show", "-json", "plan"})
	if err != nil {
		return nil, err
	}

	var document struct {
		Changes []struct {
			Address string
			Change  struct{ After struct{ Input planned } }
		} `json:"resource_changes"`
		States map[string]struct{ After json.RawMessage } `json:"output_changes"`
	}
	must(t, json.Unmarshal(shown, &document))
	for version, state := range document.States {
		plans[version].unseen[appRoot] += string(state.After)
	}
	for _, change := range document.Changes {
		r := change.Change.After.Input
		parts := twinAddress.FindStringSubmatch(change.Address)
		plans[parts[1]].add(rowID{root: parts[2], resource: parts[3] + r.Type + parts[4]}, r)
	}
	return inOrder, nil
}

func (p plan) add(id rowID, r planned) {
	// The instances of such a resource are the tags of one place.
	if r.Type == "aws_ec2_tag" {
		id.resource = withoutIndexes(id.resource)
		p.addTag(id, r.Key, r.Value, r.ResourceID)
		return
	}
	within := func(place, part string) rowID { return rowID{id.root, id.resource, place, part} }
	p.names[id] = string(r.Name)
	p.rows[id] = row{tags: r.TagsAll}
	if r.VolumeTags != nil {
		p.rows[within(":volume_tags", "")] = row{tags: r.VolumeTags, defaults: r.Defaults}
	}
	for _, device := range r.Devices {
		p.names[id] += fmt.Sprint(" with a volume of ", device.Size)
		p.rows[within(":root_block_device.tags", "")] = row{tags: device.Tags, defaults: r.Defaults}
	}
	for _, specification := range r.Specifications {
		p.rows[within(":tag_specifications.tags", specification.Kind)] = row{tags: specification.Tags}
	}
	for _, tag := range r.Tag {
		p.addTag(id, tag.Key, tag.Value, fmt.Sprint("propagate_at_launch = ", tag.Propagates))
	}
}

func (p plan) addTag(id rowID, key, value, beside string) {
	if p.rows[id].beside == nil {
		p.rows[id] = row{tags: map[string]string{}, beside: map[string]string{}}
	}
	p.rows[id].tags[key] = value
	p.rows[id].beside[key] = beside
}
