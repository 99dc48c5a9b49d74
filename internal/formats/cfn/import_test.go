package cfn

import (
	"fmt"
	"strings"
	"testing"
)

// listed returns a listing of resources, each given as "LogicalID Type PhysicalID".
func listed(resources ...string) Document {
	var items []string
	for _, r := range resources {
		f := strings.Fields(r)
		items = append(items, fmt.Sprintf(`{"LogicalResourceId": %q, "ResourceType": "AWS::%s", "PhysicalResourceId": %q}`, f[0], f[1], f[2]))
	}
	return Document{"listing", []byte(`{"StackResourceSummaries": [` + strings.Join(items, ",") + "]}")}
}

func described(name string) Document {
	return Document{name, fmt.Appendf(nil, `{"Stacks": [{"StackName": %q, "StackId": %q, "Tags": [],
		"Parameters": [{"ParameterKey": "Given", "ParameterValue": "given"}, {"ParameterKey": "Secret", "ParameterValue": "****"}],
		"Outputs": [{"OutputKey": "Out", "OutputValue": "out", "ExportName": "shared"}]}]}`, name, stackARN(name))}
}

func stackARN(name string) string { return "arn:aws:cloudformation:eu-west-1:123:stack/" + name + "/1" }

func template(text string) Document { return Document{"template", []byte(text)} }

func importsOf(r *Resource) (all []string) {
	for _, i := range r.Imports() {
		if i.Lookup != nil {
			i.ID = fmt.Sprint(*i.Lookup)
		}
		all = append(all, i.To+" "+i.ID+i.Advice)
	}
	return all
}

func TestPropertiesInIDs(t *testing.T) {
	for value, want := range map[string]string{
		"plain":                                "plain",
		"!Ref Bucket":                          "bucket",
		`{"Ref": "Bucket"}`:                    "bucket",
		"!Ref Given":                           "given",
		"!Sub '${AWS::StackName}-${Given}'":    "s-given",
		"!Sub ['${A}-${AWS::Region}', {A: a}]": "a-eu-west-1",
		"!Join ['-', [a, !Ref Bucket]]":        "a-bucket",
		"!FindInMap [Names, !Ref Given, Name]": "mapped",
		"!ImportValue shared":                  "out",
		"!GetAtt Bucket.Id":                    "bucket",
		`{"Fn::GetAtt": ["Bucket", "Id"]}`:     "bucket",
		"*anchor":                              "mapped",
		"!Ref Secret":                          "",
		"!Ref OnlyADefault":                    "",
		"!GetAtt Bucket.Arn":                   "",
		"!GetAtt Bucket.DomainName":            "",
		"!If [C, a, b]":                        "",
		"'{{resolve:ssm:name}}'":               "",
	} {
		in := mustRead(t, described("s"), listed("Policy S3::BucketPolicy opaque", "Bucket S3::Bucket bucket"), template(`
Parameters: {OnlyADefault: {Default: a}}
Mappings: {Names: {given: {Name: &anchor mapped}}}
Resources:
  Bucket: {Type: "AWS::S3::Bucket"}
  Policy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: `+value))
		if got := in.Resources[0].Imports()[0]; got.ID != want || (want == "") == (got.Advice == "") {
			t.Errorf("%s: got %q and the advice %q, want %q", value, got.ID, got.Advice, want)
		}
	}
}

