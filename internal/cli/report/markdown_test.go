package report

import (
	"strings"
	"testing"
)

func TestProse(t *testing.T) {
	for text, want := range map[string]string{
		`it's "plain" (3 well-known words).`:    `it's "plain" (3 well-known words).`,
		"ask @octocat about #12, or GH-12":      "ask `@octocat` about `#12`, or `GH-12`",
		"see https://example.com; or a@b.co":    "see `https://example.com`; or `a@b.co`",
		"<b>x</b> ![a](b) &amp; :smile: *a* $x": "`<b>x</b> ![a](b) &amp; :smile: *a* $x`",
		"see www.":                              "see `www`.",
		"a `b` c":                               "a ```` `b` ```` c",
		"`````":                                 "```` \\x60\\x60\\x60\\x60` ````",
		"a\n# b":                                "`a\\n#` b",
	} {
		wantText(t, prose(text), want)
	}
}

func TestDiffCannotLeaveItsFence(t *testing.T) {
	wantCount(t, diffBlock([]byte("@@ -1 +1 @@\n "+strings.Repeat("`", 300)+"\n")), fence, 2)
}

func TestCommentFitsGitHub(t *testing.T) {
	long := filledWith(strings.Repeat("\x1b ` a ", 1000))
	for range 9 {
		long.Findings = append(long.Findings, long.Findings...)
		long.Errors = append(long.Errors, long.Errors...)
		long.Keys = append(long.Keys, long.Keys...)
		long.Changes = append(long.Changes, long.Changes...)
	}
	for _, r := range []*Report{monorepo(), long} {
		for _, o := range []Options{{}, {Verbose: true}} {
			got := render(t, "markdown", r, o)
			if len(got) > 62000 || !strings.HasSuffix(got, "to see the whole diff.\n\n</details>\n") {
				t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-80:])
			}
		}
	}
	got := render(t, "markdown", monorepo(), Options{})
	wantCount(t, got, "- and 1480 more\n", 3)
}
