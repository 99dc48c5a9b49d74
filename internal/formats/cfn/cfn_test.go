package cfn

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The files in testdata are what the AWS CLI printed against moto.
func loadFiles(t testing.TB, names ...string) []Document {
	t.Helper()
	var docs []Document
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, Document{name, data})
	}
	return docs
}

func mustRead(t *testing.T, docs ...Document) Input {
	t.Helper()
	in, err := Read(docs)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func describe(in Input) (lines []string) {
	for _, r := range in.Resources {
		lines = append(lines, fmt.Sprintf("%s %s %s %s %s:%d", r.Stack, r.LogicalID, r.PhysicalID, r.Type, r.File, r.Line))
	}
	return lines
}

func matches(r *Resource, terraformType, id string) bool {
	return len(Pair([]*Resource{r}, []Candidate{{Type: terraformType, Name: "other", IDs: []string{id}}})[0].Candidates) > 0
}

func TestReadNamesTheStack(t *testing.T) {
	for _, test := range []struct {
		files []string
		stack string
		line  int
	}{
		{[]string{"list-stack-resources"}, "", 10},
		{[]string{"list-stack-resources", "describe-stacks-shop"}, "shop", 10},
		{[]string{"list-stack-resources", "describe-stacks"}, "", 10},
		{[]string{"list-stack-resources", "describe-stacks", "describe-stack-resources"}, "shop", 10},
		{[]string{"describe-stack-resources", "describe-stack-resources"}, "shop", 15},
	} {
		in := mustRead(t, loadFiles(t, test.files...)...)
		want := fmt.Sprintf("%s Assets shop-assets AWS::S3::Bucket %s:%d", test.stack, test.files[0], test.line)
		if got := describe(in); len(got) != 5 || got[1] != want {
			t.Errorf("%v: got %q, want 5 with %q", test.files, got, want)
		}
	}
}

func TestSharedTags(t *testing.T) {
	for files, want := range map[string]map[string]string{
		"describe-stacks-shop describe-stack-resources": {"Stage": "prod", "Team": "shop"},
		"describe-stacks describe-stacks-shop":          {"Stage": "prod"},
		"describe-stack-resources":                      {},
	} {
		if got := mustRead(t, loadFiles(t, strings.Fields(files)...)...).SharedTags(); !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", files, got, want)
		}
	}
}

func TestReadLeavesOut(t *testing.T) {
	got := mustRead(t,
		Document{"s", []byte(`{"NextToken": null, "Stacks": [
			{"StackName": "a", "StackStatus": "DELETE_COMPLETE", "Tags": []},
			{"StackName": "a", "Tags": [{"Key": "AWS:cloudformation:x", "Value": "1"}, {"Key": "K", "Value": ""}]}]}`)},
		Document{"r", []byte(`{"StackResources": [
			{"LogicalResourceId": "", "PhysicalResourceId": "", "ResourceType": "", "ResourceStatus": "CREATE_COMPLETE"},
			{"LogicalResourceId": "Gone", "PhysicalResourceId": "2", "ResourceType": "AWS::S3::Bucket", "ResourceStatus": "DELETE_COMPLETE"},
			{"LogicalResourceId": "Failed", "ResourceType": "AWS::S3::Bucket", "ResourceStatus": "CREATE_FAILED"},
			{"StackName": "b", "LogicalResourceId": "Kept", "PhysicalResourceId": "3", "ResourceType": "AWS::S3::Bucket", "ResourceStatus": "DELETE_SKIPPED"}]}`)})
	if want := []string{"b Kept 3 AWS::S3::Bucket r:5"}; !slices.Equal(describe(got), want) {
		t.Errorf("got %q, want %q", describe(got), want)
	}
	if len(got.Stacks) != 2 || !maps.Equal(got.Stacks[0].Tags, map[string]string{"K": ""}) || got.Stacks[1].Described {
		t.Errorf("got %+v, want a with the tag K, and b", got.Stacks)
	}
}

func TestReadRefuses(t *testing.T) {
	for data, want := range map[string]string{
		string(loadFiles(t, "paged")[0].Text):       "only one page",
		string(loadFiles(t, "list-stacks")[0].Text): "list-stacks",
		"":                          "is empty",
		"null":                      "does not describe",
		"Stacks:\n- StackName: a\n": "is YAML",
		`{"Stacks": []}`:            "lists nothing",
		`{"Stacks": "a"}`:           "where an array belongs",
		`{"Resources": {}}`:         "declares no resource",
		"Resources:\n  A: [\n":      "cannot be read (yaml: line 2",
		`{"TemplateBody": ""}`:      "it is empty",
		"Resources:" + strings.Repeat(" ", maxTemplateSize):                                        "larger than the limit",
		`{"StackEvents": [], "NextToken": "x"}`:                                                    "describe-stack-events",
		`{"terraform_version": "1.11.0"}`:                                                          "Terraform plan",
		`[{"Key": "a", "Value": "b"}]`:                                                             "--query",
		`{"StackName": "a"}`:                                                                       "--query",
		`{"Stacks": [{"StackName": "a"}]}`:                                                         "--query",
		"{\"StackResources\": [\n7]}":                                                              "f:2: this resource lacks",
		`{"Stacks": [{"StackName": "a", "StackStatus": "DELETE_COMPLETE"}]}`:                       "deleted",
		`{"Stacks": [{"StackName": "a", "Tags": [{}]}]}`:                                           "without a key",
		`{"Stacks": [{"StackName": "a", "Tags": []}, {"StackName": "a", "Tags": [{"Key": "k"}]}]}`: "other tags",
		`{"StackResources": [` + strings.Repeat("{},", 99) + `{}]}`:                                "stops at 100",
	} {
		_, err := Read([]Document{{"f", []byte(data)}})
		if err == nil || !strings.HasPrefix(err.Error(), "f:") || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "`aws cloudformation ") {
			t.Errorf("%.60q: got %v, want the file, %q and a command", data, err, want)
		}
	}
}

