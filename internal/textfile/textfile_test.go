package textfile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf16"
)

const (
	bomUTF8    = "\xef\xbb\xbf"
	bomUTF16LE = "\xff\xfe"
)

func toUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want %q in it", err, want)
	}
}

func TestDecode(t *testing.T) {
	const text = "{\"Größe\": \"日本 🏷\"}\r\n"
	for name, data := range map[string]string{
		"UTF-8":         text,
		"UTF-8 BOM":     bomUTF8 + text,
		"UTF-16 LE BOM": toUTF16(bomUTF8+text, binary.LittleEndian),
		"UTF-16 BE BOM": toUTF16(bomUTF8+text, binary.BigEndian),
	} {
		if got, err := Decode([]byte(data)); err != nil || string(got) != text {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

// Some of these fail in Decode, and the others as JSON.
func TestOtherEncodingsAreRefused(t *testing.T) {
	const wayOut = "as UTF-8"
	for data, want := range map[string]string{
		"{\n\"Gr\xf6\xdfe\": 1}":             "line 2 is not UTF-8",
		toUTF16("{}", binary.LittleEndian):   wayOut,
		toUTF16("{}", binary.BigEndian):      wayOut,
		bomUTF8 + bomUTF8 + "{}":             wayOut,
		bomUTF16LE + "{\x00}":                wayOut,
		bomUTF16LE + "\n\x00\x3c\xd8":        wayOut,
		bomUTF16LE + "\x00\xdca\x00":         wayOut,
		bomUTF16LE + "\x00\x00{\x00\x00\x00": wayOut, // UTF-32
		"PK\x03\x04\x14\x00\x08\x00\x9c":     "show -json",
		"\x1f\x8b\x08\x00":                   wayOut,
		"\x7fELF\x02\x01\x01\x00\x00\x00":    wayOut,
	} {
		text, err := Decode([]byte(data))
		if err == nil {
			err = ExplainJSON("f", text, json.Unmarshal(text, new(json.RawMessage)))
		}
		wantError(t, err, want)
	}
}

func TestRead(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "in.json")
	if err := os.WriteFile(path, []byte(bomUTF8+"{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(path); err != nil || string(got) != "{}" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := readAtMost(path, 4)
	wantError(t, err, "larger than the limit")
	_, err = Read(dir)
	wantError(t, err, dir+": is a directory")
	_, err = Read(path + "x")
	if !errors.Is(err, fs.ErrNotExist) || strings.Count(err.Error(), path) != 1 {
		t.Errorf("missing file: %v", err)
	}
}

func TestReadPipe(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("pipes have no path in /dev/fd")
	}
	pipe := func() string {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = reader.Close() })
		if _, err := writer.WriteString("[1, 2]"); err != nil {
			t.Fatal(err)
		}
		_ = writer.Close()
		return fmt.Sprintf("/dev/fd/%d", reader.Fd())
	}
	if got, err := Read(pipe()); err != nil || string(got) != "[1, 2]" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := readAtMost(pipe(), 5)
	wantError(t, err, "larger than the limit")
}

func TestExplainJSON(t *testing.T) {
	for data, want := range map[string]string{
		" \r\n":                              "f: is empty",
		"{\"a\": [1,\n":                      "f:1:10: the JSON is cut short",
		"{\"a\": tr":                         "f:1:9: the JSON is cut short",
		"{\"a\": \"x\n":                      "f:1:9: the JSON is cut short",
		"{\n<<<<<<< HEAD\n}":                 "f:2:1: has merge-conflict markers",
		"Stacks:\n- Name: a\n":               "f:1:1: is YAML",
		"aws_vpc.a: Refreshing state":        "is plain text",
		`{"a": [1.5]}`:                       "where a whole number belongs",
		"- name: a\n":                        "is YAML",
		"--------\n|  DescribeStacks |\n":    "is a table",
		"Name    Mode\n------  ----\na  All": "is a table",
		"STACKS\t2024\tFalse\n":              "is plain text",
		"\nAn error occurred (Validation)":   "f:2:1: holds an error message",
		"<!DOCTYPE html>":                    "is a web page",
		"\x1b[1mPlan\x1b[0m":                 "is coloured",
		"WARNING: preview\n[]":               "other text before",
		"{}\n{}":                             "f:2:1: more follows",
		"{\"ä\": 1,}":                        "f:1:9: JSON takes no comma",
		"// note\n{}":                        "f:1:1: JSON takes no comments",
		"{\n  'a': 1}":                       "f:2:3: is not valid JSON",
		"{\n\"a\": 12345}":                   `f:2:10: "a" holds a JSON number where an array belongs`,
		"[]":                                 "the document holds a JSON array where an object belongs",
		strings.Repeat("[", 20000):           "nested past the limit",
	} {
		var target struct {
			A []int `json:"a"`
		}
		wantError(t, ExplainJSON("f", []byte(data), json.Unmarshal([]byte(data), &target)), want)
	}
	if err := ExplainJSON("f", nil, nil); err != nil {
		t.Errorf("no error became %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "{\"a\": [1,", "a: b\n", bomUTF16LE + "{\x00\x3c\xd8\xf7\xdf", "\x00{\x00}", "{\n<<<<<<< x"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := json.Unmarshal(data, new(map[string][]int)); err != nil {
			wantError(t, ExplainJSON("f", data, err), "f:")
		}
		if _, err := Decode(data); err != nil {
			wantError(t, err, "as UTF-8")
		}
	})
}
