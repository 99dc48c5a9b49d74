package awspolicy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/formats/require"
)

const (
	written   = `{"tags": {"stage": {"tag_key": {"@@assign": "Stage"}, "tag_value": {"@@assign": ["prod", "dev*"]}}}}`
	effective = `{"tags": {"stage": {"tag_key": "Stage", "tag_value": ["prod", "dev*"], "enforced_for": ["ec2:instance"]}}}`
	source    = `"Source": {"Owner": "AWS", "SourceIdentifier": "REQUIRED_TAGS"}`
	rule      = source + `, "InputParameters": "{\"tag1Key\":\"A\",\"tag1Value\":\"x, y\",\"tag3Key\":\"B\"}"`
	otherRule = `{"Source": {"SourceIdentifier": "ENCRYPTED_VOLUMES"}}`
)

// summary prints "!required=values@types" ("~" if optional), then each message.
func summary(keys Keys) string {
	var parts []string
	for _, r := range keys.Rules {
		part := map[bool]string{true: "~", false: "!"}[r.Optional] + r.Key + "=" + strings.Join(r.OneOf, ",")
		parts = append(parts, strings.TrimRight(strings.TrimSuffix(part, "=")+"@"+strings.Join(r.Types, ","), "@"))
	}
	for _, dropped := range keys.Dropped {
		parts = append(parts, "? "+dropped.File+": "+dropped.Message)
	}
	return strings.Join(append(parts, keys.Notes...), " ")
}

func read(texts ...string) (Keys, error) {
	var set Set
	for i, text := range texts {
		if err := set.Add(policyfile.Document{Name: fmt.Sprint("f", i), JSON: []byte(text)}); err != nil {
			return Keys{}, err
		}
	}
	return set.Keys(), nil
}

// expect lets a want that ends in "..." stand for all that starts so.
func expect(t *testing.T, want string, texts ...string) {
	t.Helper()
	keys, err := read(texts...)
	start, isStart := strings.CutSuffix(want, "...")
	if got := summary(keys); err != nil || (got != want && (!isStart || !strings.HasPrefix(got, start))) {
		t.Errorf("%s:\n got %q, %v\nwant %q", texts, got, err, want)
	}
}

func stage(fields string) string { return `{"tags": {"Stage": {` + fields + `}}}` }

func TestTagPolicies(t *testing.T) {
	for _, text := range []string{
		written, effective, strconv.Quote(effective),
		`{"EffectivePolicy": {"PolicyContent": ` + strconv.Quote(effective) + `, "PolicyType": "TAG_POLICY"}}`,
		`{"Policy": {"PolicySummary": {"Type": "TAG_POLICY"}, "Content": ` + strconv.Quote(written) + `}}`,
	} {
		expect(t, "~Stage=prod,dev*", text)
	}
	expect(t, "", `{"tags": {}}`)
	expect(t, "~stage", stage(``))
	expect(t, "~stage=1,true", stage(`"tag_value": [1, true]`))
	expect(t, "~stage !stage@aws_sqs_queue,awscc_sqs_queue", stage(`"report_required_tag_for": {"@@assign": ["sqs:ALL_SUPPORTED"]}`))
	expect(t, `~stage !stage@aws_sns_topic,awscc_sns_topic ? f0: the tag policy requires "stage" on "a:b"...`,
		stage(`"report_required_tag_for": ["a:b", "sns:topic"]`))
	expect(t, `~stage ? f0: tag "stage" has the field "tag_values", which is not checked; did you mean "tag_value"?`,
		stage(`"tag_values": []`))
}

func TestInheritance(t *testing.T) {
	expect(t, "~Stage=prod,dev*,test", written, stage(`"tag_value": {"@@append": ["test", "prod"]}`))
	expect(t, "~Stage=prod", written, stage(`"tag_value": {"@@remove": ["dev*"]}`))
	expect(t, `~Stage=test f1: replaces the tag_value that f0 gives "stage"...`, written, stage(`"tag_value": {"@@assign": ["test"]}`))
	child := stage(`"tag_value": {"@@append": ["b"], "@@remove": ["a"]}`)
	expect(t, "~stage=a,b", stage(`"tag_value": {"@@assign": ["a"], "`+childControl+`": ["@@append"]}`), child)
	expect(t, "~stage=a", stage(`"tag_value": {"@@assign": ["a"]}, "`+childControl+`": ["@@none"]`), child)
}

