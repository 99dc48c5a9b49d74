package spell

import (
	"slices"
	"testing"
)

func TestVariants(t *testing.T) {
	texts := []string{"Role", "rule", "ROLE", "production", "Prod", "prod", "1.10", "11.0", "PDOASYS", "PPOASYS", "-", "*", "Owner", "Onwer"}
	want := []Variant{{"ROLE", "Role", true}, {"Prod", "prod", true}, {"production", "prod", false}, {"Onwer", "Owner", false}}
	if got := Variants([]string{"prod"}, texts); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
