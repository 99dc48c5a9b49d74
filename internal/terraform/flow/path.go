package flow

import "strings"

// A Path leads into a nested value, one key or index at a time. The empty path is the value itself.
type Path string

const (
	separator = "\x1f"
	anyStep   = "\x1e" // some element, no telling which
	keyStep   = "\x1d" // not a part of an element, but its key or its presence
	everyStep = "\x1c" // each element of a literal, which only anyStep selects
	namedMark = "\x1b" // before a resource's attribute, which only its name selects
	maxSteps  = 12     // real paths are far shorter; this ends cycles that grow them
)

// PathOf returns the path of the given steps.
func PathOf(steps ...string) Path {
	var p Path
	for _, step := range steps {
		p += Path(separator + strings.ReplaceAll(step, separator, ""))
	}
	return p
}

func (p Path) split() (first string, rest Path) {
	if p == "" {
		return "", ""
	}
	if i := strings.IndexByte(string(p[1:]), separator[0]); i >= 0 {
		return string(p[1 : i+1]), p[i+1:]
	}
	return string(p[1:]), ""
}

// Steps returns the steps in order.
func (p Path) Steps() []string { return strings.Split(string(p), separator)[1:] }

// Selects reports whether a step may select the element of this key.
func Selects(step, key string) bool { return step == key || step == anyStep }

// Last returns the last step.
func (p Path) Last() string { return string(p[strings.LastIndex(string(p), separator)+1:]) }

// InResource reports whether the path leads through a resource that travels whole.
func (p Path) InResource() bool { return strings.Contains(string(p), namedMark) }

func (p Path) tooDeep() bool { return strings.Count(string(p), separator) > maxSteps }

// after returns what is left of p once prefix is taken off, if the two may lead the same way.
func (p Path) after(prefix Path) (rest Path, ok bool) {
	for prefix != "" {
		if p == "" {
			return "", false
		}
		var a, b string
		a, p = p.split()
		b, prefix = prefix.split()
		if !sameStep(a, b) {
			return "", false
		}
	}
	return p, true
}

func sameStep(a, b string) bool {
	if strings.HasPrefix(a, namedMark) || strings.HasPrefix(b, namedMark) {
		return strings.TrimPrefix(a, namedMark) == strings.TrimPrefix(b, namedMark)
	}
	if a == everyStep || b == everyStep {
		return a == anyStep || b == anyStep
	}
	if a == keyStep || b == keyStep {
		return a == b
	}
	return a == b || a == anyStep || b == anyStep
}

// Parent returns the path less its last step.
func (p Path) Parent() Path { return p[:max(0, strings.LastIndex(string(p), separator))] }

// AnyElement returns the path to some element of a collection.
func AnyElement() Path { return PathOf(anyStep) }