func TestConfigRules(t *testing.T) {
	const parameters = `{"tag1Key": "A", "tag1Value": "x,y", "tag2Key": "B"}`
	for _, text := range []string{
		parameters, `{` + rule + `}`, `{"ConfigRule": {` + rule + `}}`, `[{` + rule + `}]`,
		`{"ConfigRules": [` + otherRule + `, {` + rule + `}]}`,
		`{` + source + `, "InputParameters": ` + parameters + `}`,
		`{"OrganizationConfigRules": [{"OrganizationCustomRuleMetadata": {}},
			{"OrganizationManagedRuleMetadata": {"RuleIdentifier": "REQUIRED_TAGS",
			"InputParameters": ` + strconv.Quote(parameters) + `}}]}`,
	} {
		expect(t, "!A=x,y !B", text)
	}
	expect(t, "", `{"ConfigRules": []}`)
	expect(t, "", otherRule)
	expect(t, "? f0: this is one page...", `{"ConfigRules": [], "NextToken": "a"}`)
	scoped := func(scope string) string {
		return `{` + source + `, "InputParameters": {"tag1Key": "A"}, "Scope": {` + scope + `}}`
	}
	expect(t, "!A@aws_cloudwatch_log_group,aws_ebs_volume,awscc_ec2_volume,awscc_logs_log_group",
		scoped(`"ComplianceResourceTypes": ["AWS::EC2::Volume", "AWS::Logs::LogGroup"]`))
	expect(t, `? f0: the Config rule "required-tags" requires "A" on "AWS::A::B"...`, scoped(`"ComplianceResourceTypes": ["AWS::A::B"]`))
	expect(t, `? f0: the Config rule "required-tags" requires "A" only of...`, scoped(`"TagKey": "Team"`))
}

func TestRefusals(t *testing.T) {
	const statements = `{"Statement": [{"Effect": "Deny", "Condition": {"Null": {"aws:RequestTag/Cost Centre": "true"}}}]}`
	var keys []string
	for i := range maxKeys + 1 {
		keys = append(keys, fmt.Sprintf(`"k%d": {}`, i))
	}
	for text, want := range map[string]string{
		statements: "--require 'Cost Centre'",
		`{"Policy": {"Content": ` + strconv.Quote(statements) + `}}`:                  "is a service control policy",
		`{"EffectivePolicy": {"PolicyType": "BACKUP_POLICY", "PolicyContent": "{}"}}`: "holds no tag policy",
		`{"tags": {"a": {"tag_key": "A"}, "b": "c"}}`:                                 `tag "b": write it as`,
		stage(`"tag_key": "Other"`):                                                   `tag_key is "Other"`,
		stage(`"tag_value": {"@assign": []}`):                                         "tag_value takes only the operators",
		stage(`"tag_key": {"@@assign": null}`):                                        "must be a string",
		stage(`"tag_value": [{}]`):                                                    "must be a string",
		stage(`"tag_value": [` + strings.Repeat("1,", maxItems) + `1]`):               "limit of 5000",
		`{"tags": {` + strings.Join(keys, ",") + `}}`:                                 "limit of 1000 keys",
		stage(strings.Repeat(" ", maxBytes)):                                          "limit of 1 MiB",
		`{"ConfigRules": [{` + source + `}]}`:                                         "item 1: the Config rule",
		`{"tag1Key": "A", "tag1Values": "x"}`:                                         `no parameter "tag1Values"`,
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{
		"", "{", "null", "[]", `"a"`, `{"tags": {"a": "b"}}`, `{"name": "a", "tags": {}}`, `{"if": {}, "then": {}}`,
		`{"tags": {"type": "Object", "metadata": {}}}`, `{"tags": {"value": {"a": "b"}}}`,
	} {
		if _, err := read(text); !errors.Is(err, policyfile.ErrOther) {
			t.Errorf("%q: got %v, want it left to other readers", text, err)
		}
	}
}

func FuzzAdd(f *testing.F) {
	for _, seed := range []string{
		written, strconv.Quote(effective), `{"ConfigRules": [{` + rule + `}]}`, stage(`"tag_key": {"@@remove": "a"}`),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		keys, _ := read(written, text)
		if slices.ContainsFunc(keys.Rules, func(r require.Rule) bool { return strings.TrimSpace(r.Key) == "" }) {
			t.Errorf("got %+v", keys)
		}
	})
}
