package main

import (
	"runtime"
	"syscall"
)

// preferHugePages asks for large pages for the heap that a run will fill. With small ones, a seventh of its time goes on page faults.
// The range is only reserved, so a small run does not take up its memory.
func preferHugePages() {
	if reservingMayFail() {
		return
	}
	_ = syscall.Madvise(make([]byte, roomyHeap), syscall.MADV_HUGEPAGE) // it is only advice
	runtime.GC()                                                        // frees the range for the heap, which keeps the advice
}

// reservingMayFail reports whether ulimit bounds the memory that the process reserves. Go cannot recover from a refusal.
func reservingMayFail() bool {
	const unlimited = ^uint64(0)
	for _, resource := range []int{syscall.RLIMIT_DATA, syscall.RLIMIT_AS} {
		var limit syscall.Rlimit
		if err := syscall.Getrlimit(resource, &limit); err != nil || limit.Cur != unlimited {
			return true
		}
	}
	return false
}
