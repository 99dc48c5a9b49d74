package diag

import (
	"fmt"
	"testing"

	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
)

func TestPlaces(t *testing.T) {
	m := loadtest.Group(t, `locals { a = 1 }
resource "aws_vpc" "a" {
  cidr_block = "x"
}
variable "v" {}
-- override.tf --
resource "aws_vpc" "a" { tags = {} }
-- terraform.tfvars --
v = 1
`).Modules[0]
	vpc := m.Resources[0].Decl
	for _, tt := range []struct {
		d    *Diagnostic
		want string
	}{
		{At(vpc), "main.tf:2 aws_vpc.a"},
		{AtBlockOf(vpc, nil), "main.tf:2 aws_vpc.a"},
		{AtBlockOf(vpc, vpc.Attr("tags")), "override.tf:1 aws_vpc.a"},
		{AtAttr(m, vpc.Attr("cidr_block")), "main.tf:3 aws_vpc.a"},
		{AtAttr(m, m.Local("a")), "main.tf:1 local.a"},
		{AtAttr(m, m.ValuesOf("v")[0]), "terraform.tfvars:1 var.v"},
	} {
		line, _ := tt.d.File.Position(tt.d.Offset)
		if got := fmt.Sprintf("%s:%d %s", tt.d.File.Path, line, tt.d.Address); got != tt.want {
			t.Errorf("got %s, want %s", got, tt.want)
		}
	}
}

func TestNotFixedTakesTheBlockersRule(t *testing.T) {
	d := new(Diagnostic).Says(MissingKey, "lacks %s", QuoteAll([]string{"a", "5%"})).NotFixed(HeldBack.Blocks("it is full").About("aws_vpc.a"))
	const want = `lacks "a", "5%"; not fixed: that would reach aws_vpc.a, and it is full`
	if d.Rule != HeldBack || d.Severity != Warning || d.Text() != want {
		t.Errorf("got %s, %s: %s", d.Rule.Name, d.Severity, d.Text())
	}
}
