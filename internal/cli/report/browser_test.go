//go:build acceptance && unix

package report

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// A browser is one tab of headless Chromium, driven over the DevTools protocol's pipe.
type browser struct {
	t        *testing.T
	requests *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
}

type params map[string]any

func startBrowser(t *testing.T) *browser {
	fromTest, requests, err := os.Pipe()
	must(t, err)
	replies, toTest, err := os.Pipe()
	must(t, err)
	must(t, replies.SetReadDeadline(time.Now().Add(5*time.Minute)))
	profile, err := os.MkdirTemp("", "tagfix-chromium")
	must(t, err)
	cmd := exec.Command("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--user-data-dir="+profile)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // It does not start as root otherwise.
	}
	cmd.ExtraFiles = []*os.File{fromTest, toTest}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		_ = os.RemoveAll(profile) // Its other processes may still be ending.
	})
	must(t, fromTest.Close())
	must(t, toTest.Close())

	b := &browser{t: t, requests: requests, replies: bufio.NewReader(replies)}
	target := b.call("Target.createTarget", params{"url": "about:blank"}).TargetID
	b.session = b.call("Target.attachToTarget", params{"targetId": target, "flatten": true}).SessionID
	return b
}

type callResult struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
}

func (b *browser) call(method string, p params) callResult {
	b.t.Helper()
	b.lastID++
	request := params{"id": b.lastID, "method": method, "params": p}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	encoded, err := json.Marshal(request)
	must(b.t, err)
	_, err = b.requests.Write(append(encoded, 0))
	must(b.t, err)
	for {
		message, err := b.replies.ReadBytes(0)
		must(b.t, err)
		var reply struct {
			ID     int
			Result callResult
			Error  json.RawMessage
		}
		must(b.t, json.Unmarshal(message[:len(message)-1], &reply))
		if reply.Error != nil || reply.Result.ExceptionDetails != nil {
			b.t.Fatalf("%s: %s", method, message)
		}
		if reply.ID == b.lastID {
			return reply.Result
		}
	}
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	return b.call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}).Result.Value
}

func (b *browser) want(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b *browser) open(r *Report) { b.show(render(b.t, "html", r, Options{Verbose: true})) }

func (b *browser) show(page string) {
	path := filepath.Join(b.t.TempDir(), "report.html")
	must(b.t, os.WriteFile(path, []byte(page), 0o644))
	b.call("Page.navigate", params{"url": "file://" + path})
	for b.eval("document.readyState + decodeURI(location.pathname)") != "complete"+path {
		time.Sleep(10 * time.Millisecond)
	}
}

// fill types text over what a field holds.
func (b *browser) fill(selector, text string) {
	b.eval("(e => { e.focus(); e.select() })(document.querySelector('" + selector + "'))")
	b.call("Input.insertText", params{"text": text})
}

// choose picks a menu's option by its first letter.
func (b *browser) choose(selector, letter string) {
	b.eval("document.querySelector('" + selector + "').focus()")
	b.call("Input.dispatchKeyEvent", params{"type": "char", "text": letter})
}

func (b *browser) emulate(width int, scheme string) {
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": 1500, "deviceScaleFactor": 1, "mobile": false})
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}})
}

// screenshot keeps a picture where "go test -artifacts" says.
func (b *browser) screenshot(name string) {
	must(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), b.call("Page.captureScreenshot", params{}).Data, 0o644))
}
