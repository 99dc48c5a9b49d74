package verify

import (
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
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
	group := loadtest.Group(t, common+archive+"\n")
	m := loadtest.Module(t, group, ".")
	plan = edit.NewPlan(reach.New(table.Load(s, group)), nil)
	propose := func(address, name, value string) *diag.Diagnostic {
		root, label, _ := strings.Cut(address, ".")
		block := m.Declared(syntax.Ref{Root: root, Name: label})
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

func assertion(condition string) string {
	return "check \"c\" {\n assert { condition = " + condition + " }\n}\n"
}

func postcondition(condition string) string {
	return "resource \"aws_sqs_queue\" \"q\" {\n lifecycle {\n postcondition { condition = " + condition + " }\n}\n}"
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
			toQ + "local.shared\n" + postcondition("length(self.tags) == 0"), "would fail the postcondition of aws_sqs_queue.q",
		},
		"2 it reads self.tags_all": {
			toQ + "local.shared\n" + postcondition("length(self.tags_all) == 0"), "would fail the postcondition of aws_sqs_queue.q",
		},
		"2 it reads the defaults back": {
			"# var.v default = { Team = 1 }\nvariable \"v\" { default = {} }\n" +
				"provider \"aws\" {\n alias = \"b\"\n default_tags { tags = var.v }\n}\n" +
				"data \"aws_default_tags\" \"d\" {\n provider = aws.b\n lifecycle {\n postcondition { condition = !can(self.tags.Team) }\n}\n}",
			"would fail the postcondition of data.aws_default_tags.d",
		},
		"2 it reads tags_all": {
			toQ + `{ Own = "a", New = "b" }` + queue + assertion("length(aws_sqs_queue.q.tags_all) == 1"), "would fail the assert",
		},
		"2 it reads tags_all, which may have more keys": {
			toQ + `{ Own = "a", New = "b" }` + queue + assertion("length(aws_sqs_queue.q.tags_all) <= 2"), "cannot tell whether",
		},
		"2 it reads a repeated resource": {
			toQ + "local.shared\n" + `resource "aws_sqs_queue" "q" { count = 1 }` + "\nlocals { t = aws_sqs_queue.q[0].tags }\n" +
				assertion("!can(local.t.Team)"),
			"cannot tell whether",
		},
		"2 it reads a repeated call": {
			toM + "local.shared\n" + assertion("alltrue([for m in module.m : length(m.o) == 0])") +
				"module \"m\" {\n source = \"./m\"\n count = 1\n}\n-- m/main.tf --\n" +
				"variable \"tags\" { default = {} }\noutput \"o\" { value = var.tags }",
			"cannot tell whether",
		},

		"3 an import changes": {
			"# var.v default = { Team = 1 }\nvariable \"v\" { default = {} }\nimport {\n to = a.b\n id = lookup(var.v, \"Team\", 0)\n}",
			"id of import",
		},
		"3 another argument is edited": {`# aws_sqs_queue.q name = "b"` + queue, "name of aws_sqs_queue.q"},
		"3 a name changes": {
			toM + "local.shared" + input + `resource "aws_vpc" "v" { name = lookup(var.tags, "Team", "none") }`,
			"name of aws_vpc.v (m/main.tf:2) would change too",
		},
		"3 through a local named depends_on": {
			toM + "local.shared" + input + "locals { depends_on = length(var.tags) }\n" + `resource "aws_vpc" "v" { name = local.depends_on }`,
			"name of aws_vpc.v",
		},
		"3 through all of each": {
			toM + "local.shared" + input + "resource \"aws_vpc\" \"v\" {\n for_each = { a = var.tags }\n name = length(lookup(each, \"value\"))\n}",
			"name of aws_vpc.v",
		},
		"3 through an output in brackets": {
			toM + "local.shared\n" + `resource "aws_vpc" "v" { name = module.m["o"].size }` + input +
				`output "o" { value = { size = length(var.tags) } }`,
			"name of aws_vpc.v",
		},
		"3 a count stops being known": {
			toM + "data.a.b.c\n" + `data "a" "b" {}` + input + `resource "aws_vpc" "v" { count = length(var.tags) }`, "count of aws_vpc.v",
		},
		"3 a for_each gains a turn": {toM + "local.shared" + input + `resource "aws_vpc" "v" { for_each = var.tags }`, "for_each of aws_vpc.v"},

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
		"4 a null in a template": {
			toM + "{ A = null }" + input + `locals { a = [for v in var.tags : "=${v}"] }`, "would fail",
		},
		"4 a null in a join": {
			toM + "{ A = null }" + input + `locals { a = join(",", values(var.tags)) }`, "would fail",
		},
		"4 text in a sum": {
			toM + "local.shared" + input + "locals { a = [for v in var.tags : v + 1] }", "would fail",
		},
		"4 a repeated key": {
			toM + "{ A = 1, a = 2 }" + input + "locals { a = { for k, v in var.tags : lower(k) => v } }", "would fail",
		},
		"4 text for numbers": {
			toM + "local.shared" + call + `variable "tags" { type = map(number) }`, "would not fit the type",
		},
		"4 a missing attribute": {
			toM + "local.shared" + call + `variable "tags" { type = object({ A = string }) }`, "would not fit the type",
		},
		"4 a secret in enabled": {
			toM + "sensitive({})" + input + "resource \"aws_vpc\" \"v\" {\n lifecycle { enabled = length(var.tags) == 0 }\n}",
			"would be sensitive or ephemeral",
		},
		"4 a secret in an output, with an example": {
			toQ + `{ Own = "a", Key = sensitive("k") }` + queue + `output "o" { value = aws_sqs_queue.q.tags }` +
				"\n-- examples/a/main.tf --\n" + `module "m" { source = "../.." }`,
			"would show a sensitive value",
		},
		"4 a cycle through an ephemeral resource": {
			toQ + `{ Own = "a", Peer = aws_vpc.v.id }` + queue + `resource "aws_vpc" "v" { a_wo = ephemeral.a.b.c }` + "\n" +
				`ephemeral "a" "b" { id = aws_sqs_queue.q.id }`,
			"aws_vpc.v depends on it",
		},
		"4 no syntax": {toQ + "{" + queue, "the result would not load"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, wrong, right := wrongly(t, tt.archive)
			Check(plan, plan.Issues())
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
		"nothing else reads the map":    input,
		"a condition holds":             condition("length(var.tags) < 9"),
		"it never held":                 condition("length(var.tags) > 9"),
		"it reads another key":          condition(`lookup(var.tags, "Env", "") == data.a.b.c`),
		"an argument reads another key": input + `resource "aws_subnet" "s" { name = lookup(var.tags, "Env", "none") }`,
		"the reader is never created":   input + "resource \"aws_subnet\" \"s\" {\n count = 0\n name = jsonencode(var.tags)\n}",
		"a remote module gets the tags": input + "module \"r\" {\n source = \"acme/x/aws\"\n groups = { a = { tags = var.tags } }\n}",
		"tags_all keeps a key": toM + "variable \"tags\" { default = {} }\nresource \"aws_vpc\" \"v\" {\n tags = var.tags\n" +
			" lifecycle {\n postcondition { condition = !can(self.tags_all.Env) }\n}\n}",
		"tags_all is read for another key": input + assertion(`aws_vpc.v.tags_all["Env"] == "a"`),
		"tags_all has a required key":      input + assertion(`contains(keys(aws_vpc.v.tags_all), "Team")`),
		"each instance has a required key": toM + "variable \"tags\" { default = {} }\n" +
			"resource \"aws_vpc\" \"v\" {\n for_each = data.a.b.c\n tags = merge(var.tags, { Owner = 1 })\n}\n" +
			assertion(`alltrue([for v in aws_vpc.v : contains(keys(v.tags), "Owner")])`),
		"the type converts":               toM + "variable \"tags\" { type = map(any) }\nresource \"aws_vpc\" \"v\" { tags = merge(var.tags, {}) }",
		"an output of the module differs": input + `output "o" { value = var.tags }`,
	} {
		t.Run(name, func(t *testing.T) {
			plan, _, _ := wrongly(t, archive)
			var got []string
			impact := Check(plan, plan.Issues()).Impact
			for _, c := range impact.Changes {
				got = append(got, c.Address+" "+c.Key)
			}
			want := []string{"aws_sns_topic.fine Team", "module.m.aws_vpc.v Team"}
			if strings.Contains(archive, "groups") {
				want = append(want, "module.m.module.r:groups.a.tags Team")
			}
			if plan.Stale() || !slices.Equal(got, want) {
				t.Errorf("withdrawn: %t; changes %q, want %q", plan.Stale(), got, want)
			}
		})
	}
}

func TestImpact(t *testing.T) {
	const toQ = "# aws_sqs_queue.q tags = "
	const repeated = "\n" + `resource "aws_sqs_queue" "q" { for_each = { a = 1, b = 2 } }`
	for name, tt := range map[string]struct{ archive, want string }{
		"turns that agree count once": {toQ + `{ Team = each.value > 0 ? "x" : "y" }` + repeated, "aws_sqs_queue.q"},
		"turns that differ are named": {toQ + "{ Team = each.key }" + repeated, `aws_sqs_queue.q["a"] aws_sqs_queue.q["b"]`},
		"a key that may have been there": {
			toQ + "local.shared\n" + `resource "aws_sqs_queue" "q" { tags = data.a.b.c ? local.shared : {} }`, "aws_sqs_queue.q",
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan, _, _ := wrongly(t, tt.archive)
			var got []string
			impact := Check(plan, plan.Issues()).Impact
			for _, c := range impact.Changes[1:] {
				got = append(got, c.Address)
			}
			if strings.Join(got, " ") != tt.want {
				t.Errorf("Team is added to %q, want %s", got, tt.want)
			}
		})
	}
}
