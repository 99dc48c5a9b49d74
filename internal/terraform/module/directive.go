package module

import (
	"bytes"
	"sort"
	"strings"
	"time"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Directive is a tagfix:ignore or tflint-ignore comment.
type Directive struct {
	At      int         // where the comment starts
	Covers  syntax.Span // the code that it exempts
	TFLint  bool        // Rules are tflint's
	Rules   []string    // none means all
	Until   time.Time   // the last day on which it holds; zero means for ever
	BadDate string      // an until value that is not a date
}

func readDirectives(f *syntax.File) []Directive {
	var directives []Directive
	for i, comment := range f.Comments {
		raw := f.Src[comment.Start:comment.End]
		if !bytes.Contains(raw, []byte("tagfix:")) && !bytes.Contains(raw, []byte("tflint-ignore")) {
			continue
		}
		text := strings.TrimLeft(strings.TrimSuffix(string(raw), "*/"), "#/* \t")
		text, _, _ = strings.Cut(text, "--")
		text, _, _ = strings.Cut(text, " #")
		words := strings.Fields(strings.NewReplacer(",", " ", "tagfix: ", "tagfix:", "ignore:", "ignore ", "file:", "file ").Replace(text))
		if len(words) == 0 {
			continue
		}
		d := Directive{At: comment.Start, TFLint: strings.HasPrefix(words[0], "tflint")}
		switch words[0] {
		case "tagfix:ignore", "tflint-ignore":
			d.Covers = covered(f, i)
		case "tagfix:ignore-file", "tflint-ignore-file":
			d.Covers = syntax.Span{End: len(f.Src) + 1}
		default:
			continue
		}
		for _, word := range words[1:] {
			date, isDate := strings.CutPrefix(word, "until=")
			if !isDate {
				d.Rules = append(d.Rules, word)
			} else if day, err := time.Parse(time.DateOnly, date); err == nil {
				d.Until = day
			} else {
				d.BadDate = word
			}
		}
		directives = append(directives, d)
	}
	return directives
}

// covered returns what the i-th comment applies to: the block or argument that
// starts on its line or on the next line of code, else just that line.
func covered(f *syntax.File, i int) syntax.Span {
	at := f.Comments[i].Start
	line := bytes.LastIndexByte(f.Src[:at], '\n') + 1
	if code := bytes.TrimLeft(f.Src[line:at], " \t\ufeff"); len(code) > 0 {
		at -= len(code)
	} else {
		for ; i < len(f.Comments) && f.Comments[i].Start == at; i++ {
			at = len(f.Src) - len(bytes.TrimLeft(f.Src[f.Comments[i].End:], " \t\r\n"))
		}
	}
	if span, ok := itemAt(&f.Body, at); ok {
		return span
	}
	rest, _, _ := bytes.Cut(f.Src[at:], []byte("\n"))
	return syntax.Span{Start: at, End: at + len(rest)}
}

func itemAt(body *syntax.Body, at int) (syntax.Span, bool) {
	endsAfter := func(i int) bool { return body.Attrs[i].End > at }
	if i := sort.Search(len(body.Attrs), endsAfter); i < len(body.Attrs) && body.Attrs[i].Start == at {
		return body.Attrs[i].Span, true
	}
	i := sort.Search(len(body.Blocks), func(i int) bool { return body.Blocks[i].End > at })
	switch {
	case i == len(body.Blocks) || body.Blocks[i].Start > at:
		return syntax.Span{}, false
	case body.Blocks[i].Start == at:
		return body.Blocks[i].Span, true
	}
	return itemAt(&body.Blocks[i].Body, at)
}
