package eval_test

import "testing"

const markedValues = prelude + `
variable "brief" {
  default   = "e"
  ephemeral = true
}
ephemeral "random_password" "p" {}
locals { m = { a = var.secret, b = "x" } }
resource "aws_vpc" "one" { tags = local.m }
resource "aws_vpc" "plain" { tags = { b = "x" } }
resource "aws_vpc" "open" { tags = sensitive(local.u) }
resource "aws_vpc" "counted" {
  count = 2
  tags  = local.m
}
resource "aws_vpc" "none" {
  count = 0
  tags  = local.m
}
resource "google_x" "each" {
  for_each = { k = local.m }
  labels   = each.value
}
resource "aws_vpc" "ignored" {
  tags = local.m
  lifecycle { ignore_changes = [tags] }
}
module "one" {
  source = "./m"
  v      = local.m
}
module "each" {
  source   = "./m"
  for_each = local.u
  v        = local.m
}
`

const markedModule = `
variable "v" { type = map(string) }
resource "aws_vpc" "v" { tags = var.v }
output "v" { value = var.v }
output "whole" { value = aws_vpc.v }
output "id" { value = aws_vpc.v.id }
output "secret" {
  value     = "x"
  sensitive = true
}
output "brief" {
  value     = "x"
  ephemeral = true
}
`

func TestMarks(t *testing.T) {
	type holds struct{ sensitive, ephemeral bool }
	for want, expressions := range map[holds][]string{
		{}: {
			`local.u`, `local.m.b`, `keys(local.m)`, `length(local.m)`, `[for k, v in local.m : k]`, `can(var.secret)`,
			`merge(local.m, { a = "y" })`, `merge(local.m, local.u).c`, `lookup(local.m, "b", var.secret)`, `try(local.m.b, var.secret)`,
			`true ? { a = "x" } : local.m`, `nonsensitive(var.secret)`, `nonsensitive(merge(sensitive({ a = 1 }), { b = 2 }))`,
			`nonsensitive({ for k, v in sensitive({ a = 1 }) : k => v })`,
			`ephemeralasnull({ a = [var.brief] })`, `issensitive(var.secret)`, `element([var.secret, "x"], 1)`,
			`aws_vpc.one.tags_all`, `aws_vpc.one.id`, `aws_vpc.one.tags.b`, `aws_vpc.plain`, `aws_vpc.none[*].tags`,
			`aws_vpc.counted[*].id`, `aws_vpc.counted[0].tags.b`, `aws_vpc.counted[local.u].tags_all`, `aws_vpc.one[*].id`,
			`values(google_x.each)[*].id`, `{ for k, r in google_x.each : k => r.id }`, `element(aws_vpc.counted, 0).id`,
			`one(aws_vpc.counted).id`, `concat(aws_vpc.counted, [aws_vpc.one])[*].id`, `flatten([aws_vpc.counted])[0].id`,
			`module.one.id`, `module.one.v.b`, `module.one.whole.id`, `module.each["a"].id`, `[for m in module.each : m.id]`,
		},
		{sensitive: true}: {
			`var.secret`, `sensitive(local.u)`, `[[{ k = local.m }]]`, `"${local.u}-${var.secret}"`, `"%{for v in local.m}${v}%{endfor}"`,
			`merge(local.m, local.u)`, `merge({ k = local.m }, local.u)`, `merge(concat([local.m], local.u)...)`, `values(local.m)`,
			`{ (local.u) = var.secret }`, `{ (var.secret) = 1 }`, `local.m[local.u]`, `lookup(local.u, "a", var.secret)`,
			`{ for k, v in local.m : k => v }`, `{ for k, v in local.m : k => 1 if v != "" }`, `[for x in local.u : var.secret]`,
			`[for v in local.m : v if local.maybe]`, `local.maybe ? [var.secret] : []`, `true ? "x" : var.secret`, `local.m == {}`,
			`jsonencode([local.u, local.m])`, `templatefile("x", local.m)`, `coalesce(local.u, local.m)`, `toset([local.m])`,
			`zipmap(local.u, [var.secret])`, `nonsensitive(local.m)`, `try(local.u.a, local.m)`,
			`aws_vpc.one.tags`, `aws_vpc.one.tags.a`, `aws_vpc.one`, `aws_vpc.one[*].tags`, `aws_vpc.open.tags`, `aws_vpc.ignored.tags`,
			`aws_vpc.counted`, `aws_vpc.counted[0].tags`, `aws_vpc.counted[*].tags`, `aws_vpc.counted.*.tags`, `one(aws_vpc.counted[*].tags)`,
			`google_x.each["k"].labels`, `values(google_x.each)[*].labels`, `{ for k, r in google_x.each : k => r.labels }`,
			`try(aws_vpc.counted[0].tags, null)`, `lookup(aws_vpc.ignored.tags, "a", "")`,
			`module.one.v`, `module.one.whole`, `module.one.secret`, `module.each["a"].v`, `[for m in module.each : m.whole.tags]`,
		},
		{ephemeral: true}: {
			`var.brief`, `{ a = upper(var.brief) }`, `nonsensitive(sensitive(var.brief))`, `ephemeral.random_password.p.result`,
			`module.one.brief`,
		},
		{true, true}: {`"${var.secret}${var.brief}"`, `module.one`, `module.each`},
	} {
		for _, expression := range expressions {
			in := loadFiles(t, files{"main.tf": markedValues + "locals {\nit = " + expression + "\n}\n", "m/main.tf": markedModule})
			v := in.Lookup("local.it")
			if got := (holds{v.HoldsSensitive(), v.HoldsEphemeral()}); got != want {
				t.Errorf("%s = %s: got %+v, want %+v", expression, show(v), got, want)
			}
		}
	}
}
