package eval

// A memo is a map that costs nothing while it is empty, and little while it is small. A tree has several for each instance.
type memo[K comparable, V any] struct{ *memoStore[K, V] }

type memoStore[K comparable, V any] struct {
	few  []memoEntry[K, V]
	many map[K]V
}

type memoEntry[K comparable, V any] struct {
	key   K
	value V
}

func (m *memo[K, V]) get(key K) (value V, found bool) {
	if m.memoStore == nil {
		return value, false
	}
	for i := range m.few {
		if m.few[i].key == key {
			return m.few[i].value, true
		}
	}
	value, found = m.many[key]
	return value, found
}

func (m *memo[K, V]) set(key K, value V) {
	const few = 8
	if m.memoStore == nil {
		m.memoStore = &memoStore[K, V]{}
	}
	for i := range m.few {
		if m.few[i].key == key {
			m.few[i].value = value
			return
		}
	}
	switch {
	case len(m.few) < few:
		m.few = append(m.few, memoEntry[K, V]{key, value})
	case m.many == nil:
		m.many = map[K]V{key: value}
	default:
		m.many[key] = value
	}
}
