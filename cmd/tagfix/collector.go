package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector collects garbage less often than Go would while the heap is small,
// since nearly all that a run allocates is short-lived, and more often once it is large.
func paceCollector() {
	const roomy = 220 << 20
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(1000)
	debug.SetMemoryLimit(max(roomy, int64(live[0].Value.Uint64())*3/2))
	// This runs after the next collection.
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
