package verify

import (
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/edit"
	"github.com/tagfix/tagfix/internal/model"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/project/projecttest"
	"github.com/tagfix/tagfix/internal/reach"
	"github.com/tagfix/tagfix/internal/settings"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// wrongly plans a right edit on aws_sns_topic.fine, and gives one other argument a new value, as no check would.
// The archive's first line is "# BLOCK ARGUMENT = VALUE".
func wrongly(t *testing.T, archive string) (plan *edit.Plan, wrong, right *diag.Diagnostic) {
	t.Helper()
	s := &settings.Settings{}
	for f := range catalog.Families {
		s.Sources[f] = []settings.Reference{settings.Variable(f.String())}
	}
	const common = "provider \"aws\" {}\nresource \"aws_sns_topic\" \"fine\" {}\nlocals { shared = { Team = \"x\" } }\n"
	group := projecttest.Group(t, common+archive+"\n")
	m := projecttest.Module(t, group, ".")
	plan = edit.NewPlan(reach.New(model.New(s, group, "")))
	propose := func(address, name, value string) *diag.Diagnostic {
		root, label, _ := strings.Cut(address, ".")
		block := m.Declaration(&project.Decl{Ref: syntax.Ref{Root: root, Name: label}})
		edits := splice.AddArgument(block.Base(), name, value)
		if block.Attr(name) != nil {
			edits = splice.SetValue(block.Attr(name), value)
		}
		d := diag.At(block).Says(diag.MissingTags, "an edit")
		plan.Propose(d, edit.Fix{Edits: edits})
		return d
	}
	first, _, _ := strings.Cut(archive, "\n")
	words := strings.SplitN(first, " ", 5)
	return plan, propose(words[1], words[2], words[4]), propose("aws_sns_topic.fine", "tags", "local.shared")
}

func TestWrongEditsAreWithdrawn(t *testing.T) {
	const (
		queue = "\n" + `resource "aws_sqs_queue" "q" { tags = { Own = "a" } }` + "\n"
		call  = "\n" + `module "m" { source = "./m" }` + "\n-- m/main.tf --\n"
		input = call + `variable "tags" { default = {} }` + "\n"
		toQ   = "# aws_sqs_queue.q tags = "
		toM   = "# module.m tags = "
	)
	validation := func(condition string) string {
		return toM + "local.shared" + call + "variable \"tags\" {\n default = {}\n validation { condition = " + condition + " }\n}"
	}
	for name, tt := range map[string]struct{ archive, evidence string }{
		"1 a key is lost":   {toQ + "local.shared" + queue, `aws_sqs_queue.q would lose its tag "Own"`},
		"1 a value changes": {toQ + `{ Own = "b" }` + queue, `the value of "Own" on aws_sqs_queue.q would change`},
		"1 a default is displaced": {
			toM + "local.shared" + call + "variable \"tags\" { default = { Own = 1 } }\nresource \"aws_vpc\" \"v\" { tags = var.tags }",
			`module.m.aws_vpc.v would lose its tag "Own"`,
		},
		"1 only with a variable file": {
			toQ + `merge({ Own = "a" }, var.more)` + queue + "variable \"more\" { default = {} }\n-- prod.tfvars --\nmore = { Own = \"b\" }",
			`with prod.tfvars, the value of "Own"`,
		},
		"1 a resource is replaced": {"# aws_ssm_activation.a tags = local.shared\n" + `resource "aws_ssm_activation" "a" {}`, "replaces it"},

		"2 a validation turns false": {validation("length(var.tags) == 0"), "would fail the validation of var.tags (m/main.tf:3)"},
		"2 it cannot be evaluated":   {validation("provider::a::ok(var.tags)"), "cannot tell whether the new ones pass"},
		"2 within a for":             {validation("alltrue([for k in uuid() : var.tags[k]])"), "cannot tell whether the new ones pass"},
		"2 a postcondition reads self": {
			toQ + "local.shared\nresource \"aws_sqs_queue\" \"q\" {\n lifecycle {\n postcondition { condition = length(self.tags) == 0 }\n}\n}",
			"would fail the postcondition of aws_sqs_queue.q",
		},

		"3 another argument is edited": {`# aws_sqs_queue.q name = "b"` + queue, "name of aws_sqs_queue.q"},
		"3 a name changes": {
			toM + "local.shared" + input + `resource "aws_vpc" "v" { name = lookup(var.tags, "Team", "none") }`,
			"name of aws_vpc.v (m/main.tf:2) would change too",
		},
		"3 a count stops being known": {toM + "data.a.b.c" + input + `resource "aws_vpc" "v" { count = length(var.tags) }`, "count of aws_vpc.v"},
		"3 a for_each gains a turn":   {toM + "local.shared" + input + `resource "aws_vpc" "v" { for_each = var.tags }`, "for_each of aws_vpc.v"},

		"4 no such variable": {toQ + `merge(var.none, { Own = "a" })` + queue, "would refer to var.none"},
		"4 no such input":    {toM + "local.shared" + call + "locals {}", "is not an input of that module"},
		"4 no such output":   {toQ + `merge(module.m.tags, { Own = "a" })` + queue + call + "locals {}", "would refer to module.m.tags"},
		"4 a cycle": {
			toQ + `{ Own = "a", Peer = local.peer }` + queue + "locals { peer = aws_vpc.v.id }\nresource \"aws_vpc\" \"v\" { a = aws_sqs_queue.q.id }",
			"local.peer depends on it, so that would be a cycle",
		},
		"4 a cycle through depends_on": {
			toQ + `{ Own = "a", Peer = module.r.id }` + queue + "module \"r\" {\n source = \"acme/x/aws\"\n depends_on = [aws_sqs_queue.q]\n}",
			"module.r depends on it",
		},
		"4 a secret in an output": {
			toQ + `{ Own = "a", Key = sensitive("k") }` + queue + `output "o" { value = aws_sqs_queue.q.tags }`, "would show a sensitive value",
		},
		"4 an ephemeral tag": {toQ + `{ Own = "a", Key = var.e }` + queue + `variable "e" { ephemeral = true }`, "would get an ephemeral value"},
		"4 a loop over null": {toM + "null" + input + "locals { a = { for k, v in var.tags : k => v } }", "local.a (m/main.tf:2) would fail"},
		"4 no syntax":        {toQ + "{" + queue, "the result would not load"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, wrong, right := wrongly(t, tt.archive)
			Check(plan, plan.Findings())
			if b := plan.Unwritable(wrong.Rule, wrong.Position); b == nil || !strings.Contains(b.Reason, tt.evidence) {
				t.Errorf("the wrong edit has the blocker %v, want one with %q", b, tt.evidence)
			}
			if b := plan.Unwritable(right.Rule, right.Position); b != nil {
				t.Errorf("the right edit is withdrawn too: %s", b.Reason)
			}
		})
	}
}