func TestImports(t *testing.T) {
	for _, test := range []struct{ resource, properties, want string }{
		{"EC2::EIP 203.0.113.7", "", "aws_eip {aws_eip public_ip 203.0.113.7 id}"},
		{"EC2::EIP 203.0.113.7|eipalloc-1", "", "aws_eip eipalloc-1"},
		{"EC2::Route rtb-1|0.0.0.0/0", "", "aws_route rtb-1_0.0.0.0/0"},
		{"EC2::SecurityGroup sg-1", "", "aws_security_group sg-1"},
		{"EC2::SecurityGroup web", "", "aws_security_group This prints its ID: aws ec2 describe-security-groups"},
		{"EC2::SubnetRouteTableAssociation a-1", "", "aws_route_table_association Its ID is {SubnetId}/{RouteTableId}, so also pass"},
		{"CloudTrail::Trail t", "", "aws_cloudtrail arn:aws:cloudtrail:eu-west-1:123:trail/t"},
		{"IAM::Policy x", "{PolicyName: p, Roles: [a, b], Users: [u]}", "aws_iam_role_policy a:p, aws_iam_role_policy b:p, aws_iam_user_policy u:p"},
		{"IAM::Policy x", "{PolicyName: p, Roles: !If [C, [a], [b]]}", "aws_iam_role_policy Its ID is"},
		{"Lambda::Permission sid", "{FunctionName: !GetAtt Function.Arn}", "aws_lambda_permission fn/sid"},
		{"RDS::DBInstance db", "{DBClusterIdentifier: c}", "aws_rds_cluster_instance db"},
		{"RDS::DBInstance db", "{Engine: mysql}", "aws_db_instance db"},
		{"RDS::DBInstance db", "{DBClusterIdentifier: !Ref AWS::NoValue}", "aws_db_instance db"},
		{"RDS::DBInstance db", "{DBClusterIdentifier: !If [C, c, !Ref AWS::NoValue]}", " How it is imported depends on"},
		{"EC2::SecurityGroupIngress sgr-1", "", "aws_vpc_security_group_ingress_rule sgr-1"},
		{"EC2::SecurityGroupIngress Old", "{GroupId: sg-1}", "aws_vpc_security_group_ingress_rule This prints its ID"},
		{"New::Thing x", "", " tagfix does not know this type"},
	} {
		docs := []Document{described("s"), listed("A "+test.resource, "Function Lambda::Function fn")}
		if test.properties != "" {
			cfnType := "AWS::" + strings.Fields(test.resource)[0]
			docs = append(docs, template("Resources:\n  A:\n    Type: "+cfnType+"\n    Properties: "+test.properties))
		}
		if got := strings.Join(importsOf(mustRead(t, docs...).Resources[0]), ", "); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.resource, got, test.want)
		}
	}
}

func TestCommandsHoldOnlyPlainWords(t *testing.T) {
	r := &Resource{Type: "AWS::EC2::SecurityGroup", PhysicalID: "$(reboot)"}
	if got := r.Imports()[0].Advice; strings.Contains(got, "reboot") || !strings.Contains(got, "{id}") {
		t.Errorf("got %s", got)
	}
}

func TestName(t *testing.T) {
	for logicalID, want := range map[string]string{
		"MainVpc": "main_vpc", "VPC": "vpc", "NATGateway0": "nat_gateway0", "S3Bucket": "s3_bucket", "2Fast": "_2_fast", `a"b`: "a_b",
	} {
		if got := (&Resource{LogicalID: logicalID}).Name(); got != want {
			t.Errorf("%s: got %s, want %s", logicalID, got, want)
		}
	}
}

func TestTwinTemplatesGoByOrder(t *testing.T) {
	policyOf := func(bucket string) Document {
		return template("Resources: {P: {Type: 'AWS::S3::BucketPolicy', Properties: {Bucket: " + bucket + "}}}")
	}
	in := mustRead(t, listed("P S3::BucketPolicy 1"), policyOf("a"), listed("P S3::BucketPolicy 2"), policyOf("b"))
	if got := in.Resources[0].Imports()[0].ID + in.Resources[1].Imports()[0].ID; got != "ab" {
		t.Errorf("got the buckets %q, want a and then b", got)
	}
}

