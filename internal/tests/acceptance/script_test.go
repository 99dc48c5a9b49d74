//go:build acceptance && unix

package acceptance

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const (
	checkout    = "../../.."
	installHint = `run eval "$(.ci/tools)" first`
)

type commands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

// need fails rather than skips, so that a broken installation cannot pass.
func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatalf("%s is not on PATH; %s", program, installHint)
		}
	}
}

// inCheckout runs a program in the project's root and returns what it prints.
func inCheckout(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir = checkout
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}