func TestMatches(t *testing.T) {
	const queue = "https://sqs.us-east-1.amazonaws.com/1/q"
	for line := range strings.Lines(`yes S3::Bucket b aws_s3_bucket b
		yes S3::Bucket b aws_s3_bucket arn:aws:s3:::b
		yes S3::Bucket b awscc_s3_bucket b
		yes S3::BucketPolicy b aws_s3_bucket_policy b
		no  S3::Bucket b aws_s3_bucket_policy b
		no  S3::Bucket b aws_lightsail_bucket b
		no  S3::BucketPolicy b aws_s3_bucket b
		no  S3::Bucket b aws_s3_bucket c
		yes EC2::VPC vpc-1 aws_vpc vpc-1
		no  EC2::VPC vpc-1 aws_default_route_table vpc-1
		yes EC2::Volume vol-1 aws_ebs_volume vol-1
		yes EC2::Route rtb-1|0.0.0.0/0 aws_route rtb-1_0.0.0.0/0
		no  ECS::Cluster main aws_eks_cluster main
		yes ECS::Service arn:aws:ecs:r:1:service/main/web aws_ecs_service main/web
		no  ECS::Service arn:aws:ecs:r:1:service/main/web aws_ecs_service test/web
		yes SQS::Queue ` + queue + ` aws_sqs_queue https://queue.amazonaws.com/1/q
		yes SQS::Queue ` + queue + ` aws_sqs_queue arn:aws:sqs:us-east-1:1:q
		no  SQS::Queue ` + queue + ` aws_sqs_queue https://sqs.eu-west-1.amazonaws.com/1/q
		no  SQS::Queue ` + queue + ` aws_sqs_queue https://sqs.us-east-1.amazonaws.com/2/q
		no  SQS::Queue ` + queue + ` aws_sqs_queue_policy ` + queue + `
		no  SNS::Topic arn:aws:sns:r:1:t aws_sns_topic_policy arn:aws:sns:r:1:t
		no  SNS::Topic arn:aws:sns:r:1:t aws_sns_topic arn:aws:sns:r:2:t
		yes Logs::LogGroup /a/b aws_cloudwatch_log_group arn:aws:logs:r:1:log-group:/a/b:*
		no  Logs::LogGroup b aws_cloudwatch_log_group arn:aws:logs:r:1:log-group:/a/b
		yes IAM::Role app aws_iam_role arn:aws:iam::1:role/path/app
		no  IAM::Role app aws_iam_instance_profile app
		yes IAM::ManagedPolicy arn:aws:iam::1:policy/p aws_iam_policy arn:aws:iam::1:policy/p
		yes SSM::Parameter /a/b aws_ssm_parameter arn:aws:ssm:r:1:parameter/a/b
		yes Events::Rule nightly aws_cloudwatch_event_rule default/nightly
		yes Events::Rule bus|nightly aws_cloudwatch_event_rule bus/nightly
		no  Events::Rule nightly aws_cloudwatch_event_rule bus/nightly
		yes WAFv2::WebACL name|id|REGIONAL aws_wafv2_web_acl id/name/REGIONAL
		yes Cognito::UserPoolClient 3ho4 aws_cognito_user_pool_client pool/3ho4
		no  ApiGateway::Stage prod aws_api_gateway_stage api/prod
		yes RDS::DBInstance db aws_db_instance db
		no  RDS::DBCluster db aws_db_instance db
		yes KinesisAnalyticsV9::Application arn:aws:k:r:1:application/a aws_kinesis_application arn:aws:k:r:1:application/a`) {
		f := strings.Fields(line)
		if got := matches(&Resource{Type: "AWS::" + f[1], PhysicalID: f[2]}, f[3], f[4]); got != (f[0] == "yes") {
			t.Errorf("%v: got %v", f, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, doc := range loadFiles(f, "describe-stacks", "describe-stack-resources", "list-stack-resources") {
		f.Add(doc.Text, "arn:aws:sqs:us-east-1:123456789012:orders")
	}
	f.Fuzz(func(t *testing.T, data []byte, importID string) {
		in, _ := Read([]Document{{"f", data}})
		for _, r := range in.Resources {
			if r.Line < 1 || r.Line > countLines(data)+1 {
				t.Errorf("line %d is outside the file", r.Line)
			}
			if matches(r, "aws_sqs_queue", importID) && matches(r, "aws_sns_topic", importID) {
				t.Errorf("%+v matches two kinds", r)
			}
		}
	})
}

func TestTablesAreSorted(t *testing.T) {
	for key := range renamedServices.Rows() {
		if _, found := renamedServices.Find(key); !found {
			t.Errorf("%s is out of order", key)
		}
	}
}
