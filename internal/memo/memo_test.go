package memo

import "testing"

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
