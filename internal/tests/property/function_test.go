//go:build acceptance

package property

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// The values that the evaluator's own test expects of functions are OpenTofu's.
func TestFunctionTable(t *testing.T) {
	const variables = `
variable "tags" {
  type    = map(string)
  default = { Env = "prod", team = "web" }
}
variable "none" {
  type    = map(string)
  default = {}
}
`
	table, err := os.ReadFile("../../terraform/eval/testdata/functions.txt")
	must(t, err)
	var expressions, wanted, encoded []string
	for line := range strings.Lines(string(table)) {
		if expression, want, isCase := strings.Cut(strings.TrimSpace(line), " => "); isCase && line[0] != '#' {
			expressions = append(expressions, expression)
			wanted = append(wanted, want)
			encoded = append(encoded, fmt.Sprintf("jsonencode(%s),\n", expression))
		}
	}
	dir := t.TempDir()
	write(t, dir, map[string]string{"empty.tfrc": "", "main.tf": variables + "locals {\nall = [\n" + strings.Join(encoded, "") + "]\n}\n"})
	tofu := exec.CommandContext(t.Context(), "tofu", "console", "-no-color")
	tofu.Dir = dir
	tofu.Env = []string{"HOME=" + dir, "TF_CLI_CONFIG_FILE=empty.tfrc"}
	tofu.Stdin = strings.NewReader(`join("\t", local.all)`)
	output, err := tofu.CombinedOutput()
	text, notQuoted := strconv.Unquote(strings.TrimSpace(string(output)))
	if err != nil || notQuoted != nil {
		t.Fatalf("tofu console: %v\n%s", err, output)
	}
	for i, got := range strings.Split(text, "\t") {
		if got != wanted[i] {
			t.Errorf("%s\nOpenTofu: %s\n   table: %s", expressions[i], got, wanted[i])
		}
	}
}
