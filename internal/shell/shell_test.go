package shell

import "testing"

func TestWord(t *testing.T) {
	for word, want := range map[string]string{"modules/a": "modules/a", "-a": "./-a", "a b": "'a b'", "$a": "'$a'", "it's": `'it'\''s'`} {
		if got := Word(word); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
