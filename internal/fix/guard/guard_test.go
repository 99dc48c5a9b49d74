package guard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
)

// keysOf reads words such as +Added=v, ~Altered=v and -Removed.
func keysOf(words string) (keys Keys) {
	var added []eval.Entry
	for word := range strings.FieldsSeq(words) {
		key, value, _ := strings.Cut(word[1:], "=")
		e := (eval.Entry{Key: key, Value: eval.Text(value)})
		switch word[0] {
		case '+':
			added = append(added, e)
		case '~':
			keys.Altered = append(keys.Altered, e)
		case '-':
			keys.Removed = append(keys.Removed, key)
		}
	}
	keys.Added = eval.MapOf(added)
	return keys
}

func TestCheck(t *testing.T) {
	const (
		vpc      = `resource "aws_vpc" "a" { tags = local.m }`
		azure    = `resource "azurerm_resource_group" "a" { tags = local.m }`
		google   = `resource "google_storage_bucket" "a" { labels = local.m }`
		full     = `resource "aws_s3_object" "a" { tags = merge(local.m, { for i in [1, 2, 3, 4, 5, 6, 7, 8, 9] : "K${i}" => "v" }) }`
		read     = `resource "aws_sqs_queue" "a" { name = local.m["app"] }`
		fallback = `resource "aws_sqs_queue" "a" { name = lookup(local.m, "env", "dev") }`
		replaced = `resource "aws_ssm_activation" "a" { tags = local.m }`
		defaults = "provider \"aws\" {\n default_tags { tags = %s }\n}\n"
	)
	for _, tt := range []struct{ user, change, want string }{
		{vpc, "+env=a ~app=b", ""},
		{vpc, "-app", ""},
		{vpc, "+aws:a=a", `that would reach aws_vpc.a, and the shared tags hold "aws:a", a key that AWS reserves`},
		{google, "+Env=a", `the shared key "Env"`},
		{google, "+env=A", `the shared value of "env"`},
		{google, "~app=A", `the shared value of "app"`},
		{google, "~app=b", ""},
		{azure, "+App=a", `the keys "app" and "App" would differ only in case`},
		{azure, "+App=a -app", ""},
		{full, "+env=a", "it would have 11 tags, and the limit is 10"},
		{full, "+env=a -app", ""},
		{full, "~app=b", ""},
		{read, "+env=a", ""},
		{read, "~app=b", `"app" is read in name of aws_sqs_queue.a (main.tf:2)`},
		{read, "-app", `"app" is read in name`},
		{read, "-other ~another=a", ""},
		{fallback, "+env=a", "the same map is also used in name"},
		{fallback, "+other=a", ""},
		{replaced, "+env=a", "forces-replacement: that would reach aws_ssm_activation.a"},
		{replaced, "~app=b", "forces-replacement"},
		{replaced, "-app", "forces-replacement"},
		{`resource "null_resource" "a" { triggers = local.m }`, "-app", "forces-replacement: a change to the tags is seen in triggers"},
		{`data "aws_vpc" "a" { tags = local.m }`, "~app=b", "the same map is also used in tags of data.aws_vpc.a"},
		{`resource "aws_vpc" "a" { tags = merge(local.m, { env = "own" }) }`, "+env=a", ""},
		{`resource "aws_vpc" "a" { tags = merge({ env = "own" }, local.m) }`, "+env=own", ""},
		{`resource "aws_vpc" "a" { tags = merge({ env = "own" }, local.m) }`, "+env=a", `the shared value of "env" would replace its own`},
		{`resource "aws_vpc" "a" { tags = length(local.m) > 1 ? {} : { a = "a" } }`, "+env=a", "the map is tested or taken apart"},
		{fmt.Sprintf(defaults, `{ env = "b" }`) + vpc, "+env=a", "would replace the one in the provider's defaults"},
		{fmt.Sprintf(defaults, "local.m") + `resource "aws_vpc" "a" {}`, "+env=a", ""},
		{fmt.Sprintf(defaults, "local.m") + `resource "aws_vpc" "a" {}`, "~app=" + strings.Repeat("a", 257), `the shared value of "app"`},
	} {
		tab := table.Load(&settings.Settings{}, loadtest.Group(t, "locals { m = { app = \"shop\" } }\n"+tt.user+"\n"))
		change := Change{Site: flow.LocalSite(tab.Modules[0], "m"), Family: catalog.Tags, In: func(in *eval.Instance) Keys {
			keys := keysOf(tt.change)
			keys.Now = in.Lookup("local.m")
			return keys
		}}
		got := ""
		if b := New(edit.NewPlan(reach.New(tab), nil)).Check(change); b != nil {
			got = b.Rule.Name + ": " + b.Reason
		}
		if !strings.Contains(got, tt.want) || (tt.want == "" && got != "") {
			t.Errorf("%s on %s\ngot  %q\nwant %q", tt.change, tt.user, got, tt.want)
		}
	}
}