func TestListingsFindTheirStacks(t *testing.T) {
	nested := func(name string) string { return name + " CloudFormation::Stack " + stackARN("top-"+name+"-1") }
	x := listed("X EC2::VPC vpc-1")
	y := listed("Y EC2::VPC vpc-2")
	for want, docs := range map[string][]Document{
		"top:A":               {described("top"), listed(nested("A"))},
		"top-A-1:X":           {x, described("top"), listed(nested("A"))},
		":A":                  {listed(nested("A"))},
		"top-A-1:Y":           {listed(nested("A")), y},
		"top:A top:B :X":      {described("top"), listed(nested("A"), nested("B")), x},
		":X :Y":               {described("top"), listed(nested("A"), nested("B")), x, y},
		"top:A top-B-1:Queue": {described("top"), listed(nested("A"), nested("B")), listed("Queue SQS::Queue https://q/1/top-B-1-Queue-Z")},
		"a:X b:Y":             {described("a"), x, described("b"), y},
		":Y :X":               {described("a"), described("b"), y, x},
	} {
		var got []string
		for _, r := range mustRead(t, docs...).Resources {
			got = append(got, r.Stack+":"+r.LogicalID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestUnretained(t *testing.T) {
	declares := func(policies ...string) Document {
		text := "Resources:\n"
		for _, p := range policies {
			logicalID, policy, _ := strings.Cut(p, " ")
			text += fmt.Sprintf("  %s: {Type: 'AWS::EC2::VPC', DeletionPolicy: %s}\n", logicalID, policy)
		}
		return template(text)
	}
	a := listed("A EC2::VPC vpc-1")
	b := listed("A EC2::VPC vpc-2", "B EC2::VPC vpc-3")
	for _, test := range []struct {
		docs []Document
		want string // logical IDs and lines, then the number of doubts
	}{
		{[]Document{declares("A Retain", "B RetainExceptOnCreate")}, "[] 0"},
		{[]Document{declares("A Delete", "B Snapshot", "C !Ref Retain")}, "[A:2 B:3 C:4] 0"},
		{[]Document{declares("A Retain", "LeftOut Delete, Condition: C"), a}, "[] 0"},
		{[]Document{declares("A Retain", "Newer Delete"), a}, "[Newer:3] 0"},
		{[]Document{template("Resources: {A: {Type: Other, DeletionPolicy: Retain}}"), a}, "[A:1] 0"},
		{[]Document{template("Resources:\n  A: {Type: T, DeletionPolicy: Retain}\n  Fn::ForEach::B: [N, [a], {}]")}, "[Fn::ForEach::B:3] 0"},
		{[]Document{template("Resources: {Child: {Type: 'AWS::CloudFormation::Stack'}}")}, "[] 0"},
		{[]Document{declares("A Retain"), b}, "[B:1] 0"},
		{[]Document{declares("A Retain"), a, b}, "[] 1"},
		{[]Document{declares("A Retain"), declares("A Delete"), a}, "[A:2] 0"},
		{[]Document{template("Resources: {H: {Type: 'AWS::CloudFormation::WaitConditionHandle'}}")}, "[] 0"},
		{[]Document{template("Kept: &k {DeletionPolicy: Retain}\nResources: {A: {<<: *k, Type: T}}")}, "[] 0"},
		{[]Document{template("{\n\t\"Description\": \"\\ud83d\\ude00 a\\/b\",\n\t\"Resources\": {\n\t\t\"A\": {\"Type\": \"T\"}\n\t}\n}")}, "[A:4] 0"},
		{[]Document{template(`{"TemplateBody": {"Resources": {"A": {"Type": "T"}}}}`)}, "[A:1] 0"},
		{[]Document{template(`"Description: a\nResources:\n  A:\n    Type: T\n"`)}, "[A:0] 0"},
	} {
		in := mustRead(t, test.docs...)
		var got []string
		for _, r := range in.Unretained() {
			got = append(got, fmt.Sprint(r.LogicalID, ":", r.Line))
		}
		if got := fmt.Sprint(got, len(in.Doubts)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.docs, got, test.want)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for _, properties := range []string{"{Roles: [!Ref B], PolicyName: !Sub '${B.Id}'}", "{Roles: &a [!Join ['', *a]], PolicyName: p}"} {
		f.Add("Resources: {A: {Type: 'AWS::IAM::Policy', Properties: " + properties + "}}")
	}
	f.Fuzz(func(t *testing.T, text string) {
		in, _ := Read([]Document{described("s"), listed("A IAM::Policy x", "B IAM::Role b"), template(text)})
		in.Unretained()
		for _, r := range in.Resources {
			for _, i := range r.Imports() {
				if len(i.ID) > 2*maxLength || (i.ID == "" && i.Lookup == nil && i.Advice == "" && !i.StackOnly) {
					t.Errorf("%s has the ID %.80q and the advice %q", r.LogicalID, i.ID, i.Advice)
				}
			}
		}
	})
}
