package rules

import (
	"testing"

	"github.com/tagfix/tagfix/internal/tags/settings"
)

func TestProviderIgnore(t *testing.T) {
	prefixes := func(list string) string { return provider("ignore_tags {\nkey_prefixes = "+list+"\n}") + queue() }
	lacking := lines{`missing-ignore provider.aws: policy manages "k8s/", but ignore_tags does not say so`}
	expect(t, providerIgnore, &options{IgnoreKeys: []settings.IgnoreKey{{Key: "k8s/", Prefix: true}, {Key: "By"}}}, []example{
		{in: prefixes(`["k8s"]`)},
		{provider("") + queue(), lacking, prefixes(`["k8s/"]`)},
		{prefixes(`["a"]`), lacking, prefixes(`["a", "k8s/"]`)},
		{prefixes(`toset(["a"])`), lacking, prefixes(`compact(flatten([toset(["a"]), ["k8s/"]]))`)},
		{in: prefixes(`data.a.b.c`), want: lines{`unknown provider.aws: whether its ignore_tags covers "k8s/" cannot be known`}},
		{in: provider("") + queue(`tags = { "k8s/a" = "a" }`), want: lines{`held-back provider.aws: "k8s/" is not added to ignore_tags`}},
	})
}
