package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// roomyHeap is how much memory any run may take.
	roomyHeap = 220 << 20
	// largeHeap is what a run gets once it outgrows that. If it grew little by little, it would collect all the time and end up as large.
	largeHeap = 335 << 20
)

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
	if live > roomyHeap*2/3 {
		limit = max(limit, largeHeap)
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new([64]byte), paceCollector, limit) // it runs after the next collection
}
