package report

import (
	"reflect"
	"testing"

	"github.com/tagfix/tagfix/analyze"
)

func TestSARIFFix(t *testing.T) {
	file := &analyze.File{Path: "a.tf", Content: []byte("\ufeffa = \"😀é\"\r\nb = 1"), CRLF: true}
	in := func(start, end int, text string) analyze.Edit {
		return analyze.Edit{File: file, Start: start, End: end, Text: text}
	}
	got := lineStarts{}.sarifFix(&Report{}, []analyze.Edit{
		{File: &analyze.File{Path: "new.tf"}, Text: "n\n"},
		in(22, 22, "\nc"), in(15, 15, ")"), in(7, 7, "f("), in(22, 22, "\nd"), in(7, 7, "f("), in(3, 4, "z"),
	}).Changes
	want := []sarifChange{
		{sarifArtifact{"a.tf"}, []sarifReplacement{
			{sarifRegion{1, 1, 1, 2}, sarifText{"z"}},
			{sarifRegion{1, 5, 1, 5}, sarifText{"f("}},
			{sarifRegion{1, 10, 1, 10}, sarifText{")"}},
			{sarifRegion{2, 6, 2, 6}, sarifText{"\r\nc\r\nd"}},
		}},
		{sarifArtifact{"new.tf"}, []sarifReplacement{{sarifRegion{1, 1, 1, 1}, sarifText{"n\n"}}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestSARIFEscapes(t *testing.T) {
	for file, want := range map[string]string{"a b/é#%.tf": "a%20b/%C3%A9%23%25.tf", "a:b.tf": "./a:b.tf", "/x/a.tf": "file:///x/a.tf"} {
		wantText(t, newSARIFArtifact(file).URI, want)
	}
	wantText(t, sarifMessage(`tags["a"] {0}`).Text, `tags["a"] {{0}}`)
	wantText(t, sarifMessage(`[a](b)`).Text, `\[a\](b)`)
}
