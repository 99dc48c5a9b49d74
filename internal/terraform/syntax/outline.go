package syntax

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// An outliner recognises a file of native syntax and records its blocks and
// attributes.
type outliner struct {
	recogniser
	file     *File
	referred int // how many items were left to hclsyntax
}

func (o *outliner) outline() *problem {
	o.src = o.file.Src
	o.end = textStart(o.file.Src)
	o.startValue()
	o.next()
	o.body(&o.file.Body, nil)
	o.file.Comments = o.comments
	return o.problem
}

// body takes items up to the "}" of parent or the end of the file.
// It records a problem whenever it fails.
func (o *outliner) body(body *Body, parent *Block) bool {
	for o.problem == nil {
		o.startValue()
		switch {
		case o.accept('\n'):
		case o.token == tokenEOF && parent == nil, o.token == '}' && parent != nil:
			return true
		case o.token == tokenEOF:
			return o.refuse(unclosedBrace(parent), `this "{" is never closed; add the missing "}"`)
		default:
			start := o.start
			depth := o.depth
			comments := len(o.comments)
			if !o.item(body, parent) && o.problem == nil {
				o.depth = depth
				o.chain = 0
				o.skipNewlines = false
				o.comments = o.comments[:comments]
				o.refer(start, body, parent)
			}
		}
	}
	return false
}

// item takes an attribute or a block, and adds it only if it is whole.
func (o *outliner) item(body *Body, parent *Block) bool {
	name := Span{o.start, o.end}
	if !o.accept(tokenName) {
		return false
	}
	if o.token == '=' {
		attr := o.attribute(name, parent)
		return attr != nil && o.atLineEnd() && o.addAttr(body, attr)
	}
	block := o.block(name, parent)
	if block == nil {
		return false
	}
	body.Blocks = append(body.Blocks, block)
	return o.atLineEnd() || o.refuse(o.start, `a block must be followed by a line end; move this to the next line, or remove it`)
}

func (o *outliner) atLineEnd() bool { return o.token == '\n' || o.token == tokenEOF }

func (o *outliner) addAttr(body *Body, attr *Attr) bool {
	if first := body.add(attr); first != nil {
		o.problem = redefinition(first, attr)
	}
	return o.problem == nil
}

func redefinition(first, second *Attr) *problem {
	line, _ := first.File.Position(first.Start)
	return &problem{second.Start, fmt.Sprintf("%q is already set on line %d; keep only one of the two", clip([]byte(first.Name)), line)}
}

func (o *outliner) attribute(name Span, parent *Block) *Attr {
	if !o.accept('=') {
		return nil
	}
	start := o.start
	if !o.expression() {
		return nil
	}
	return &Attr{
		File: o.file, Parent: parent, Name: string(o.src[name.Start:name.End]),
		Span: Span{name.Start, o.previousEnd}, Value: Span{start, o.previousEnd},
	}
}

func (o *outliner) block(name Span, parent *Block) *Block {
	block := &Block{File: o.file, Parent: parent, Type: string(o.src[name.Start:name.End])}
	for o.token != '{' {
		label, ok := o.label()
		if !ok {
			return nil
		}
		if block.Labels == nil {
			block.Labels = make([]string, 0, 2)
		}
		block.Labels = append(block.Labels, label)
		o.next()
	}
	block.Start = name.Start
	block.Open = o.start
	if !o.enter() {
		return nil
	}
	o.next()
	if only := (Span{o.start, o.end}); o.accept(tokenName) {
		attr := o.attribute(only, block)
		if attr == nil {
			return nil
		}
		block.Attrs = []*Attr{attr}
	} else if (!o.atLineEnd() && o.token != '}') || !o.body(&block.Body, block) {
		return nil
	}
	o.depth--
	block.End = o.end
	if !o.accept('}') {
		return nil
	}
	return block
}

func (o *outliner) label() (string, bool) {
	if o.token == tokenName {
		return string(o.text()), true
	}
	start := o.start
	sequences := o.sequences
	if o.token != '"' || !o.template() || o.sequences != sequences {
		return "", false
	}
	quoted := o.src[start:o.end]
	if !bytes.ContainsAny(quoted, `\{`) {
		return string(quoted[1 : len(quoted)-1]), true
	}
	var label []byte
	tokens, _ := hclsyntax.LexConfig(quoted, "", hcl.InitialPos)
	for _, piece := range tokens {
		if piece.Type == hclsyntax.TokenQuotedLit {
			text, _ := hclsyntax.ParseStringLiteralToken(piece)
			label = append(label, text...)
		}
	}
	return string(label), true
}
