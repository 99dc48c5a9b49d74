// Package datafile looks rows up in sorted text, so that embedded data costs nothing until it is used.
package datafile

import (
	"iter"
	"strings"
)

// Table is lines of "KEY FIELD...", separated by single spaces and sorted by key.
// Comment lines start with "#" and come first.
type Table string

// Find returns what follows key on its line.
func (t Table) Find(key string) (fields string, found bool) {
	rest := string(t)
	for rest != "" {
		// Try the first line that starts in the second half, or else the first of all.
		start := 0
		middle := len(rest) / 2
		if end := strings.IndexByte(rest[middle:len(rest)-1], '\n'); end >= 0 {
			start = middle + end + 1
		}
		line, after, _ := strings.Cut(rest[start:], "\n")
		if strings.HasPrefix(line, "#") || line < key {
			rest = after
			continue
		}
		if strings.HasPrefix(line, key) {
			if lineKey, fields := split(line); lineKey == key {
				return fields, true
			}
		}
		rest = rest[:start]
	}
	return "", false
}

// Rows yields each key with what follows it.
func (t Table) Rows() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(string(t)) {
			if !strings.HasPrefix(line, "#") && !yield(split(line)) {
				return
			}
		}
	}
}

// WithPrefix yields the rows whose keys start so.
func (t Table) WithPrefix(prefix string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		start := 0
		if !strings.HasPrefix(string(t), prefix) {
			start = strings.Index(string(t), "\n"+prefix) + 1
		}
		for key, fields := range t[start:].Rows() {
			if !strings.HasPrefix(key, prefix) || !yield(key, fields) {
				return
			}
		}
	}
}

// split also drops the carriage return that a checkout on Windows may add.
func split(line string) (key, fields string) {
	key, fields, _ = strings.Cut(strings.TrimRight(line, "\r\n"), " ")
	return key, fields
}
