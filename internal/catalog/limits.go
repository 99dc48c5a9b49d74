package catalog

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits is what a cloud accepts as tags. The zero value accepts everything.
type Limits struct {
	Count       int  // the most tags on one resource
	FoldCase    bool // keys are case-insensitive
	KeyLength   int  // in characters
	ValueLength int

	forbidden    string // characters that no key may hold...
	exemptPrefix string // ...unless it starts with this
	inBytes      bool   // lengths count bytes, not characters
	labels       bool   // Google's alphabet applies
}

const labelLength = 63

func limitsOfType(cloud Cloud, resourceType string) Limits {
	limits := cloud.Provider().Limits
	row, _ := limitsTable.Find(resourceType)
	for field := range strings.FieldsSeq(row) {
		name, number, _ := strings.Cut(field, "=")
		switch name {
		case "count":
			limits.Count, _ = strconv.Atoi(number)
		case "key-length":
			limits.KeyLength, _ = strconv.Atoi(number)
		case "fold-case":
			limits.FoldCase = true
		}
	}
	return limits
}

// CheckKey returns why the cloud would refuse a key, as a phrase such as "is empty", or "".
// The reserved aws: prefix is not its concern.
func (l Limits) CheckKey(key string) (problem string) {
	if key == "" && l.KeyLength > 0 {
		return "is empty"
	}
	if i := strings.IndexAny(key, l.forbidden); i >= 0 && !strings.HasPrefix(strings.ToLower(key), l.exemptPrefix) {
		return fmt.Sprintf("contains '%c', and none of %s is allowed", key[i], l.forbidden)
	}
	if problem := l.checkText(key, l.KeyLength); problem != "" {
		return problem
	}
	if l.labels && !startsWithLabelLetter(key) {
		return "does not start with a lowercase letter"
	}
	return ""
}

// CheckValue returns why the cloud would refuse a value, as a phrase that does not repeat it, or "".
func (l Limits) CheckValue(value string) (problem string) {
	return l.checkText(value, l.ValueLength)
}

func (l Limits) checkText(text string, most int) (problem string) {
	if most > 0 && utf8.RuneCountInString(text) > most {
		return fmt.Sprintf("is longer than %d characters", most)
	}
	if l.inBytes && len(text) > most {
		return fmt.Sprintf("is longer than %d bytes", most)
	}
	if l.labels && strings.ContainsFunc(text, func(r rune) bool { return !isLabelCharacter(r) }) {
		return `has characters other than lowercase letters, digits, "_" and "-"`
	}
	return ""
}

// LegalLabelKey returns a key as Google accepts it, or "" if it does not start with a letter.
func LegalLabelKey(key string) string {
	if legal := LegalLabelValue(key); startsWithLabelLetter(legal) {
		return legal
	}
	return ""
}

// LegalLabelValue returns a value as Google accepts it: in lowercase, with "_" for each
// character that is not allowed, and cut to length.
func LegalLabelValue(value string) string {
	legal := strings.Map(func(r rune) rune {
		r = unicode.ToLower(r)
		if isLabelCharacter(r) {
			return r
		}
		return '_'
	}, value)
	if utf8.RuneCountInString(legal) > labelLength {
		return string([]rune(legal)[:labelLength])
	}
	return legal
}

func startsWithLabelLetter(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return isLabelLetter(first)
}

// isLabelLetter includes scripts that have no case.
func isLabelLetter(r rune) bool { return unicode.IsLower(r) || unicode.Is(unicode.Lo, r) }

func isLabelCharacter(r rune) bool {
	return isLabelLetter(r) || unicode.IsNumber(r) || r == '_' || r == '-'
}
