package unknowngen

import "strings"

// row returns a type's line of the table.
func (a *argument) row() (row string, saysSomething bool) {
	usual, fields := a.shortestContents(inPlace)
	if usual != inPlace {
		fields = append([]string{string(usual) + "*"}, fields...)
	}
	row = strings.Join(append([]string{a.name}, fields...), " ")
	return row, row != a.name+" ?*"
}

// fields lists where an argument departs from the outcome that it inherits.
func (a *argument) fields(inherited outcome) (fields []string) {
	usual := a.outcome
	var contents []string
	isTooDeep := a.block != nil && a.depth == deepest
	if isTooDeep {
		usual = notKnown
	} else if len(a.within) > 0 {
		usual, contents = a.shortestContents(inherited)
	}
	if usual != inherited {
		fields = append(fields, string(usual)+a.path)
	}
	if a.outcome != usual {
		fields = append(fields, string(a.outcome)+a.path+".#")
	}
	return append(fields, contents...)
}

// shortestContents picks the outcome for a block's contents that leaves the fewest exceptions, and lists those.
func (a *argument) shortestContents(inherited outcome) (usual outcome, exceptions []string) {
	counts := map[outcome]int{}
	for _, inner := range a.all()[1:] {
		counts[inner.outcome]++
	}
	usual = inherited
	for _, candidate := range []outcome{notKnown, replaces, inPlace} {
		if counts[candidate] > counts[usual] {
			usual = candidate
		}
	}
	for _, inner := range a.within {
		exceptions = append(exceptions, inner.fields(usual)...)
	}
	return usual, exceptions
}
