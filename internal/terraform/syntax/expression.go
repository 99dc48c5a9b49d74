package syntax

import "bytes"

// A recogniser checks native syntax without building a tree. Each method takes
// one construct, starting at the current token, and reports whether it is sure
// that hclsyntax accepts it. If not, the current token is where it stopped.
type recogniser struct {
	scanner
	depth int

	// Operators make a tree tall without any nesting in the text.
	chain      int // links in the expressions that are open
	innerChain int // the longest chain in a finished part of the current expression

	sequences    int // the number of "${" and "%{" so far
	lastTemplate Span

	wantRefs bool
	refs     []Ref
}

// enter goes one level deeper. The caller undoes it with r.depth--.
func (r *recogniser) enter() bool {
	r.depth++
	return r.depth <= MaxDepth || r.exceed(r.start, tooDeep)
}

func (r *recogniser) link() bool {
	r.chain++
	return r.chain <= MaxChain || r.exceed(r.start, chainTooLong)
}

// expression needs no precedence, since it builds nothing.
func (r *recogniser) expression() bool {
	start := r.start
	outer := r.chain
	sibling := r.innerChain
	r.innerChain = 0
	for {
		if !r.operand() {
			return false
		}
		if r.token == '?' {
			if !r.enter() || !r.accept('?') || !r.expression() || r.token != ':' {
				return false
			}
			r.depth--
		} else if r.token != tokenOperator && r.token != '*' && r.token != '-' {
			break
		}
		if !r.link() {
			return false
		}
		r.next()
	}
	height := r.chain - outer + r.innerChain
	r.chain = outer
	r.innerChain = max(sibling, height)
	return height <= MaxChain || r.exceed(start, chainTooLong)
}

func (r *recogniser) operand() bool {
	for r.accept('-') || r.accept('!') {
		if !r.link() {
			return false
		}
	}
	var path refPath
	switch r.token {
	case tokenName:
		name := r.text()
		r.next()
		if r.token == '(' || r.token == tokenDoubleColon {
			if !r.call(r.previousEnd - len(name)) {
				return false
			}
		} else if r.wantRefs {
			path.root = string(name)
		}
	case tokenNumber:
		r.next()
	case '"', tokenHeredoc:
		if !r.template() {
			return false
		}
		r.next()
	case '(':
		return r.bracketed(')', r.expression) && r.steps(path)
	case '[':
		return r.bracketed(']', r.tuple) && r.steps(path)
	case '{':
		return r.bracketed('}', r.object) && r.steps(path)
	default:
		return false
	}
	return r.steps(path)
}

// bracketed takes the current token, then contents, in which line ends mean
// nothing, and then closer.
func (r *recogniser) bracketed(closer token, contents func() bool) bool {
	if !r.enter() {
		return false
	}
	outer := r.skipNewlines
	r.skipNewlines = true
	r.next()
	if !contents() {
		return false
	}
	r.skipNewlines = outer
	r.depth--
	return r.accept(closer)
}

// steps takes the attribute names, indexes and splats after a term.
func (r *recogniser) steps(path refPath) bool {
	inSplat := false // ".*" cannot be followed by another without an index between
	for {
		switch {
		case r.accept('.'):
			switch {
			case r.token == tokenName:
				if path.root != "" {
					r.refs = path.extend(r.refs, string(r.text()))
				}
			case r.token == tokenNumber && bytes.IndexByte(r.text(), '.') < 0:
				path = refPath{}
			case r.token == '*' && !inSplat && r.link():
				path = refPath{}
				inSplat = true
			default:
				return false
			}
			r.next()
		case r.token == '[':
			inSplat = false
			if !r.link() || !r.index(&path) {
				return false
			}
		default:
			return true
		}
	}
}

func (r *recogniser) index(path *refPath) bool {
	outer := r.skipNewlines
	r.next()
	if r.accept('*') {
		*path = refPath{}
		return r.accept(']')
	}
	r.skipNewlines = true
	r.accept('\n')
	start := r.start
	sequences := r.sequences
	if !r.enter() || !r.expression() {
		return false
	}
	r.depth--
	if path.root != "" {
		key := ""
		isName := false
		if r.lastTemplate == (Span{start, r.previousEnd}) && sequences == r.sequences {
			key, isName = stringAt(r.src, r.lastTemplate)
		}
		if isName {
			r.refs = path.extend(r.refs, key)
		} else {
			*path = refPath{}
		}
	}
	r.skipNewlines = outer
	return r.accept(']')
}

// call takes what follows the first name of a function, which is at start.
func (r *recogniser) call(start int) bool {
	for r.accept(tokenDoubleColon) {
		// hclsyntax copies the name once for each part.
		if !r.link() || !r.addWork(start, r.end-start) || !r.accept(tokenName) {
			return false
		}
	}
	return r.token == '(' && r.bracketed(')', r.arguments)
}

func (r *recogniser) arguments() bool {
	for r.token != ')' {
		if !r.expression() {
			return false
		}
		if r.accept(tokenEllipsis) || !r.accept(',') {
			break
		}
	}
	return true
}

func (r *recogniser) tuple() bool {
	if r.acceptKeyword("for") {
		return r.forClause() && r.accept(':') && r.expression() && r.forCondition()
	}
	for r.token != ']' {
		if !r.expression() {
			return false
		}
		if !r.accept(',') {
			break
		}
	}
	return true
}

func (r *recogniser) object() bool {
	if r.acceptKeyword("for") {
		if !r.forClause() || !r.accept(':') || !r.expression() || !r.accept(tokenArrow) || !r.expression() {
			return false
		}
		r.accept(tokenEllipsis)
		return r.forCondition()
	}
	r.skipNewlines = false
	for r.token != '}' {
		if r.accept('\n') {
			continue
		}
		if !r.expression() || (!r.accept('=') && !r.accept(':')) || !r.expression() {
			return false
		}
		if !r.accept('\n') && !r.accept(',') {
			break
		}
	}
	return true
}

// forClause takes "key, value in collection".
func (r *recogniser) forClause() bool {
	if !r.accept(tokenName) || (r.accept(',') && !r.accept(tokenName)) {
		return false
	}
	return r.acceptKeyword("in") && r.expression()
}

func (r *recogniser) forCondition() bool {
	return !r.acceptKeyword("if") || r.expression()
}
