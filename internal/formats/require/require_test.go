package require

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
)

const (
	aws    = "aws_vpc"
	role   = "aws_iam_role"
	azure  = "azurerm_resource_group"
	google = "google_project"
)

func typeOf(name string) catalog.Type {
	t, _ := catalog.New().Lookup(name, catalog.Version{})
	return t
}

func TestCovers(t *testing.T) {
	for globs, want := range map[string]bool{"": true, "aws_*": true, "google_* aws_vpc": true, "aws_vpc_*": false, "aws": false, "[": false} {
		if got := (Rule{Types: strings.Fields(globs)}).Covers(aws); got != want {
			t.Errorf("%q: got %v, want %v", globs, got, want)
		}
	}
}

func TestKeyFor(t *testing.T) {
	for _, test := range []struct{ resourceType, key, want string }{
		{aws, "Cost Center", "Cost Center"},
		{google, "Cost Center", "cost_center"},
		{google, "1st", "1st"},
	} {
		if got := (Rule{Key: test.key}).KeyFor(typeOf(test.resourceType)); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestFindAndNearMiss(t *testing.T) {
	for _, test := range []struct{ resourceType, key, keys, found, near string }{
		{aws, "Owner", "Name Owner owner", "Owner", ""},
		{aws, "Owner", "Name owner", "", "owner"},
		{aws, "Owner", "Onwer", "", "Onwer"},
		{aws, "Owner", "Owners owner", "", "owner"},
		{aws, "Owner", "owner OWNER", "", "OWNER"},
		{aws, "Owner", "Other Order", "", ""},
		{aws, "Team", "Name Tier", "", ""},
		{aws, "App", "Api", "", ""},
		{aws, "CostCenter", "cost-centre", "", "cost-centre"},
		{aws, "Environment", "Envronment", "", "Envronment"},
		{aws, "Owner", "", "", ""},
		{role, "Owner", "owner", "owner", ""},
		{azure, "Owner", "OWNER", "OWNER", ""},
		{azure, "Owner", "owner Owner", "Owner", ""},
		{google, "CostCenter", "costcenter", "costcenter", ""},
		{google, "CostCenter", "CostCenter", "", "CostCenter"},
		{google, "CostCenter", "cost_center", "", "cost_center"},
	} {
		rule := Rule{Key: test.key}
		resourceType := typeOf(test.resourceType)
		keys := strings.Fields(test.keys)
		key, found := rule.Find(resourceType, keys)
		if near := rule.NearMiss(resourceType, keys); key != test.found || found != (test.found != "") || near != test.near {
			t.Errorf("%+v: found %q (%v), near %q", test, key, found, near)
		}
	}
}

func TestCheckValue(t *testing.T) {
	stages := Rule{OneOf: []string{"prod", "Stage"}}
	longStages := Rule{OneOf: []string{"production", "stage", "test"}}
	digits := Rule{Pattern: regexp.MustCompile(`\d{3}`)}
	both := Rule{OneOf: []string{"Prod", "dev"}, Pattern: regexp.MustCompile(`^[A-Z]`)}
	for _, test := range []struct {
		rule                                     Rule
		resourceType, value, problem, suggestion string
	}{
		{Rule{}, aws, "x", "", ""},
		{Rule{}, aws, "", "is blank", ""},
		{stages, aws, " \t", "is blank", ""},
		{stages, aws, "Stage", "", ""},
		{stages, aws, "prdo", "is not one of prod, Stage", "prod"},
		{stages, aws, "prod ", "is not one of prod, Stage", "prod"},
		{stages, azure, "stage", "is not one of prod, Stage", "Stage"},
		{stages, aws, "secret", "is not one of prod, Stage", ""},
		{stages, google, "stage", "", ""},
		{stages, google, "Stage", "is not one of prod, stage", "stage"},
		{longStages, aws, "prod", "is not one of production, stage, test", "production"},
		{longStages, aws, "prdo", "is not one of production, stage, test", "production"},
		{longStages, aws, "testing", "is not one of production, stage, test", "test"},
		{longStages, aws, "dev", "is not one of production, stage, test", ""},
		{digits, aws, "cc-1234", "", ""},
		{digits, aws, "cc-12", `does not match \d{3}`, ""},
		{both, aws, "dev", "does not match ^[A-Z]", ""},
		{both, google, "prod", "", ""},
	} {
		problem, suggestion := test.rule.CheckValue(typeOf(test.resourceType), test.value)
		if problem != test.problem || suggestion != test.suggestion {
			t.Errorf("%+v: got %q, %q", test, problem, suggestion)
		}
	}
}
