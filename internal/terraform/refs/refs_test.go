package refs_test

import (
	"slices"
	"testing"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

const code = `
resource "aws_sqs_queue" "one" { tags = {} }
resource "aws_sqs_queue" "many" {
  for_each = { a = 1 }
}
locals {
  dotted    = aws_sqs_queue.one.tags
  bracketed = aws_sqs_queue.one["tags"]
  whole     = aws_sqs_queue.one
  splat     = aws_sqs_queue.one[*].tags
  id        = aws_sqs_queue.one.id
  keyed     = aws_sqs_queue.many["a"].tags
  keyed_id  = aws_sqs_queue.many["tags"].id
  box       = { inner = "text" }
}
module "pass" {
  source = "./pass"
  given  = local.box
}
resource "terraform_data" "last" {
  for_each   = { one = module.pass.same }
  input      = each.value["inner"]
  depends_on = [aws_sqs_queue.one]
}
-- pass/main.tf --
variable "given" {}
output "same" { value = var.given }
`

func namesOf(attrs []*syntax.Attr) []string {
	return ordered.Set(ordered.Map(attrs, func(a *syntax.Attr) string { return a.Name }))
}

func TestReadersOfAnAttribute(t *testing.T) {
	m := loadtest.Module(t, loadtest.Group(t, code), ".")
	for resource, want := range map[string][]string{
		"one":  {"bracketed", "dotted", "splat", "whole"},
		"many": {"keyed"},
	} {
		name := refs.Name{Module: m, Ref: syntax.Ref{Root: "aws_sqs_queue", Name: resource}, Attribute: "tags"}
		if got := namesOf(name.Readers()); !slices.Equal(got, want) {
			t.Errorf("%s is read by %v, want %v", name, got, want)
		}
	}
}

func TestBothWaysThroughACallAndAForEach(t *testing.T) {
	m := loadtest.Module(t, loadtest.Group(t, code), ".")
	readers := refs.Name{Module: m, Ref: syntax.Local("box")}.Downstream()
	if got := namesOf(readers); !slices.Equal(got, []string{"for_each", "given", "input"}) {
		t.Fatalf("local.box is read by %v", got)
	}

	input := m.Resource(syntax.Ref{Root: "terraform_data", Name: "last"}).Attr("input")
	leaves := refs.Follow(m, input, input.Expr())
	if len(leaves) != 1 || leaves[0].Attr != m.Local("box") || !slices.Equal(leaves[0].Keys, []string{"inner"}) {
		t.Errorf("the input stands for %+v", leaves)
	}
}
