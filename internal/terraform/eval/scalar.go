package eval

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// scalar is the type of a Scalar.
type scalar uint8

const (
	aString scalar = iota
	aNumber
	aBool
	aCollection // only for a null, whose type may be anything but those
)

func (s scalar) ctyType() cty.Type { return [...]cty.Type{cty.String, cty.Number, cty.Bool}[s] }

// toCty returns a Scalar as the library takes it. Few ever go there, so none is kept in that form.
func (v *Value) toCty() cty.Value {
	switch v.scalar {
	case aString:
		return cty.StringVal(v.text)
	case aBool:
		return cty.BoolVal(v.text == "true")
	}
	return *v.number
}

// Text returns a known string.
func Text(s string) *Value { return textAt(s, Place{}) }

func textAt(s string, at Place) *Value {
	return &Value{Kind: Scalar, text: cty.NormalizeString(s), At: at}
}

func boolean(b bool) *Value {
	return &Value{Kind: Scalar, scalar: aBool, text: strconv.FormatBool(b)}
}

func integer(n int64) *Value {
	return &Value{Kind: Scalar, scalar: aNumber, number: new(cty.NumberIntVal(n)), text: strconv.FormatInt(n, 10)}
}

// String returns a known scalar as the string that a tag would hold.
func (v *Value) String() (string, bool) {
	if v.Kind != Scalar || v.MaybeNull {
		return "", false
	}
	return v.text, true
}

// Bool returns a known condition.
func (v *Value) Bool() (value, known bool) {
	if v.Kind != Scalar || v.MaybeNull || v.scalar == aNumber {
		return false, false
	}
	value = v.text == "true" || v.text == "1"
	return value, value || v.text == "false" || v.text == "0"
}

func (v *Value) isString() bool { return v.Kind == Scalar && v.scalar == aString }

// whole returns a known whole number.
func (v *Value) whole() (int64, bool) {
	text := v.Text()
	n, err := strconv.ParseInt(text[:min(len(text), 32)], 10, 64)
	return n, err == nil && len(text) < 32
}

// key returns v as a map's key, which must be fit to show.
func (v *Value) key() (string, bool) {
	text, known := v.String()
	return text, known && !v.Sensitive && len(text) <= maxTagText
}

// number returns a number that is small enough to work with; 1e999999999 is not.
func (f *frame) number(v cty.Value) *Value {
	number := v.AsBigFloat()
	if n, accuracy := number.Int64(); accuracy == big.Exact && number.IsInt() && (n != 0 || !number.Signbit()) {
		return &Value{Kind: Scalar, scalar: aNumber, number: &v, text: strconv.FormatInt(n, 10)}
	}
	if exponent := number.MantExp(nil); number.IsInf() || exponent <= -1024 || exponent >= 1024 || !f.spend(stepsPerFraction) {
		return f.doubt()
	}
	return &Value{Kind: Scalar, scalar: aNumber, number: &v, text: number.Text('f', -1)}
}

// hugeNumber reports whether text, if read as a number, would be costly to parse or print.
func hugeNumber(text string) bool {
	if len(text) > syntax.MaxNumberDigits {
		return strings.Trim(text[:syntax.MaxNumberDigits], "0123456789_.+-eEpP") == ""
	}
	i := strings.IndexAny(text, "eEpP")
	if i < 1 || strings.Trim(text[:i], "0123456789_.+-") != "" {
		return false
	}
	exponent := strings.TrimLeft(text[i+1:], "+-0")
	return len(exponent) > 3 && strings.Trim(exponent, "0123456789_") == ""
}

// convertScalar converts a scalar, or the choices of an unknown one, to a primitive type.
func (f *frame) convertScalar(v *Value, t cty.Type) *Value {
	if v.Kind == Scalar && v.scalar.ctyType() == t && !v.loose {
		return v
	}
	converted := f.primitive(v, t)
	for _, choice := range v.Choices {
		choice = f.convertScalar(choice, t)
		if choice.Kind == Scalar {
			converted.Choices = append(converted.Choices, choice)
		}
	}
	converted.Open = v.Open || len(converted.Choices) < len(v.Choices)
	converted.At = v.At
	converted.MaybeNull = v.MaybeNull
	converted.mark(v.ownMarks())
	return converted
}

func (f *frame) primitive(v *Value, t cty.Type) *Value {
	switch {
	case v.Kind != Scalar:
	case v.scalar.ctyType() == t:
		return &Value{Kind: Scalar, scalar: v.scalar, number: v.number, text: v.text}
	case t == cty.String:
		return Text(v.text)
	case !hugeNumber(v.text):
		if converted, err := convert.Convert(v.toCty(), t); err == nil {
			return f.fromCty(converted, Place{})
		}
	}
	return f.doubt()
}

// isStringUnfitFor reports whether v is a string that is sure not to convert to a primitive type.
func (v *Value) isStringUnfitFor(t cty.Type) bool {
	if !v.isString() || t == cty.String || hugeNumber(v.text) {
		return false
	}
	_, err := convert.Convert(v.toCty(), t)
	return err != nil
}

// nullOf returns a null once it has been converted to a type.
func (v *Value) nullOf(t cty.Type) *Value {
	typed := *v
	typed.typedNull = true
	typed.scalar = aCollection
	for s := range aCollection {
		if s.ctyType() == t {
			typed.scalar = s
		}
	}
	return &typed
}

// Text is String for a caller to which a value that is not known is as good as empty.
func (v *Value) Text() string {
	text, _ := v.String()
	return text
}
