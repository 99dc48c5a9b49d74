//go:build acceptance && unix

package acceptance

import (
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// moto starts an empty mock of AWS for the rest of the script, and points the
// provider and the AWS CLI at it. Until then they have no credentials.
func moto(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) > 0 {
		ts.Fatalf("usage: moto")
	}
	log, err := os.Create(ts.MkAbs(".moto.log"))
	ts.Check(err)
	server := exec.Command("moto_server", "--host", "127.0.0.1", "--port", "0")
	server.Env = []string{"HOME=" + ts.Getenv("HOME"), "PATH=" + ts.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true"}
	server.Stdout = log
	server.Stderr = log
	ts.Check(server.Start())
	ts.Defer(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	ts.Check(log.Close())

	address := regexp.MustCompile(`(http://127\.0\.0\.1:[1-9]\d*)\s`)
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if match := address.FindStringSubmatch(ts.ReadFile(log.Name())); match != nil {
			ts.Setenv("AWS_ENDPOINT_URL", match[1])
			ts.Setenv("AWS_ACCESS_KEY_ID", "testing")
			ts.Setenv("AWS_SECRET_ACCESS_KEY", "testing")
			ts.Setenv("AWS_REGION", "us-east-1")
			return
		}
	}
	ts.Fatalf("moto did not start:\n%s", ts.ReadFile(log.Name()))
}
