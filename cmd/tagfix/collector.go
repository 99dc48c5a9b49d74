package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// roomyHeap is how much memory a run may take before it has to be frugal.
const roomyHeap = 220 << 20

// paceCollector collects garbage less often than Go would while the heap is small,
// since nearly all that a run allocates is short-lived, and more often once it is large.
// The limit never falls: memory that a run has had once may as well be used.
func paceCollector(limit int64) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/unused:bytes"}}
	metrics.Read(samples)
	// The limit also counts the gaps between objects. Without room for them the collector never rests.
	live := int64(samples[0].Value.Uint64())
	gaps := int64(samples[1].Value.Uint64())
	limit = max(limit, live*3/2+gaps)
	debug.SetGCPercent(1000)
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new([64]byte), paceCollector, limit) // it runs after the next collection
}
