//go:build acceptance && unix

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tagfix/tagfix/internal/tests/scripttest"
)

func TestOpenTofu(t *testing.T) {
	t.Parallel()
	need(t, "tofu", "terragrunt", "moto_server", "aws")
	mirror := os.Getenv("TAGFIX_PROVIDER_MIRROR")
	if mirror == "" {
		t.Fatalf("TAGFIX_PROVIDER_MIRROR is not set; %s", installHint)
	}
	bin := t.TempDir()
	inCheckout(t, "go", "build", "-o", bin, "./cmd/tagfix")

	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/opentofu",
		RequireExplicitExec: true,
		Cmds:                commands{"exits": scripttest.Exits, "moto": moto, "planned": planned},
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			config := filepath.Join(home, ".tofurc")
			// A provider's socket goes in TMPDIR, and the path of a socket must be short.
			env.Setenv("TMPDIR", "/tmp")
			env.Setenv("HOME", home)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("TF_CLI_CONFIG_FILE", config)
			env.Setenv("TF_CLI_ARGS", "-no-color")
			env.Setenv("TF_INPUT", "0")
			env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			if err := os.Mkdir(home, 0o700); err != nil {
				return err
			}
			// With no "direct" block, the mirror is the only place that providers come from.
			return os.WriteFile(config, fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror), 0o600)
		},
	})
}
