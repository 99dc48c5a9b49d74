package policyfile

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestList(t *testing.T) {
	got, err := List(fstest.MapFS{
		"b.json": {}, "a/deep/c.JSON": {}, "d.json/e.json": {}, "link.json": {Mode: fs.ModeSymlink, Data: []byte("b.json")},
		"README.md": {}, ".git/f.json": {}, ".g.json": {}, "node_modules/h.json": {}, "pipe.json": {Mode: fs.ModeNamedPipe},
	})
	if want := []string{"a/deep/c.JSON", "b.json", "d.json/e.json", "link.json"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestListRefusesTooMuch(t *testing.T) {
	part := &fstest.MapFile{Data: make([]byte, maxBytes/16)}
	dir := fstest.MapFS{}
	for i := range 17 {
		dir[strings.Repeat("a", i+1)+".json"] = part
	}
	if _, err := List(dir); err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") {
		t.Errorf("got %v", err)
	}
}
