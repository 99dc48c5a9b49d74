package remote

import (
	"slices"
	"strings"
	"testing"
)

const sample = list("" +
	"acme/net/aws\t1.0.0=aaaaaaa 2.0.0=bbbbbbb 2.9.0=ccccccc 2.10.0=ddddddd 3.0.0=eeeeeee\n" +
	"acme/net/aws//\t1.0.0\t2.9.0\taws\ttags\t\ttakes tags only from 2.10.0 on\n" +
	"acme/net/aws//\t2.10.0\t3.0.0\taws\ttags\n" +
	"acme/net/aws//modules/fleet\t2.10.0\t3.0.0\taws\ttags\n" +
	"acme/net/aws//modules/fleet\t2.9.0\t2.9.0\taws\ttags\texplicit\t\trolls instances\n" +
	"acme/net/aws//modules/new\t3.0.0\t3.0.0\taws\ttags\n" +
	"acme/net/aws//modules/old\t1.0.0\t2.0.0\taws\ttags\n" +
	"acme/net/aws//modules/rule\t1.0.0\t3.0.0\taws\r\n")

func TestLookupChoosesTheRelease(t *testing.T) {
	const (
		registry = "acme/net/aws"
		git      = "github.com/acme/terraform-aws-net"
		tooOld   = "takes tags only from 2.10.0 on"
		unplaced = "is pinned to no known release, and its tags input differs between releases"
	)
	for _, tt := range []struct{ source, version, caution string }{
		{registry, "", ""},
		{registry, "2.10.0", ""},
		{registry, "v2.10.0", ""},
		{registry, "2.9.0", tooOld},
		{registry, "~> 2.0", ""},
		{registry, "~> 2.9.0", tooOld},
		{registry, ">= 1.0, < 2.10", tooOld},
		{registry, "< 3, != 2.10.0", tooOld},
		{registry, "2.10.5", ""},
		{registry, "2.9.5", "was not checked at 2.9.5"},
		{registry, "~> 4.0", ""},
		{registry, "> 3.0.0", ""},
		{registry, "0.9.0", "was checked only from 1.0.0 on"},
		{registry, "< 1.0.0", "was checked only from 1.0.0 on"},
		{registry, "latest", unplaced},
		{registry, "> 3, < 2", unplaced},
		{registry + "//modules/old", "~> 2.0.0", ""},
		{registry + "//modules/old", "", "was removed after 2.0.0"},
		{registry + "//modules/new", "2.0.0", "was checked only from 3.0.0 on"},
		{git, "", ""},
		{git + "?ref=v2.10.0", "", ""},
		{git + "?ref=2.9.0", "", tooOld},
		{git + "?ref=tags/2.9.0", "", tooOld},
		{git + "?depth=1&ref=refs%2Ftags%2Fv2.9.0", "", tooOld},
		{git + "?ref=ddddddd", "", ""},
		{git + "?ref=" + strings.Repeat("C", 40), "", tooOld},
		{git + "?ref=1234567", "", unplaced},
		{git + "?ref=main", "", unplaced},
		{git + "//modules/old?ref=1234567", "", ""},
	} {
		got, known := sample.lookup(tt.source, tt.version)
		unverified := tt.caution == unplaced || strings.Contains(tt.caution, "checked") && !strings.HasSuffix(tt.caution, "1.0.0 on") // those have a caution of their own
		if want := (Module{Provider: "aws", Input: "tags", Caution: tt.caution, Unverified: unverified}); !known || got != want {
			t.Errorf("lookup(%q, %q) = %+v, %v; want %+v", tt.source, tt.version, got, known, want)
		}
	}
}

