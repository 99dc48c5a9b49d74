package rules

import (
	"testing"

	"github.com/tagfix/tagfix/internal/tags/settings"
)

func TestMissingIgnore(t *testing.T) {
	undone := lines{`missing-ignore aws_sqs_queue.a: plans undo what policy does to "By", for lack of an ignore_changes entry`}
	expect(t, missingIgnore, &options{IgnoreKeys: []settings.IgnoreKey{{Key: "By"}}}, []example{
		{in: queue(ignoring(`[tags["By"]]`))},
		{in: queue(ignoring(`all`))},
		{in: provider(`ignore_tags { keys = ["By"] }`) + queue()},
		{queue(), undone, queue(ignoring(`[tags["By"]]`))},
		{queue(ignoring(`[name]`)), undone, queue(ignoring(`[name, tags["By"]]`))},
		{queue(ignoring(`[tags.By]`)), undone, queue(ignoring(`[tags["By"]]`))},
		{
			queue(ignoring(`[tags["aws:a"], tags["By"]]`)),
			lines{"reserved-key aws_sqs_queue.a: it ignores changes to aws: keys"},
			queue(ignoring(`[tags["By"]]`)),
		},
		{in: resource("aws_autoscaling_group"), want: lines{`not-rewritten aws_autoscaling_group.a: ignore_changes cannot cover "By" here`}},
	})
	expect(t, missingIgnore, &options{IgnoreAllTags: true}, []example{
		{
			queue(ignoring(`[tags["By"]]`)),
			lines{"missing-ignore aws_sqs_queue.a: changes to its tags are not ignored"},
			queue(ignoring(`[tags]`)),
		},
	})
}

func TestAKeyThatPolicyOnlyFillsIn(t *testing.T) {
	account := func(body ...string) string { return resource("azurerm_storage_account", body...) }
	found := lines{"missing-ignore azurerm_storage_account.a"}
	ignored := ignoring(`[tags["By"]]`)
	key := settings.IgnoreKey{Key: "By", UnlessSet: true, Except: lines{"azurerm_resource_group"}}
	expect(t, missingIgnore, &options{IgnoreKeys: []settings.IgnoreKey{key}}, []example{
		{in: account(`tags = { by = data.a.b.id }`)},
		{in: resource("azurerm_resource_group")},
		{account(), found, account(ignored)},
		{account(`tags = { By = "" }`), found, account(`tags = { By = "" }`, ignored)},
		{account(`tags = data.a.b.tags`), found, account(`tags = data.a.b.tags`, ignored)},
	})
}

func TestNamespacedKeysAreIgnoredWhereTheyLive(t *testing.T) {
	vcn := func(list string) string { return resource("oci_core_vcn", ignoring(list)) }
	found := lines{"missing-ignore oci_core_vcn.a"}
	keys := []settings.IgnoreKey{{Key: "Ops.By"}, {Key: "Own"}}
	expect(t, missingIgnore, &options{IgnoreKeys: keys}, []example{
		{in: vcn(`all`)},
		{in: vcn(`[defined_tags, freeform_tags["Own"]]`)},
		{in: vcn(`[defined_tags["Ops.By"], freeform_tags]`)},
		{in: `provider "oci" { ignore_defined_tags = ["ops.by"] }` + "\n" + vcn(`[freeform_tags]`)},
		{resource("oci_core_vcn"), found, vcn(`[defined_tags["Ops.By"], freeform_tags["Own"]]`)},
		{vcn(`[freeform_tags]`), found, vcn(`[freeform_tags, defined_tags["Ops.By"]]`)},
		{vcn(`[defined_tags]`), found, vcn(`[defined_tags, freeform_tags["Own"]]`)},
	})
	expect(t, missingIgnore, &options{IgnoreAllTags: true}, []example{
		{in: vcn(`[defined_tags, freeform_tags]`)},
		{vcn(`[freeform_tags, defined_tags["Ops.By"]]`), found, vcn(`[freeform_tags, defined_tags]`)},
	})
	expect(t, missingIgnore, &options{IgnoreKeys: keys[:1], Narrow: true}, []example{
		{vcn(`[defined_tags]`), lines{"ignored-tags oci_core_vcn.a", "--narrow"}, vcn(`[defined_tags["Ops.By"]]`)},
	})
}
