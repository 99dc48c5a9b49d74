package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
	"github.com/tagfix/tagfix/internal/terraform/splice"
)

// trialRule is as careless as a new rule can be: it adds a key to each resource named a, and asks no guard.
// The tests below show what every rule gets for nothing.
//
//	resource "aws_sqs_queue" "a" {}    =>    resource "aws_sqs_queue" "a" {
//	                                           tags = { Trial = "yes" }
//	                                         }
func trialRule() *Check {
	rule := diag.NewRule("trial", diag.Error, "The resource lacks the key Trial.")
	return &Check{Propose: func(p *Pass) {
		for _, row := range p.Table.Rows {
			if row.Ref.Name == "a" && !row.TagSets()[0].Final.Has("Trial") {
				d := diag.At(row.Decl).OnKey("Trial").Affecting(row.Affected()).Says(rule, "lacks Trial")
				add := splice.MapChange{Add: []splice.Pair{{Key: "Trial", Value: "yes"}}}
				p.Plan.Propose(d, edit.Changing(row.Site.Attr, row.NewArgument(), add))
			}
		}
	}}
}

// runTrial runs the trial rule with all the others. It returns the findings, and main.tf on one line, or "" if it is not edited.
func runTrial(t *testing.T, s *settings.Settings, code string) (findings lines, edited string) {
	t.Helper()
	if err := s.SetSources(nil, nil); err != nil {
		t.Fatal(err)
	}
	group := loadtest.Group(t, code+"-- variables.tf --\nvariable \"tags\" { default = {} }\n")
	outcome := settle(append(suite(), trialRule()), edit.NewPlan(reach.New(table.Load(s, group)), nil), nil)

	var edits []splice.Patch
	for _, issue := range outcome.Issues {
		findings = append(findings, issue.Rule.Name+" "+issue.Address+": "+issue.Text())
		for _, e := range issue.Edits {
			edits = append(edits, e.Patch)
		}
	}
	return findings, strings.Join(strings.Fields(applied(t, edits)), " ")
}

func TestTrialRuleCannotPassALimit(t *testing.T) {
	object := func(keys int) string {
		tags := ""
		for i := range keys {
			tags += fmt.Sprintf("K%d = \"v\"\n", i)
		}
		return resource("aws_s3_object", "tags = merge(var.tags, {\n"+tags+"})")
	}
	if _, edited := runTrial(t, &options{}, object(9)); !strings.Contains(edited, `Trial = "yes"`) {
		t.Errorf("a tenth tag is not written: %q", edited)
	}
	findings, edited := runTrial(t, &options{}, object(10))
	if edited != "" || len(findings) != 1 || !strings.Contains(findings[0], "10") {
		t.Errorf("an eleventh tag gives %q and %q", findings, edited)
	}
}

func TestTrialRuleSharesAnArgumentWithMissingTags(t *testing.T) {
	_, edited := runTrial(t, &options{}, queue())
	if want := `resource "aws_sqs_queue" "a" { tags = merge(var.tags, { Trial = "yes" }) }`; edited != want {
		t.Errorf("got %s\nwant %s", edited, want)
	}
}

func TestMissingKeySeesTheTrialRule(t *testing.T) {
	s := &options{}
	s.Require = []require.Rule{{Key: "Trial"}}
	findings, _ := runTrial(t, s, queue("tags = var.tags")+`resource "aws_sqs_queue" "b" { tags = var.tags }`+"\nprovider \"aws\" {}\n")
	lacks := func(address string) bool {
		return slices.ContainsFunc(findings, func(f string) bool { return strings.HasPrefix(f, "missing-key "+address) })
	}
	if lacks("aws_sqs_queue.a") || !lacks("aws_sqs_queue.b") {
		t.Errorf("only b should lack the key: %q", findings)
	}
}
