package catalog

import "testing"

func TestProviders(t *testing.T) {
	for _, tt := range []struct {
		provider, main string
		family         Family
		reserves       bool
	}{
		{"aws", "aws", Tags, true},
		{"awscc", "aws", Tags, true},
		{"azapi", "azurerm", Tags, false},
		{"google-beta", "google", Labels, false},
		{"oci", "oci", Tags, false},
		{"alicloud", "alicloud", Tags, false},
		{"random", "", Tags, false},
	} {
		p := CloudOf(tt.provider).Provider()
		if reserves := p.Reserves("AWS:x"); p.Type != tt.main || p.Family != tt.family || reserves != tt.reserves {
			t.Errorf("%+v: got %q, %s, %t", tt, p.Type, p.Family, reserves)
		}
	}
}

func TestNamesThatACloudClaims(t *testing.T) {
	for name, want := range map[string][2]bool{
		"aws:": {true, false}, "Aws:x": {true, false}, "aws": {}, "arn:aws:x": {}, "aws_default_tags": {false, true}, "aws_vpc": {},
	} {
		if got := [2]bool{Reserved(name), ReadsDefaults(name)}; got != want {
			t.Errorf("%s: reserved and reads defaults: got %v, want %v", name, got, want)
		}
	}
}
