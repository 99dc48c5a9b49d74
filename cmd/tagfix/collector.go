package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector collects garbage only at a fixed size while little of the heap is
// live, and at about double the live size after that. Nearly all that a run allocates
// is short-lived, so the default pace collects dozens of times for nothing.
func paceCollector() {
	const roomy = 220 << 20
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(max(roomy, 2*int64(live[0].Value.Uint64())))
	// This runs after the next collection.
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
