package catalog

import (
	"strings"
	"testing"
)

const badLabel = `has characters other than lowercase letters, digits, "_" and "-"`

func TestCheckKey(t *testing.T) {
	for _, test := range []struct {
		cloud     Cloud
		key, want string
	}{
		{"", "", ""},
		{"", strings.Repeat("/", 999), ""},
		{AWS, "aws:cloudformation:stack-id", ""},
		{AWS, "kubernetes.io/role/elb", ""},
		{AWS, "", "is empty"},
		{AWS, strings.Repeat("é", 128), ""},
		{AWS, strings.Repeat("k", 129), "is longer than 128 characters"},
		{Azure, "a/b", `contains '/', and none of <>%&\?/ is allowed`},
		{Azure, "hidden-link:/subscriptions/1", ""},
		{Azure, strings.Repeat("k", 513), "is longer than 512 characters"},
		{Google, "cost-center_2", ""},
		{Google, "環境", ""},
		{Google, "CostCenter", badLabel},
		{Google, "a.b", badLabel},
		{Google, "1st", "does not start with a lowercase letter"},
		{Google, strings.Repeat("k", 64), "is longer than 63 characters"},
	} {
		if got := test.cloud.Provider().Limits.CheckKey(test.key); got != test.want {
			t.Errorf("%s %q: got %q, want %q", test.cloud, test.key, got, test.want)
		}
	}
}

func TestCheckValue(t *testing.T) {
	for _, test := range []struct {
		cloud       Cloud
		value, want string
	}{
		{AWS, "", ""},
		{AWS, strings.Repeat("v", 256), ""},
		{AWS, strings.Repeat("v", 257), "is longer than 256 characters"},
		{Azure, "a/b?", ""},
		{Google, "", ""},
		{Google, "1-2", ""},
		{Google, "Prod", badLabel},
	} {
		if got := test.cloud.Provider().Limits.CheckValue(test.value); got != test.want {
			t.Errorf("%s %q: got %q, want %q", test.cloud, test.value, got, test.want)
		}
	}
}

func TestLimitsOfTypes(t *testing.T) {
	for _, test := range []struct {
		name             string
		count, keyLength int
		foldCase         bool
	}{
		{"aws_vpc", 50, 128, false},
		{"aws_s3_object", 10, 128, false},
		{"aws_iam_role", 50, 128, true},
		{"azurerm_dns_zone", 15, 512, true},
		{"azurerm_storage_account", 50, 128, true},
		{"google_project", 64, 63, false},
	} {
		got := lookup(t, New(), test.name, "").Limits
		if got.Count != test.count || got.KeyLength != test.keyLength || got.FoldCase != test.foldCase {
			t.Errorf("got %+v, want %+v", got, test)
		}
	}
}

func TestLegalLabels(t *testing.T) {
	for _, test := range []struct{ text, key, value string }{
		{"CostCenter", "costcenter", "costcenter"},
		{"Cost Center", "cost_center", "cost_center"},
		{"ops@example.com", "ops_example_com", "ops_example_com"},
		{"Équipe-1", "équipe-1", "équipe-1"},
		{"1.2", "", "1_2"},
		{"", "", ""},
		{strings.Repeat("É", 70), strings.Repeat("é", 63), strings.Repeat("é", 63)},
	} {
		key := LegalLabelKey(test.text)
		value := LegalLabelValue(test.text)
		if key != test.key || value != test.value {
			t.Errorf("%q: got %q and %q, want %q and %q", test.text, key, value, test.key, test.value)
		}
	}
}

func FuzzLegalLabelsPassTheChecks(f *testing.F) {
	for _, seed := range []string{"CostCenter", "İ", "ǅ", "ℂ", "Ⅷ", "\xff", "_a"} {
		f.Add(seed)
	}
	limits := Google.Provider().Limits
	f.Fuzz(func(t *testing.T, text string) {
		if key := LegalLabelKey(text); key != "" && limits.CheckKey(key) != "" {
			t.Errorf("key %q %s", key, limits.CheckKey(key))
		}
		if value := LegalLabelValue(text); limits.CheckValue(value) != "" || LegalLabelValue(value) != value {
			t.Errorf("value %q is not legal, or not stable", value)
		}
	})
}
