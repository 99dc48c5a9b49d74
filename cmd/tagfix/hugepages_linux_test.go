package main

import (
	"syscall"
	"testing"
)

func TestNoHeapIsReservedUnderALimit(t *testing.T) {
	for _, resource := range []int{syscall.RLIMIT_DATA, syscall.RLIMIT_AS} {
		var was syscall.Rlimit
		if err := syscall.Getrlimit(resource, &was); err != nil {
			t.Fatal(err)
		}
		// It is too high to hinder the other tests.
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: min(was.Cur, 1<<60), Max: was.Max}); err != nil {
			t.Fatal(err)
		}
		if !reservingMayFail() {
			t.Errorf("limit %d goes unnoticed", resource)
		}
		if err := syscall.Setrlimit(resource, &was); err != nil {
			t.Fatal(err)
		}
	}
}
