package shell

import "testing"

func TestCommand(t *testing.T) {
	got := Command([]string{"tagfix", "--tag", "A=a b", "$a", "it's"}, []string{"modules/a", "-a"})
	if want := `tagfix --tag 'A=a b' '$a' 'it'\''s' modules/a ./-a`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
