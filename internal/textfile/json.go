package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"
)

// ExplainJSON turns an error from decoding data into "name:line:column: cause".
// It names the usual accidents of saving a command's output, and quotes at
// most one character of data, which may hold secrets. A nil err gives nil.
func ExplainJSON(name string, data []byte, err error) error {
	if err == nil {
		return nil
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return fmt.Errorf("%s: is empty; check that the command that wrote it succeeded", name)
	}
	offset, cause := jsonCause(data, err)
	if cause == "" {
		return fmt.Errorf("%s: %w", name, err)
	}
	line, column := position(data, offset)
	return fmt.Errorf("%s:%d:%d: %s", name, line, column, cause)
}

// jsonCause returns no cause for an error that has no position.
func jsonCause(data []byte, err error) (offset int, cause string) {
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return int(typeErr.Offset) - 1, wrongType(typeErr)
	}
	syntaxErr, isSyntax := errors.AsType[*json.SyntaxError](err)
	if errors.Is(err, io.ErrUnexpectedEOF) || (isSyntax && isCutShort(data)) {
		return len(bytes.TrimRight(data, " \t\r\n")), "the JSON is cut short; save the whole output again"
	}
	if !isSyntax {
		return 0, ""
	}
	if marker := bytes.Index(data, []byte("<<<<<<< ")); marker == 0 || (marker > 0 && data[marker-1] == '\n') {
		return marker, "has merge-conflict markers; resolve the conflict"
	}
	offset = max(0, min(int(syntaxErr.Offset), len(data))-1)
	if format := otherFormat(data); format != "" {
		return offset, format
	}
	return offset, syntaxCause(data[:offset], data[offset:], syntaxErr)
}

func isCutShort(data []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimSpace(data)))
	return errors.Is(decoder.Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

// otherFormat describes data that is no JSON from its start.
func otherFormat(data []byte) string {
	data = bytes.TrimSpace(data)
	if data[0] == '{' || data[0] == '[' || data[0] == '/' {
		return ""
	}
	head := data[:min(len(data), 1024)]
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).Match(head) }
	switch {
	case bytes.IndexByte(head, 0x1b) >= 0:
		return "is coloured terminal output, not JSON; ask the command for plain JSON"
	case matches(`\A(?i:<!doctype|<html|<\?xml)`):
		return "is a web page or XML, not JSON; save the raw file"
	case matches(`\A(?i:an error occurred|error\b|usage:|aws: )`):
		return "holds an error message, not JSON; run the command that wrote it again"
	case matches(`(?m)^[+|]?-{4,}|^\|.*\|\r?$`):
		return "is a table, not JSON; ask the command for JSON output"
	case matches(`(?m)^[{\[]`):
		return "has other text before the JSON; save only the command's standard output"
	case matches(`\A(?:#.*\n)*(?:---\s|- |[\w"'-]+:\s)`):
		return "is YAML, not JSON; ask the command for JSON output"
	}
	return "is plain text, not JSON; ask the command for JSON output, and save it as UTF-8"
}

func syntaxCause(before, rest []byte, err *json.SyntaxError) string {
	switch {
	case bytes.HasPrefix(rest, []byte("//")), bytes.HasPrefix(rest, []byte("/*")), rest[0] == '#':
		return "JSON takes no comments; remove this one"
	case (rest[0] == '}' || rest[0] == ']') && bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")):
		return "JSON takes no comma before a closing bracket; remove it"
	case strings.HasSuffix(err.Error(), "after top-level value"):
		return "more follows the end of the JSON; save one command's standard output in each file"
	case strings.HasSuffix(err.Error(), "exceeded max depth"):
		return "the JSON is nested past the limit of 10000 levels; check that it is the right file"
	}
	return "is not valid JSON: " + err.Error() + "; correct it, and save the file as UTF-8"
}

func wrongType(err *json.UnmarshalTypeError) string {
	subject := "the document"
	if err.Field != "" {
		subject = fmt.Sprintf("%q", err.Field)
	}
	found, _, _ := strings.Cut(err.Value, " ") // A number's digits follow.
	return fmt.Sprintf("%s holds a JSON %s where %s belongs", subject, found, jsonKind(err.Type))
}

func jsonKind(goType reflect.Type) string {
	switch goType.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice, reflect.Array:
		return "an array"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}

// position returns the line and the column, in characters, of a byte offset.
func position(data []byte, offset int) (line, column int) {
	before := data[:max(0, min(offset, len(data)))]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(before[lineStart:]) + 1
}
