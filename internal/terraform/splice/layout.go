package splice

import (
	"sort"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// maxParagraph bounds the walk from each edit. Past it, all edits share the enclosing block or file.
const maxParagraph = 40

// itemAround returns the argument or block of body that starts last at or before at, and the one after it.
func itemAround(body *syntax.Body, at int) (before, after syntax.Span, block *syntax.Block) {
	before = syntax.Span{Start: -1}
	after = syntax.Span{Start: -1}
	i := sort.Search(len(body.Attrs), func(i int) bool { return body.Attrs[i].Start > at })
	j := sort.Search(len(body.Blocks), func(j int) bool { return body.Blocks[j].Start > at })
	if i > 0 {
		before = body.Attrs[i-1].Span
	}
	if j > 0 && body.Blocks[j-1].Start > before.Start {
		block = body.Blocks[j-1]
		before = block.Span
	}
	if i < len(body.Attrs) {
		after = body.Attrs[i].Span
	}
	if j < len(body.Blocks) && (after.Start < 0 || body.Blocks[j].Start < after.Start) {
		after = body.Blocks[j].Span
	}
	return before, after, block
}

// layout returns the lines whose formatting an edit at an offset can disturb.
// Alignment never crosses a blank line, so those of one paragraph are enough.
func (t text) layout(at int) (lines syntax.Span, nested bool) {
	none := syntax.Span{Start: at, End: at}
	at = t.skipBlanks(at)
	item, _, block := itemAround(&t.Body, at)
	if item.Start < 0 || !t.sameLine(item.End, at) {
		return none, false
	}

	// Within a block, try the paragraph around the edit.
	if block != nil {
		inner, _, _ := itemAround(&block.Body, at)
		if len(block.Attrs)+len(block.Blocks) == 0 || t.oneLine(block) {
			// Such a block looks formatted even in a file that is indented some other way.
			if t.step() != standardStep {
				return none, false
			}
		} else if inner.Start >= 0 && at < block.End-1 && !shiftsIndent(t.Src[block.Start:block.End]) {
			run, found := t.paragraph(&block.Body, inner)
			if found && !t.commentsAlign(block.Open, run.Start) && !t.commentsAlign(run.End, block.End-1) {
				return t.lines(run), true
			}
		}
	}

	// Else take the top-level blocks that are aligned with this one, or the whole file.
	if run, found := t.paragraph(&t.Body, item); found {
		return t.lines(run), false
	}
	return syntax.Span{End: len(t.Src)}, false
}

// lines widens a span to whole lines, with the comment lines next to it whose comments may be aligned.
func (t text) lines(span syntax.Span) syntax.Span {
	span = syntax.Span{Start: t.lineStart(span.Start), End: t.nextLine(span.End)}
	for span.Start > len(bom) && t.twoComments(t.lineStart(span.Start-1)) {
		span.Start = t.lineStart(span.Start - 1)
	}
	for t.twoComments(span.End) {
		span.End = t.nextLine(span.End)
	}
	return span
}

// twoComments reports whether a line holds several comments and no code. The formatter aligns the last of them.
func (t text) twoComments(line int) bool {
	first, found := t.commentAt(t.skipBlanks(line))
	return found && !t.endsLine(first.End) && !t.hasCode(line)
}

// paragraph returns an item of body with the neighbours that it may be aligned with, unless they are too many.
func (t text) paragraph(body *syntax.Body, item syntax.Span) (run syntax.Span, found bool) {
	joined := func(a, b syntax.Span) bool {
		if body == &t.Body && len(body.Attrs) == 0 {
			return t.commentsAlign(a.End, b.Start)
		}
		return !t.apart(a.End, b.Start)
	}
	first := item
	last := item
	for range maxParagraph {
		before, _, _ := itemAround(body, first.Start-1)
		if before.Start >= 0 && joined(before, first) {
			first = before
		} else if _, after, _ := itemAround(body, last.Start); after.Start >= 0 && joined(last, after) {
			last = after
		} else {
			return syntax.Span{Start: first.Start, End: last.End}, true
		}
	}
	return item, false
}

// commentsAlign reports whether the lines of two tokens touch, with a comment on either.
func (t text) commentsAlign(above, below int) bool {
	next := t.nextLine(above)
	for next < below && t.twoComments(next) {
		next = t.nextLine(next)
	}
	return t.sameLine(next, below) && t.hasComment(above, t.lineEnd(below))
}
