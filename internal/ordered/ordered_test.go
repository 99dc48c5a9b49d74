package ordered

import (
	"slices"
	"testing"
)

func TestDistinctKeepsTheFirstOfEach(t *testing.T) {
	for _, copies := range []int{1, 20} {
		if got := Distinct(slices.Repeat([]int{3, 1, 3, 2}, copies)); !slices.Equal(got, []int{3, 1, 2}) {
			t.Errorf("%d copies: got %v", copies, got)
		}
	}
}

func TestClosureEndsAtACycle(t *testing.T) {
	next := func(n int) []int { return []int{n * 2 % 7} }
	if got := Closure([]int{1}, next); !slices.Equal(got, []int{1, 2, 4}) {
		t.Errorf("got %v", got)
	}
}

func TestGroupKeepsTheOrderOfFirstSight(t *testing.T) {
	keys, groups := Group([]int{5, 2, 3, 4}, func(n int) int { return n % 2 })
	if !slices.Equal(keys, []int{1, 0}) || !slices.Equal(groups[1], []int{5, 3}) {
		t.Errorf("got %v, %v", keys, groups)
	}
}
