package plancheck

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// The files in testdata are OpenTofu's output against moto, less the parts that are not read.
func loadFiles(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func stageRule() []require.Rule {
	return []require.Rule{{Key: "Stage", OneOf: []string{"prod", "dev"}}}
}

func check(t *testing.T, plan string, rules []require.Rule, skip func(resourceType, address string) bool) string {
	t.Helper()
	result, err := Check("f", []byte(plan), catalog.New(), rules, skip)
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprint(result.TagOnly)
	for _, p := range result.Problems {
		text += fmt.Sprintf("\n%s %s: %s", p.Rule, p.Address, p.Message)
	}
	for _, p := range result.Unknown {
		text += fmt.Sprintf("\nunknown %s %s: %s", p.Rule, p.Address, p.Message)
	}
	return text
}

func TestRealPlans(t *testing.T) {
	for name, want := range map[string]string{
		"tags-only": "4",
		"knock-on": `4
unexpected-change aws_security_group.app: will be replaced because of a change to vpc_id (known after apply); likely cause: data.aws_vpc.main is not read until apply
unexpected-change terraform_data.trigger: will be replaced because something in its replace_triggered_by changes
unexpected-change module.app["a.b"].aws_sns_topic.release: changes more than tags: display_name (known after apply); likely cause: aws_launch_template.web.latest_version turns unknown when that resource changes`,
		"actions": `0
unexpected-change terraform_data.changed: changes more than tags: input
unexpected-change terraform_data.forgotten: will be removed from the state, though not destroyed
unexpected-change terraform_data.fresh: will be created
unexpected-change terraform_data.gone: will be destroyed because it is not in the configuration
unexpected-change terraform_data.tainted: will be replaced because it is tainted`,
	} {
		if got := check(t, loadFiles(t, name), nil, nil); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, want)
		}
	}
}

func TestRequiredKeys(t *testing.T) {
	rules := append(stageRule(), require.Rule{Key: "Owner"}, require.Rule{Key: "Other", Types: []string{"google_*"}})
	got := check(t, loadFiles(t, "tags-only"), rules, func(_, address string) bool { return address == "aws_sqs_queue.still" })
	want := `4
missing-key aws_autoscaling_group.web: lacks required key "Owner"
missing-key aws_cloudwatch_log_group.orders: lacks required key "Stage"
invalid-value aws_sqs_queue.secret: the value of "Stage" is not one of prod, dev`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}

	got = ""
	for line := range strings.Lines(check(t, loadFiles(t, "create"), stageRule(), nil)) {
		if !strings.HasPrefix(line, unexpectedChange) {
			got += line
		}
	}
	want = `0
missing-key aws_sqs_queue.slip: lacks required key "Stage"; it has "stage"
missing-key aws_vpc.bare: lacks required key "Stage"
unknown missing-key aws_sqs_queue.defaults_unknown: whether it has required key "Stage" is not known until apply
unknown missing-key aws_sqs_queue.other: whether it has required key "Stage" is not known until apply
unknown missing-key aws_sqs_queue.value: whether it has required key "Stage" is not known until apply`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// update builds a plan of one update, for providers and shapes that moto cannot give.
func update(resourceType, before, after, marks, code string) string {
	return fmt.Sprintf(`{"format_version": "1.2", "resource_changes": [{"address": "%[1]s.r", "mode": "managed", "type": %[1]q,
		"change": {"actions": ["update"], "before": {%s}, "after": {%s}, "after_unknown": {%s}}}],
		"configuration": {"root_module": {"resources": [{"address": "%[1]s.r", "expressions": {%[5]s}}]}}}`, resourceType, before, after, marks, code)
}