func TestLookupOfABranchAssumesTheWorst(t *testing.T) {
	got, _ := sample.lookup("github.com/acme/terraform-aws-net//modules/fleet?ref=main", "")
	if want := (Module{Provider: "aws", Input: "tags", Explicit: true, KnockOn: "rolls instances"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLookupReadsEverySpelling(t *testing.T) {
	for _, source := range []string{
		"acme/net/aws//modules/rule",
		"Acme/NET/aws//modules/rule/",
		"registry.terraform.io/acme/net/aws//modules/rule",
		"Registry.OpenTofu.org/acme/net/aws//./modules/rule",
		"github.com/acme/terraform-aws-net//modules/rule",
		"github.com/Acme/terraform-aws-net/modules/rule?ref=v3.0.0",
		"github.com/acme/terraform-aws-net.git//modules/rule",
		"git::github.com/acme/terraform-aws-net//modules/rule",
		"git::https://github.com/acme/terraform-aws-net.git//modules/rule?ref=v3.0.0&depth=1",
		"git::https://user:token@github.com/acme/terraform-aws-net//modules/rule",
		"git@github.com:acme/terraform-aws-net.git//modules/rule",
		"git::git@github.com:acme/terraform-aws-net.git//modules/rule?ref=v3.0.0",
		"git::ssh://git@github.com/acme/terraform-aws-net.git//modules/rule",
		"git::ssh://git@github.com:22/acme/terraform-aws-net//modules/rule",
	} {
		if got, known := sample.lookup(source, ""); !known || got != (Module{Provider: "aws"}) {
			t.Errorf("lookup(%q) = %+v, %v; want a module with nothing to tag", source, got, known)
		}
	}
}

func TestLookupKnowsNoOtherModule(t *testing.T) {
	for _, source := range []string{
		"", "/", "//", "git::", "?", "acme/net", "aaa/net/aws", "zzz/net/aws", "acme/net/aw",
		"./acme/net/aws",
		"acme/net/google",
		"acme/net/aws//modules",
		"acme/net/aws//modules/Rule",
		"acme/net/aws//../other",
		"acme/net/aws?ref=v3.0.0",
		"app.terraform.io/acme/net/aws",
		"github.com/acme/net/aws",
		"github.com/acme/aws-net",
		"github.com/fork/terraform-aws-net",
		"git::https://gitlab.com/acme/terraform-aws-net.git",
		"git::https://github.com.example.com/acme/terraform-aws-net.git",
		"git::https://github.com@example.com/acme/terraform-aws-net.git",
		"git@example.com:acme/terraform-aws-net.git",
		"https://github.com/acme/terraform-aws-net/archive/v3.0.0.zip",
		"hg::https://github.com/acme/terraform-aws-net",
	} {
		if got, known := sample.lookup(source, ""); known {
			t.Errorf("lookup(%q) = %+v; want unknown", source, got)
		}
	}
}

func TestSame(t *testing.T) {
	for _, tt := range []struct {
		written, recorded string
		want              bool
	}{
		{"acme/net/aws", "registry.terraform.io/acme/net/aws", true},
		{"Acme/net/aws//modules/a", "registry.opentofu.org/Acme/net/aws//modules/a", true},
		{"example.com/acme/net/aws", "example.com/acme/net/aws", true},
		{"github.com/o/r", "git::https://github.com/o/r.git", true},
		{"github.com/o/r//a?ref=v1", "git::https://github.com/o/r.git//a?ref=v1", true},
		{"github.com/o/r/a?ref=x/y", "git::https://github.com/o/r.git//a?ref=x%2Fy", true},
		{"git@example.com:o/r.git?ref=v1&depth=1", "git::ssh://git@example.com/o/r.git?depth=1&ref=v1", true},
		{"git::deploy@example.com:group/o/r.git", "git::ssh://deploy@example.com/group/o/r.git", true},
		{"bitbucket.org/o/r", "git::https://bitbucket.org/o/r.git", true},
		{"./a/../b/", "./b", true},
		{"https://example.com/a.zip", "https://example.com/a.zip", true},
		{"https://example.com/a.zip", "https://example.com/b.zip", false},
		{"acme/net/aws", "example.com/acme/net/aws", false},
		{"acme/net/aws", "registry.terraform.io/acme/net/aws//modules/a", false},
		{"acme/net/aws", "git::https://github.com/acme/terraform-aws-net.git", false},
		{"github.com/o/r?ref=v1", "git::https://github.com/o/r.git?ref=v2", false},
		{"github.com/o/r", "git::https://example.com/o/r.git", false},
		{"./b", "../b", false},
	} {
		if got := Same(tt.written, tt.recorded); got != tt.want {
			t.Errorf("Same(%q, %q) = %v", tt.written, tt.recorded, got)
		}
	}
}

func TestEveryLineOfTheListIsFound(t *testing.T) {
	lines := slices.Collect(strings.Lines(modules))
	if !slices.IsSorted(lines) {
		t.Fatal("modules.txt is not sorted")
	}
	for _, line := range lines {
		var f [8]string
		copy(f[:], strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
		if !strings.Contains(f[0], "//") {
			continue
		}
		want := Module{Provider: f[3], Input: f[4], Explicit: f[5] == "explicit", Caution: f[6], KnockOn: f[7]}
		for _, version := range f[1:3] {
			if got, known := list(modules).lookup(f[0], version); !known || got != want {
				t.Errorf("Lookup(%q, %q) = %+v, %v; want %+v", f[0], version, got, known, want)
			}
		}
	}
}

func FuzzLookup(f *testing.F) {
	f.Add("acme/net/aws//modules/old", "~> 2.0, != 2.0.1")
	f.Add("git::ssh://git@github.com:22/acme/terraform-aws-net.git//modules/rule?ref=v1.0.0", "")
	f.Fuzz(func(t *testing.T, source, version string) {
		m, known := sample.lookup(source, version)
		if known != (m.Provider == "aws") || known && !strings.Contains(strings.ToLower(source), "net") {
			t.Errorf("lookup(%q, %q) = %+v, %v", source, version, m, known)
		}
	})
}

func BenchmarkLookup(b *testing.B) {
	for b.Loop() {
		list(modules).lookup("terraform-aws-modules/vpc/aws", "~> 5.0")
	}
}

func TestLookupOfWellKnownModules(t *testing.T) {
	const rolls = "a tag change makes a new launch template version, which can replace running instances"
	aws := Module{Provider: "aws", Input: "tags"}
	for _, tt := range []struct {
		source, version string
		want            Module
	}{
		{"terraform-aws-modules/vpc/aws", "5.0.0", aws},
		{"terraform-aws-modules/ec2-instance/aws", "~> 6.0", aws},
		{"github.com/terraform-aws-modules/terraform-aws-vpc?ref=master", "", aws},
		{"terraform-aws-modules/iam/aws//modules/iam-assumable-role", "~> 5.0", aws},
		{"terraform-aws-modules/iam/aws//modules/iam-assumable-role", "", aws.withCaution("was removed after 5.60.0")},
		{"terraform-aws-modules/iam/aws//modules/iam-role", "5.60.0", aws.unverified("was checked only from 6.0.0 on")},
		{"terraform-aws-modules/s3-bucket/aws//modules/notification", "", Module{Provider: "aws"}},
		{"terraform-aws-modules/eks/aws", "~> 20.0", Module{Provider: "aws", Input: "tags", Explicit: true, KnockOn: rolls}},
		{"terraform-aws-modules/autoscaling/aws", "~> 4.0", Module{Provider: "aws", Input: "tags", Explicit: true, Caution: "its tags input is not a plain map"}},
		{"Azure/avm-res-keyvault-vault/azurerm", "0.9.1", Module{Provider: "azurerm", Input: "tags"}},
		{"cloudposse/s3-bucket/aws", "4.2.0", aws},
		{"cloudposse/label/null", "0.25.0", Module{}},
		{"terraform-google-modules/cloud-storage/google", "", Module{Provider: "google", Input: "labels"}},
		{"terraform-google-modules/kubernetes-engine/google", "", Module{Provider: "google", Input: "cluster_resource_labels"}},
		{"terraform-google-modules/vm/google//modules/instance_template", "", Module{Provider: "google", Input: "labels", Caution: "its labels replace google_compute_instance_template"}},
	} {
		if got, known := list(modules).lookup(tt.source, tt.version); !known || got != tt.want {
			t.Errorf("Lookup(%q, %q) = %+v, %v; want %+v", tt.source, tt.version, got, known, tt.want)
		}
	}
}
