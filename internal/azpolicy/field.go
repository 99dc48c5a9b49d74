package azpolicy

import "strings"

// tagKey returns K of tags['K'], tags[K] and tags.K.
func tagKey(field string) (key string, ok bool) {
	const prefix = "tags"
	if len(field) <= len(prefix) || !strings.EqualFold(field[:len(prefix)], prefix) {
		return "", false
	}
	rest := field[len(prefix):]
	if rest[0] == '.' {
		return rest[1:], true
	}
	if rest[0] != '[' || rest[len(rest)-1] != ']' {
		return "", false
	}
	key = rest[1 : len(rest)-1]
	if len(key) >= 2 && key[0] == '\'' && key[len(key)-1] == '\'' {
		key = strings.ReplaceAll(key[1:len(key)-1], "''", "'")
	}
	return key, true
}

// mayNameTag judges a field whose expression could not be evaluated.
func mayNameTag(written value) bool {
	return !written.known() || containsFold(written.String(), "tag") && !containsFold(written.String(), "microsoft.")
}

func containsFold(text, lowerPart string) bool {
	return strings.Contains(strings.ToLower(text), lowerPart)
}
