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
