package spell

import "testing"

func TestNearest(t *testing.T) {
	choices := []string{"json", "junit", "ignore_keys", "missing-tags", "missing-key", "tags"}
	for word, want := range map[string]string{
		"jsno":         "json",
		"JSON":         "json",
		"tag":          "tags",
		"missing_tags": "missing-tags",
		"missing-keys": "missing-key",
		"ignore":       "ignore_keys",
		"xml":          "",
		"":             "",
	} {
		if got := Nearest(word, choices); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
