//go:build unix

package bench

import (
	"os"
	"runtime"
	"syscall"
)

// peakBytes is never below this program's own peak on Linux, which is why trees are streamed to disk.
func peakBytes(state *os.ProcessState) int64 {
	unit := int64(1024)
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return unit * int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It has 32 bits on some systems.
}