func TestWhatCountsAsTags(t *testing.T) {
	const old, tagged = `"tags": {}, `, `"tags": {"a": "1"}, `
	for name, test := range map[string]struct{ kind, before, after, marks, code, other string }{
		"labels": {kind: "google_compute_instance", before: `"labels": null, "label_fingerprint": "x"`,
			after: `"labels": {"a": "1"}, "terraform_labels": {"a": "1"}`, marks: `"effective_labels": true, "label_fingerprint": true`},
		"network tags":            {kind: "google_compute_instance", before: `"tags": ["a"]`, after: `"tags": ["b"]`, other: "tags"},
		"labels as configuration": {kind: "google_monitoring_notification_channel", before: `"labels": {"a": "1"}`, after: `"labels": {"a": "2"}`, other: "labels"},
		"nested labels":           {kind: "google_sql_database_instance", before: `"settings": [{"tier": "a", "user_labels": {}}]`, after: `"settings": [{"tier": "a", "user_labels": {"a": "1"}}]`},
		"beside nested labels": {kind: "google_sql_database_instance", before: `"settings": [{"tier": "a", "user_labels": {}}]`,
			after: `"settings": [{"tier": "b", "user_labels": {"a": "1"}}]`, other: "settings"},
		"node pool": {kind: "azurerm_kubernetes_cluster", before: `"default_node_pool": [{"tags": {}}]`, after: `"default_node_pool": [{"tags": {"a": "1"}}]`},
		"reordered devices": {kind: "aws_instance", before: `"ebs_block_device": [{"device_name": "a", "tags": {}}, {"device_name": "b", "tags": {}}]`,
			after: `"ebs_block_device": [{"device_name": "b", "tags": {"a": "1"}}, {"device_name": "a", "tags": {}}]`},
		"computed":          {kind: "aws_vpc", before: old + `"x": 1`, after: tagged + `"y": null`, marks: `"x": true`},
		"configured":        {kind: "aws_vpc", before: old + `"x": 1`, after: tagged + `"y": null`, marks: `"x": true`, code: `"x": {}`, other: "x (known after apply)"},
		"computed, no tags": {kind: "aws_vpc", before: `"x": 1`, marks: `"x": true`, other: "x (known after apply)"},
		"computed, untagged block": {kind: "aws_instance", before: `"root_block_device": [{"x": 1, "tags": {}}]`, after: `"root_block_device": [{"tags": {}}]`,
			marks: `"root_block_device": [{"x": true}]`, code: `"root_block_device": [{}]`, other: "root_block_device (known after apply)"},
		"computed in block":   {kind: "aws_vpc", before: old + `"b": [{"x": 1}]`, after: tagged + `"b": [{}]`, marks: `"b": [{"x": true}]`, code: `"b": [{"y": {}}]`},
		"configured in block": {kind: "aws_vpc", before: old + `"b": [{"x": 1}]`, after: tagged + `"b": [{}]`, marks: `"b": [{"x": true}]`, code: `"b": [{"x": {}}]`, other: "b (known after apply)"},
		"in a dynamic block":  {kind: "aws_vpc", before: old + `"b": [{"x": 1}]`, after: tagged + `"b": [{}]`, marks: `"b": [{"x": true}]`, other: "b (known after apply)"},
		"dynamic block":       {kind: "aws_vpc", before: old + `"b": [{"x": 1}]`, after: tagged + `"y": null`, marks: `"b": true`, other: "b (known after apply)"},
		"empty map entry":     {kind: "aws_vpc", before: old + `"m": {"a": "1"}`, after: tagged + `"m": {"a": "1", "b": ""}`, other: "m"},
		"large numbers":       {kind: "aws_vpc", before: old + `"n": 9007199254740992`, after: tagged + `"n": 9007199254740993`, other: "n"},
		"newer aws type":      {kind: "aws_not_yet", before: old + `"tags_all": {}`, after: tagged + `"tags_all": {"a": "1"}`},
		"other provider":      {kind: "example_thing", before: old + `"x": 1`, after: tagged + `"x": 1`, other: "tags; if this type keeps its tags there, pass its provider's schema with --schema"},
	} {
		want := "1"
		if test.other != "" {
			want = "0\nunexpected-change " + test.kind + ".r: changes more than tags: " + test.other
		}
		if got := check(t, update(test.kind, test.before, test.after, test.marks, test.code), nil, nil); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestRequiredKeysByCloud(t *testing.T) {
	for _, test := range []struct{ kind, after, marks, want string }{
		{"azurerm_storage_account", `"tags": {"STAGE": "prod"}`, "", ""},
		{"azurerm_storage_account", `"tags": {}`, `"tags": {"Stage": true}`, "unknown invalid-value"},
		{"azurerm_storage_account", `"tags": {}`, `"tags": {"Other": true}`, "missing-key"},
		{"azurerm_storage_account", `"tags": {"Stage": null}`, "", "missing-key"},
		{"azurerm_subnet", `"name": "a"`, "", ""},
		{"aws_vpc", `"cidr_block": "a"`, "", ""},
		{"google_storage_bucket", `"labels": null, "terraform_labels": {"stage": "prod"}`, `"effective_labels": true`, ""},
		{"google_storage_bucket", `"labels": null, "terraform_labels": {}`, `"effective_labels": true`, "missing-key"},
		{"aws_autoscaling_group", `"tag": [{"value": "a"}]`, `"tag": [{"key": true}]`, "unknown missing-key"},
	} {
		plan := strings.Replace(update(test.kind, "", test.after, test.marks, ""), "update", "no-op", 1)
		got, _, _ := strings.Cut(strings.TrimSpace(check(t, plan, stageRule(), nil)[1:]), " "+test.kind)
		if got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for data, want := range map[string]string{
		loadFiles(t, "errored"):                 "a plan that failed",
		loadFiles(t, "state"):                   "is a state",
		loadFiles(t, "log"):                     "is the log",
		loadFiles(t, "actions")[:200]:           "cut short",
		loadFiles(t, "actions") + "{}":          "more follows",
		"":                                      "is empty",
		"PK\x03\x04":                            "binary plan",
		`{"configuration": {"root_module": 1}}`: "f: its configuration section is damaged",
		"No changes.":                           "plain text",
		`{"format_version": "1.0"}`:             "is not a plan",
		`{"format_version": "1.2", "planned_values": {}, "complete": false}`: "without -target",

		`{"format_version": "2.0", "planned_values": {}}`:       "unsupported plan format",
		`{"format_version": "1.2", "resource_changes": [null]}`: "change 1 lacks",
	} {
		_, err := Check("f", []byte(data), catalog.New(), nil, nil)
		if err == nil || !strings.HasPrefix(err.Error(), "f:") || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "show -json") {
			t.Errorf("%.50q: got %v, want the file, %q and a command", data, err, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(loadFiles(f, "actions"))
	f.Add(update("aws_instance", `"tags": {}, "ebs_block_device": [{"x": 1}]`, `"tags": {"Stage": "a"}, "ebs_block_device": [{}]`, `"tags_all": true`, `"ebs_block_device": [{"x": {"references": ["var.a"]}}]`))
	f.Fuzz(func(t *testing.T, data string) {
		if _, err := Check("f", []byte(data), catalog.New(), stageRule(), nil); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func FuzzWithoutKeys(f *testing.F) {
	f.Add(`a"].b[\`)
	f.Fuzz(func(t *testing.T, key string) {
		if got := syntax.WithoutIndexes("module.m[" + strconv.Quote(key) + "].a.b[0]"); got != "module.m.a.b" {
			t.Errorf("key %q gave %q", key, got)
		}
	})
}

func TestOptionalAndNamespacedKeys(t *testing.T) {
	optional := require.Rule{Key: "Stage", Optional: true, OneOf: []string{"prod"}}
	for _, test := range []struct {
		rule                      require.Rule
		resourceType, after, want string
	}{
		{optional, "aws_sqs_queue", `"tags": {}`, ""},
		{optional, "aws_sqs_queue", `"tags": {"Stage": "prod"}`, ""},
		{optional, "aws_sqs_queue", `"tags": {"Stage": "dev"}`, "invalid-value"},
		{optional, "aws_sqs_queue", `"tags": {"stage": "prod"}`, "invalid-key"},
		{require.Rule{Key: "Finance.Budget"}, "oci_core_vcn", `"freeform_tags": {}, "defined_tags": {"Finance.Budget": "1"}`, ""},
		{require.Rule{Key: "Finance.Budget"}, "oci_core_vcn", `"freeform_tags": {}, "defined_tags": {}`, "missing-key"},
	} {
		plan := fmt.Sprintf(`{"format_version": "1.2", "resource_changes": [{"address": "a", "mode": "managed", "type": %q,
			"change": {"actions": ["no-op"], "before": {%s}, "after": {%[2]s}}}]}`, test.resourceType, test.after)
		_, problems, _ := strings.Cut(check(t, plan, []require.Rule{test.rule}, nil), "\n")
		if got, _, _ := strings.Cut(problems, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.after, problems, test.want)
		}
	}
}