func TestRightEditsStand(t *testing.T) {
	const toM = "# module.m tags = local.shared\n" + `module "m" { source = "./m" }` + "\n-- m/main.tf --\n"
	const input = toM + "variable \"tags\" { default = {} }\nresource \"aws_vpc\" \"v\" { tags = var.tags }\n"
	condition := func(text string) string {
		return input + "output \"o\" {\n value = 1\n precondition { condition = " + text + " }\n}"
	}
	for name, archive := range map[string]string{
		"nothing else reads the map":      input,
		"a condition holds":               condition("length(var.tags) < 9"),
		"it never held":                   condition("length(var.tags) > 9"),
		"it reads another key":            condition(`lookup(var.tags, "Env", "") == data.a.b.c`),
		"an argument reads another key":   input + `resource "aws_subnet" "s" { name = lookup(var.tags, "Env", "none") }`,
		"the reader is never created":     input + "resource \"aws_subnet\" \"s\" {\n count = 0\n name = jsonencode(var.tags)\n}",
		"a remote module gets the tags":   input + "module \"r\" {\n source = \"acme/x/aws\"\n groups = { a = { tags = var.tags } }\n}",
		"an output of the module differs": input + `output "o" { value = var.tags }`,
	} {
		t.Run(name, func(t *testing.T) {
			plan, _, _ := wrongly(t, archive)
			var got []string
			for _, c := range Check(plan, plan.Findings()).Changes {
				got = append(got, c.Address+" "+c.Key)
			}
			if want := []string{"aws_sns_topic.fine Team", "module.m.aws_vpc.v Team"}; plan.Stale() || !slices.Equal(got, want) {
				t.Errorf("withdrawn: %t; changes %q, want %q", plan.Stale(), got, want)
			}
		})
	}
}
