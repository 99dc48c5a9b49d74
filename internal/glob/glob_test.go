package glob

import "testing"

func TestMatching(t *testing.T) {
	for _, tt := range []struct {
		glob, name        string
		asType, asAddress bool
	}{
		{"aws_*", "aws_sqs_queue", true, true},
		{"aws_s?s_queue", "aws_sqs_queue", true, true},
		{"aws_sqs", "aws_sqs_queue", false, false},
		{"aws_[s]qs_queue", "aws_sqs_queue", true, false},
		{"aws_[^s]qs_queue", "aws_sqs_queue", false, false},
		{"aws_[", "aws_[", false, true},
		{`module.a["x"].*`, `module.a["x"].aws_vpc.main`, false, true},
		{"acme/*", "acme/vpc/aws", false, true},
		{`a\b`, `a\b`, false, true},
	} {
		globs := []string{"other", tt.glob}
		asType := Type(globs, tt.name)
		asAddress := Address(globs, tt.name)
		if asType != tt.asType || asAddress != tt.asAddress {
			t.Errorf("%+v: got %t as a type, %t as an address", tt, asType, asAddress)
		}
	}
}

func TestMalformed(t *testing.T) {
	for glob, want := range map[string]string{"aws_[s]qs_*": "", "aws_[s": "aws_[s", `aws\`: `aws\`} {
		if got := Malformed([]string{"aws_*", glob}); got != want {
			t.Errorf("%s: got %q, want %q", glob, got, want)
		}
	}
}

func TestPath(t *testing.T) {
	for _, c := range []struct {
		glob, name string
		want       bool
	}{
		{"a/*.tf", "a/main.tf", true},
		{"a/*.tf", "b/a/main.tf", false},
		{"old", "teams/old/main.tf", true},
		{"./old", "teams/old/main.tf", false},
		{"./old/...", "old/main.tf", true},
		{"/p/sub/../old", "/p/old/main.tf", true},
		{"/p/teams/*", "/p/teams/a/x/main.tf", true},
		{"/p/teams/b/old", "/p/teams/a/old/main.tf", false},
		{"/p/{a/{x,y},b/z}/*.tf", "/p/a/y/main.tf", true},
		{Escape("/p/x[1]{a,b}*") + "/a", "/p/x[1]{a,b}*/a/main.tf", true},
		{Escape("/p/x[1]") + "/a", "/p/x1/a/main.tf", false},
	} {
		if got := Path(c.glob, c.name); got != c.want {
			t.Errorf("%q on %q: got %v", c.glob, c.name, got)
		}
	}
}
