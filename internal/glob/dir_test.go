package glob

import (
	"fmt"
	"testing"
)

func TestDir(t *testing.T) {
	for _, tt := range []struct{ glob, dir, want string }{
		{"teams/*", "teams/search", "[search] true"},
		{"teams/*/", "teams/search/prod", "[search] true"},
		{"teams/*", "teams", "[] false"},
		{"team", "teams", "[] false"},
		{"*/env-?", "a/env-1", "[a 1] true"},
		{"**/prod", "a/b/prod/c", "[a/b] true"},
		{"**/prod", "prod", "[] true"},
		{"a.b", "axb", "[] false"},
		{"*", ".", "[] false"},
		{".", "a", "[] true"},
	} {
		match, fits := Dir(tt.glob, tt.dir)
		if got := fmt.Sprint(match, fits); got != tt.want || (fits && len(match) != Wildcards(tt.glob)) {
			t.Errorf("%s on %s: got %s and %d wildcards, want %s", tt.glob, tt.dir, got, Wildcards(tt.glob), tt.want)
		}
	}
}
