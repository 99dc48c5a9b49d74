package catalog

import (
	"strings"
	"testing"
)

func TestNewest(t *testing.T) {
	// Each "|" starts another module's constraint.
	for _, test := range []struct{ provider, constraints, want string }{
		{"aws", "", "newest"},
		{"aws", ">= 3, != 5.1", "newest"},
		{"aws", "> 99", "newest"},
		{"aws", "~> 4.0", "4.67.0"},
		{"aws", "~> 4", "4.67.0"},
		{"aws", "~>3.0", "3.76.1"},
		{"aws", "~> 6.0", "6.x"},
		{"aws", "~> 5.30.0", "5.30.x"},
		{"aws", "~> 4.67.0", "4.67.0"},
		{"aws", "< 5", "4.67.0"},
		{"aws", "<= 4.99", "4.67.0"},
		{"aws", "<= 5", "5.0.0"},
		{"aws", "< 5.31", "5.30.x"},
		{"aws", "< 5.31.2", "5.31.1"},
		{"aws", "= 4.12.1", "4.12.1"},
		{"aws", " 4.12.1 ", "4.12.1"},
		{"aws", "4.67.1", "4.67.1"},
		{"aws", "6.0.0-beta1|>= 5.0", "6.0.0"},
		{"aws", "~> 4.0, != 4.67.0", "4.66.x"},
		{"aws", ">= 4.0|~> 5.0||< 5.50", "5.49.x"},
		{"azurerm", "~> 3.0", "3.117.1"},
		{"azurerm", "~> 4.0", "4.81.0"},
		{"google-beta", ">= 4, < 6", "5.45.2"},
		{"oci", "~> 5.0", "5.x"},
		{"oci", "< 1", "0.x"},
	} {
		got, err := Newest(test.provider, strings.Split(test.constraints, "|"))
		if err != nil || got.String() != test.want {
			t.Errorf("%s %q: got %v, %v, want %s", test.provider, test.constraints, got, err, test.want)
		}
	}
}

func TestNewestErrors(t *testing.T) {
	for constraints, want := range map[string]string{
		"~> 4.0|>= 5":          `no version of aws meets "~> 4.0, >= 5"`,
		"4.1.0|4.2.0":          "no version of aws meets",
		"< 0":                  "no version of aws meets",
		"latest":               `"latest" is not a version constraint`,
		">= 4,":                "is not a version constraint",
		"^4.0":                 "is not a version constraint",
		"99999999999999999999": "is not a version constraint",
	} {
		if got, err := Newest("aws", strings.Split(constraints, "|")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v, want %q", constraints, got, err, want)
		}
	}
}

func TestPinned(t *testing.T) {
	v, err := Pinned("5.31.2")
	if err != nil || v.String() != "5.31.2" || v.Below(5) || !v.Below(6) {
		t.Errorf("got %v, %v", v, err)
	}
	if zero, err := Pinned("0.0.0"); err != nil || zero == (Version{}) {
		t.Errorf("0.0.0: got %v, %v", zero, err)
	}
	if _, err := Pinned("~> 5"); err == nil {
		t.Error("a constraint passed for a version")
	}
	if newest := (Version{}); newest.Below(999) {
		t.Error("the zero version is not the newest")
	}
}
