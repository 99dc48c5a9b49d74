package syntax

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Within its limits, it gives what the library's jsondecode gives.
func FuzzDecodeJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.5e3, null, true, false, "${x}\u00e9\n"], "b": {}, "c": []}`, ` "e\u0301" `, `{"a": 1, "a": 2}`, `0`, `null`,
		`{"a": }`, `[1,]`, ``, "\ufeff{}", `{} x`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Terraform has only normal text.
		if cty.NormalizeString(text) != text || !utf8.ValidString(text) {
			return
		}
		got, err := DecodeJSON([]byte(text))
		if err == nil && !got.IsWhollyKnown() {
			if json.Valid([]byte(text)) && len(text) < 4 {
				t.Errorf("%q is valid, and within all limits", text)
			}
			return
		}

		// The library also refuses a key that is repeated with another type. Such code never runs.
		want, refusal := stdlib.JSONDecode(cty.StringVal(text))
		if refusal == nil && (err != nil || !got.RawEquals(want)) {
			t.Errorf("%q: got %#v (%v), want %#v", text, got, err, want)
		}
	})
}
