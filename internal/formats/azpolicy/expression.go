package azpolicy

import (
	"strconv"
	"strings"
)

// Limits on evaluation, far above what Azure accepts. Past one, a value is unknown.
const (
	maxNesting    = 128
	maxTextLength = 1 << 17
	maxSteps      = 1_000_000
)

// scope evaluates the template expressions of one use of one policy.
type scope struct {
	declared value            // the policy's parameters, with their defaults
	passed   value            // name: {"value": ...}
	opaque   bool             // values were passed, but are not known
	outer    *scope           // the initiative, in which passed values are evaluated
	current  map[string]value // the items of enclosing counts, by name
	*run
}

// run is shared by the scopes of one assignment.
type run struct {
	steps   int
	lacking string // the last parameter that had no value
}

func (r *run) spend(steps int) bool {
	r.steps += steps
	return r.steps <= maxSteps
}

func (s *scope) parameter(name string) value {
	var result value
	if entry, ok := s.passed.lookup(name); ok {
		result = entry.get("value")
		if s.outer != nil {
			s.lacking = ""
			result = s.outer.eval(result)
			if s.lacking != "" {
				return result // The initiative's parameter is the one to name.
			}
		}
	} else if !s.opaque {
		result = s.declared.get(name).get("defaultValue", "value")
	}
	if !result.known() {
		s.lacking = name
	}
	return result
}

// eval replaces each "[expression]" in v, or in its items, by its result.
func (s *scope) eval(v value) value {
	if v.isList() {
		var list []any
		for _, item := range v.items() {
			list = append(list, s.eval(item).data)
		}
		return value{list}
	}
	text := v.String()
	if !s.spend(1 + len(text)/16) {
		return value{}
	}
	if len(text) < 2 || text[0] != '[' || text[len(text)-1] != ']' {
		return v
	}
	// Definitions kept for deployment by a template double the bracket.
	source, escaped := strings.CutPrefix(text[1:len(text)-1], "[")
	p := parser{scope: s, rest: source}
	result := p.expression(0)
	switch {
	case !p.failed && strings.TrimSpace(p.rest) == "":
		return result
	case escaped:
		return value{text[1:]}
	}
	return value{}
}

// parser evaluates an expression as it reads it.
type parser struct {
	scope  *scope
	rest   string
	failed bool
}

func (p *parser) take(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return ok
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.failed = true
	}
}

func (p *parser) word() string {
	p.rest = strings.TrimSpace(p.rest)
	end := strings.IndexAny(p.rest, "()[],.' \t\r\n")
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *parser) expression(depth int) value {
	if depth > maxNesting {
		p.failed = true
		return value{}
	}
	result := p.operand(depth)
	for !p.failed {
		switch {
		case p.take("."):
			result = result.get(p.word())
		case p.take("["):
			result = index(result, p.expression(depth+1))
			p.expect("]")
		default:
			return result
		}
	}
	return value{}
}

func (p *parser) operand(depth int) value {
	if p.take("'") {
		return p.quoted()
	}
	name := p.word()
	if number, err := strconv.Atoi(name); err == nil {
		return value{float64(number)}
	}
	p.expect("(")
	var args []value
	for !p.failed && !p.take(")") {
		if len(args) > 0 {
			p.expect(",")
		}
		args = append(args, p.expression(depth+1))
	}
	if p.failed {
		return value{}
	}
	result := p.scope.call(strings.ToLower(name), args)
	if !p.scope.spend(1 + len(result.String())/16 + len(result.items())) {
		p.failed = true
	}
	return result
}

// quoted reads the rest of a string, in which an apostrophe is doubled.
func (p *parser) quoted() value {
	var text strings.Builder
	for {
		part, rest, closed := strings.Cut(p.rest, "'")
		text.WriteString(part)
		p.failed = p.failed || !closed
		var doubled bool
		p.rest, doubled = strings.CutPrefix(rest, "'")
		if !doubled {
			return value{text.String()}
		}
		text.WriteByte('\'')
	}
}

func index(collection, key value) value {
	if !collection.isList() {
		return collection.get(key.String())
	}
	items := collection.items()
	if i, err := strconv.Atoi(key.String()); err == nil && i >= 0 && i < len(items) {
		return items[i]
	}
	return value{}
}
