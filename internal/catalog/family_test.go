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
		key := tt.family.Key(tt.text)
		value := tt.family.Value(tt.text)
		if key != tt.key || value != tt.value {
			t.Errorf("%+v: got %q and %q", tt, key, value)
		}
	}
	tags := Tags.Provider().Cloud
	labels := Labels.Provider().Cloud
	if tags != "" || labels != Google {
		t.Errorf("tags belong to %q and labels to %q, want none and google", tags, labels)
	}
}
