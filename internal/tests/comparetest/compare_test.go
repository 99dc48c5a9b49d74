package comparetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/terraform/load"
)

const code = `
variable "tags" {
  default = { Stage = "prd" }
  validation {
    condition     = length(var.tags) < 2
    error_message = "Too many."
  }
}
resource "aws_sqs_queue" "a" {
  for_each = toset(["x"])
  name     = "${each.key}-${var.tags.Stage}"
  tags     = merge(var.tags, { Own = "a" })
}
`

func TestHarm(t *testing.T) {
	take := func(text string) Snapshot {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return Take(t, load.Request{Dir: dir, Paths: []string{"./..."}})
	}
	for _, test := range []struct{ old, new, want string }{
		{`Own = "a"`, `Own = "b"`, ""},
		{`"prd"`, `"prod"`, `was "x-prd", and is "x-prod"`},
		{`Stage = "prd"`, `Stage = "prd", New = "n"`, `was "true", and is "false"`},
		{`["x"]`, `["x", "y"]`, "for_each"},
		{`  tags  `, "  delay_seconds = 1\n  tags", "delay_seconds #1"},
	} {
		harm := strings.Join(Harm(take(code), take(strings.Replace(code, test.old, test.new, 1))), "\n")
		if !strings.Contains(harm, test.want) || (test.want == "") != (harm == "") {
			t.Errorf("%s to %s: got %q, want %q", test.old, test.new, harm, test.want)
		}
	}
}
