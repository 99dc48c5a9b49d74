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
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/unused:bytes"}}
	metrics.Read(samples)
	// The limit also counts the gaps that a shrinking heap leaves. Without room for them the collector never rests.
	live, gaps := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64())
	debug.SetGCPercent(1000)
	debug.SetMemoryLimit(max(roomy, live*3/2+gaps))
	// This runs after the next collection.
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
