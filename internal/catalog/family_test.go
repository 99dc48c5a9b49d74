package catalog

import "testing"

func TestFamilySpelling(t *testing.T) {
	for _, tt := range []struct {
		family           Family
		text, key, value string
	}{
		{Tags, "Cost Centre", "Cost Centre", "Cost Centre"},
		{Labels, "Owner", "owner", "owner"},
		{Labels, "2nd", "", "2nd"},
	} {
		if key, value := tt.family.Key(tt.text), tt.family.Value(tt.text); key != tt.key || value != tt.value {
			t.Errorf("%+v: got %q and %q", tt, key, value)
		}
	}
	if tags, labels := Tags.Provider().Cloud, Labels.Provider().Cloud; tags != "" || labels != Google {
		t.Errorf("tags belong to %q and labels to %q, want none and google", tags, labels)
	}
}
