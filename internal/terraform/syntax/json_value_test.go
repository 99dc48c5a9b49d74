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
		got := DecodeJSON([]byte(text))
		if !got.IsWhollyKnown() {
			if json.Valid([]byte(text)) && len(text) < 4 {
				t.Errorf("%q is valid, and within all limits", text)
			}
			return
		}

		// Terraform has only normal text. It refuses a key that is repeated with another type, so such code never runs.
		isNormal := cty.NormalizeString(text) == text && utf8.ValidString(text)
		want, err := stdlib.JSONDecode(cty.StringVal(text))
		if isNormal && err == nil && !got.RawEquals(want) {
			t.Errorf("%q: got %#v, want %#v", text, got, want)
		}
	})
}
