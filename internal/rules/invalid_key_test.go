package rules

import "testing"

func TestInvalidKey(t *testing.T) {
	const bucket, group = "google_storage_bucket", "azurerm_resource_group"
	expect(t, invalidKey, &options{}, []example{
		{in: queue(`tags = { App = "a", app = "A" }`)},
		{in: resource(bucket, `count = 0`, `labels = { App = "a" }`)},
		{in: resource(bucket, `labels = { App = "a" }`), want: lines{`invalid-key google_storage_bucket.a: the key "App" `}},
		{in: resource(bucket, `labels = { app = "A" }`), want: lines{`invalid-key google_storage_bucket.a: the value of "app" `}},
		{
			in:   resource(group, `tags = { A = "a", a = "a" }`),
			want: lines{`invalid-key azurerm_resource_group.a: the keys "A" and "a" differ only in case`},
		},
	})
}
