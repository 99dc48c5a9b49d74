package cfn

import (
	"fmt"
	"strings"
	"testing"
)

func TestDoubts(t *testing.T) {
	stack := func(id, status string) Document {
		return Document{"stack", fmt.Appendf(nil, `{"Stacks": [{"StackName": "s", "StackId": %q, "StackStatus": %q}]}`, id, status)}
	}
	const body = `{"Resources": {"A": {"Type": "AWS::EC2::VPC", "DeletionPolicy": "Retain"}}}`
	file := template(body)
	deployed := template(`{"TemplateBody": ` + body + `}`)
	a := listed("A EC2::VPC vpc-1")
	twin := listed("A EC2::VPC vpc-2")
	parent := listed("Child CloudFormation::Stack " + stackARN("child"))
	parentTemplate := template("Resources: {Child: {Type: 'AWS::CloudFormation::Stack'}}")
	for _, test := range []struct {
		docs []Document
		want string
	}{
		{[]Document{stack("1", "UPDATE_COMPLETE"), a, deployed}, ""},
		{[]Document{stack("1", "UPDATE_ROLLBACK_IN_PROGRESS"), a, deployed}, "at rest"},
		{[]Document{stack("1", "UPDATE_FAILED"), a, deployed}, "at rest"},
		{[]Document{stack("1", "CREATE_COMPLETE"), stack("2", "CREATE_COMPLETE"), a, deployed}, "two stacks are called s"},
		{[]Document{a}, "no template fits"},
		{[]Document{a, twin, deployed}, "fits 2"},
		{[]Document{a, twin, deployed, deployed}, ""},
		{[]Document{a, twin, file}, ""},
		{[]Document{parent, parentTemplate, a, deployed}, "nested stack child"},
		{[]Document{described("top"), parent, parentTemplate, described("child"), a, deployed}, ""},
	} {
		doubts := mustRead(t, test.docs...).Doubts
		if (len(doubts) == 0) != (test.want == "") || !strings.Contains(fmt.Sprint(doubts), test.want) {
			t.Errorf("%s: got %v, want %q", test.docs, doubts, test.want)
		}
	}
}

func TestStacksMayShareAnID(t *testing.T) {
	in := mustRead(t, listed("Api ApiGateway::RestApi a", "Stage ApiGateway::Stage prod"),
		listed("Api ApiGateway::RestApi b", "Stage ApiGateway::Stage prod"))
	if len(in.Resources) != 4 {
		t.Errorf("got %q, want both stages", describe(in))
	}
}
