package azpolicy

import (
	"regexp"
	"strings"
)

// matching, before a regular expression, stands for a value that matches it and that the rule does not name.
const matching = "\x00matching "

// patternOf returns what an operator's pattern means as a regular expression, or nil if it has none.
func patternOf(operator string, operand value) *regexp.Regexp {
	const longest = 256 // of a tag's value
	text, isText := operand.text()
	if !isText || len(text) > longest {
		return nil
	}
	quoted := regexp.QuoteMeta(text)
	marks := strings.NewReplacer("#", `\d`, `\?`, `\pL`, `\.`, ".", `\\`, `\\`)
	var source string
	switch {
	case operator == "match":
		source = "^" + marks.Replace(quoted) + "$"
	case operator == "matchinsensitively":
		source = "(?i:^" + marks.Replace(quoted) + "$)"
	case operator == "like" && strings.Contains(text, "*"):
		source = "(?i:^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$)"
	case operator == "contains":
		source = "(?i:" + quoted + ")"
	default:
		return nil
	}
	pattern, _ := regexp.Compile(source) // Text that is not UTF-8 gives nil.
	return pattern
}

// matches judges a tag's value, which may be [other] or start with [matching].
func matches(pattern *regexp.Regexp, tagValue string) truth {
	source, isPattern := strings.CutPrefix(tagValue, matching)
	switch {
	case isPattern && source != pattern.String():
		return maybe
	case isPattern:
		return always
	}
	return truthOf(tagValue != other && pattern.MatchString(tagValue))
}
