package memo

import (
	"slices"
	"sync"
	"testing"
)

func TestEachAnswerIsWorkedOutOnce(t *testing.T) {
	var m Map[string, int]
	calls := 0
	count := func() int {
		calls++
		return calls
	}
	if got := [...]int{m.Of("a", count), m.Of("b", count), m.Of("a", count)}; got != [...]int{1, 2, 1} {
		t.Errorf("got %v", got)
	}
}

func TestAllWhoAskAtOnceGetOneAnswer(t *testing.T) {
	var s Shared[string, *int]
	answers := make([]*int, 8)
	var askers sync.WaitGroup
	for n := range answers {
		askers.Go(func() { answers[n] = s.Of("a", func() *int { return new(n) }) })
	}
	askers.Wait()
	if len(slices.Compact(answers)) != 1 {
		t.Errorf("got several answers: %v", answers)
	}
}
