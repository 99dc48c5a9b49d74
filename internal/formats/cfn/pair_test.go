package cfn

import (
	"strings"
	"testing"
)

func TestPairWithAPlan(t *testing.T) {
	in := mustRead(t, described("s"),
		listed("Eip EC2::EIP 203.0.113.7", "Route EC2::Route rtb-1|0.0.0.0/0", "Function Lambda::Function fn",
			"In EC2::NetworkAclEntry 1", "Out EC2::NetworkAclEntry 2", "Policy S3::BucketPolicy opaque", "Web EC2::SecurityGroup web"),
		template(`
Resources:
  In: {Type: "AWS::EC2::NetworkAclEntry", Properties: {NetworkAclId: acl-1, RuleNumber: 100, Protocol: 6}}
  Out: {Type: "AWS::EC2::NetworkAclEntry", Properties: {NetworkAclId: acl-1, RuleNumber: 100, Protocol: 6, Egress: true}}`))
	live := func(resourceType, name, ids, values string) Candidate {
		return Candidate{Type: resourceType, Name: name, IDs: strings.Fields(ids), Values: strings.Fields(values), Live: true}
	}
	inbound := live("aws_network_acl_rule", "a", "n-1", "acl-1 100 6 false")
	outbound := live("aws_network_acl_rule", "b", "n-2", "acl-1 100 6 true")
	for _, test := range []struct {
		plan []Candidate
		want string // the logical IDs that are found
	}{
		{[]Candidate{live("aws_eip", "a", "eipalloc-1", "203.0.113.7")}, "Eip"},
		{[]Candidate{live("aws_eip", "eip", "eipalloc-1", "203.0.113.8")}, ""},
		{[]Candidate{live("aws_route", "a", "r-1", "rtb-1 0.0.0.0/0")}, "Route"},
		{[]Candidate{live("aws_route", "route", "r-1", "rtb-2 0.0.0.0/0")}, ""},
		{[]Candidate{live("aws_lambda_function", "a", "fn arn:aws:lambda:eu-west-1:123:function:fn", "")}, "Function"},
		{[]Candidate{live("aws_lambda_function", "a", "fn@eu-west-1", "")}, "Function"},
		{[]Candidate{live("aws_lambda_function", "a", "fn arn:aws:lambda:us-east-1:123:function:fn", "")}, ""},
		{[]Candidate{live("aws_lambda_function", "a", "fn arn:aws:lambda:eu-west-1:456:function:fn", "")}, ""},
		{[]Candidate{outbound}, "Out"},
		{[]Candidate{outbound, inbound}, "In Out"},
		{[]Candidate{live("aws_s3_bucket_policy", "policy", "any-bucket", "")}, ""},
		{[]Candidate{live("aws_security_group", "a", "sg-1", "web")}, "Web"},
	} {
		var found []string
		for _, p := range Pair(in.Resources, test.plan) {
			if len(p.Candidates) > 0 {
				found = append(found, p.LogicalID)
			}
		}
		if got := strings.Join(found, " "); got != test.want {
			t.Errorf("%+v: got %q, want %q", test.plan, got, test.want)
		}
	}
}
