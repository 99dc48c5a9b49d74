package catalog

import "testing"

func TestNamesTags(t *testing.T) {
	for name, want := range map[string]bool{
		"tags": true, "extraTags": true, "ec2tags": true, "tag_map": true, "volume-tag": true, "node_labels": true, "tagging": true,
		"stage_variables": false, "stages": false, "percentage": false, "outage_windows": false, "relabel_configs": false,
		"filter_tags": false, "required_labels": false, "name": false,
	} {
		if got := NamesTags(name); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
