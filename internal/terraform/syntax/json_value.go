package syntax

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/ordered"
)

// A jsonValue is a JSON value with its place in the file, which encoding/json
// does not keep.
type jsonValue struct {
	Span
	kind    byte // the first character, or '0' for any number
	meaning stringMeaning
	text    string       // of a string, decoded, or of a number
	items   []*jsonValue // of an array; of an object, keys and values in turn
}

// readJSON returns the value in src, or nil if src is blank.
func readJSON(src []byte) (*jsonValue, *problem) {
	start := textStart(src)
	text := src[start:]
	if len(bytes.Trim(text, " \t\r\n")) == 0 {
		return nil, nil
	}
	if bad := invalidUTF8(text); bad >= 0 {
		return nil, &problem{start + bad, notUTF8}
	}
	if !json.Valid(text) {
		return nil, jsonProblem(text, start)
	}
	reader := jsonReader{src: src, pos: start}
	return reader.value(1), reader.problem
}

func jsonProblem(text []byte, start int) *problem {
	err := json.Unmarshal(text, new(json.RawMessage))
	offset := start
	if syntaxError, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset += max(0, int(syntaxError.Offset)-1)
	}
	if strings.Contains(err.Error(), "exceeded max depth") {
		return &problem{offset, tooDeep}
	}
	return &problem{offset, "invalid JSON: " + err.Error() + "; correct the syntax (JSON allows no comments or trailing commas)"}
}

// A jsonReader walks text that is known to be valid JSON.
type jsonReader struct {
	src     []byte
	pos     int
	values  int
	problem *problem
}

func (r *jsonReader) value(depth int) *jsonValue {
	v := &jsonValue{kind: r.peek()}
	v.Start = r.pos
	r.values++
	switch {
	case 2*r.values > MaxFileTokens: // with the comma or colon after each
		r.problem = &problem{r.pos, fileTooLong}
	case v.kind == '{' || v.kind == '[':
		if depth > MaxDepth {
			r.problem = &problem{r.pos, tooDeep}
		}
		for r.pos++; r.problem == nil && r.peek() != '}' && r.peek() != ']'; {
			v.items = append(v.items, r.value(depth+1))
		}
		r.pos++
	case v.kind == '"':
		v.text = r.quoted()
	default:
		for r.pos < len(r.src) && strings.IndexByte(" \t\r\n,]}", r.src[r.pos]) < 0 {
			r.pos++
		}
		if v.kind == '-' || isDigit(v.kind) {
			number := r.src[v.Start:r.pos]
			v.kind = '0'
			v.text = string(number)
			if !numberFits(number) {
				r.problem = &problem{v.Start, numberTooLong}
			}
		}
	}
	v.End = r.pos
	return v
}

// peek skips blanks and separators, and returns the character after them.
func (r *jsonReader) peek() byte {
	for r.src[r.pos] <= ' ' || r.src[r.pos] == ',' || r.src[r.pos] == ':' {
		r.pos++
	}
	return r.src[r.pos]
}

func (r *jsonReader) quoted() string {
	start := r.pos
	escaped := false
	for r.pos++; r.src[r.pos] != '"'; r.pos++ {
		if r.src[r.pos] == '\\' {
			escaped = true
			r.pos++
		}
	}
	r.pos++
	if !escaped {
		return string(r.src[start+1 : r.pos-1])
	}
	var text string
	_ = json.Unmarshal(r.src[start:r.pos], &text) // known to be valid
	return text
}

// DecodeJSON is Terraform's jsondecode. The library's own reads a text again for each level of its nesting.
// The result is unknown where the text goes beyond a limit, or goes on after its value: Terraform takes some such texts.
func DecodeJSON(text []byte) (cty.Value, error) {
	if !json.Valid(text) {
		err := json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage))
		if err != nil && !strings.Contains(err.Error(), "exceeded max depth") {
			return cty.NilVal, err
		}
		return cty.DynamicVal, nil
	}
	reader := jsonReader{src: text}
	v := reader.value(1)
	if reader.problem != nil {
		return cty.DynamicVal, nil
	}
	return v.data(), nil
}

// data returns the value with its strings taken as they are, not as templates.
func (v *jsonValue) data() cty.Value {
	switch v.kind {
	case '{':
		attributes := make(map[string]cty.Value, len(v.items)/2)
		for pair := range slices.Chunk(v.items, 2) {
			attributes[pair[0].text] = pair[1].data()
		}
		return cty.ObjectVal(attributes)
	case '[':
		return cty.TupleVal(ordered.Map(v.items, (*jsonValue).data))
	case '"':
		return cty.StringVal(v.text)
	case 't', 'f':
		return cty.BoolVal(v.kind == 't')
	case 'n':
		return cty.NullVal(cty.DynamicPseudoType)
	}
	if number, err := cty.ParseNumberVal(v.text); err == nil {
		return number
	}
	return cty.DynamicVal
}
