package bench

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

// patience ends a run that has blown up.
const patience = 3 * time.Minute

type sample struct {
	wall, cpu time.Duration
	peakBytes int64 // 0 where the system does not tell
}

// fastest returns the times of the fastest run, and the memory of the largest.
// Any exit code but 0 and okCode is an error, so that giving up early cannot pass for speed.
func fastest(runs, okCode int, dir, program string, args ...string) (sample, error) {
	var best sample
	for range runs {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		cmd := exec.CommandContext(ctx, program, args...)
		var stderr bytes.Buffer
		cmd.Dir, cmd.Stderr = dir, &stderr
		start := time.Now()
		err := cmd.Run()
		wall := time.Since(start)
		cancel()
		if err != nil && cmd.ProcessState.ExitCode() != okCode {
			return best, fmt.Errorf("%w after %.1f s\n%s", err, wall.Seconds(), stderr.Bytes()[max(0, stderr.Len()-1000):])
		}
		if best.wall == 0 || wall < best.wall {
			best.wall, best.cpu = wall, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
		}
		best.peakBytes = max(best.peakBytes, peakBytes(cmd.ProcessState))
	}
	return best, nil
}

func (b *bench) baseline() (sample, error) {
	tofu, err := exec.LookPath(b.tofu)
	if err == nil {
		tofu, err = filepath.Abs(tofu)
	}
	if err != nil {
		return sample{}, fmt.Errorf("%w; install OpenTofu, or name it with -tofu", err)
	}
	const unformatted = 3
	return fastest(b.runs, unformatted, b.dir, tofu, "fmt", "-check", "-recursive", "-write=false")
}

func (b *bench) timeTagfix(dir string, args ...string) (sample, error) {
	const pending = 1
	return fastest(b.runs, pending, dir, b.tagfix, args...)
}
