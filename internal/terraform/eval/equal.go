package eval

// equal returns want if a and b are equal, and its opposite if they are not.
func (f *frame) equal(a, b *Value, want bool) *Value {
	if a.Kind == failed || b.Kind == failed {
		return failure()
	}
	if same, known := f.same(a, b, maxNesting); known {
		return boolean(same == want)
	}
	return unknown()
}

// same reports whether two values are equal, and whether that is known.
func (f *frame) same(a, b *Value, depth int) (same, known bool) {
	switch {
	case a.Kind == Null || b.Kind == Null:
		return a.Kind == b.Kind, !a.vague() && !b.vague()
	case a.Kind == Unknown || b.Kind == Unknown:
		return false, apart(a, b)
	case a.vague() || b.vague():
		return false, false
	case a.Kind != b.Kind:
		return false, true
	case a.Kind == Scalar:
		return sameScalars(a, b)
	case depth == 0 || !f.spend(a.count()+b.count()):
		return false, false
	case a.size().below(b.size()) || b.size().below(a.size()):
		return false, true
	}

	// A list never equals a tuple, whatever they hold. So equal elements prove nothing unless the types are known.
	shapesKnown := a.knownShape() != anyShape && b.knownShape() != anyShape
	if shapesKnown && (a.shape != b.shape || a.set != b.set) {
		return false, true
	}
	if !a.size().exact() || !b.size().exact() || a.set != b.set {
		return false, false
	}
	same, known = f.sameElements(a, b, depth)
	return same, known && (shapesKnown || !same)
}

func sameScalars(a, b *Value) (same, known bool) {
	if a.text != b.text {
		return false, a.text != "-0" && b.text != "-0"
	}
	return a.scalar == b.scalar, !a.loose && !b.loose
}

// sameElements compares two collections of one kind and size.
func (f *frame) sameElements(a, b *Value, depth int) (same, known bool) {
	known = true
	for i := range a.count() {
		var x, y *Value
		switch {
		case a.Kind == List:
			x = a.Items[i]
			y = b.Items[i]
		case a.Entries[i].Key != b.Entries[i].Key:
			return false, true
		default:
			x = a.Entries[i].Value
			y = b.Entries[i].Value
		}
		alike, sure := f.same(x.inside(a), y.inside(b), depth-1)
		if sure && !alike {
			return false, true
		}
		untypedNull := x.Kind == Null && a.shape != ofStrings // its type counts, and is not followed
		known = known && sure && !untypedNull
	}
	return known, known
}
