package azpolicy

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// use is one rule with the parameter values that it runs with.
type use struct {
	file, label string // of the assignment, or else the policy, for messages
	policy      *policy
	scope       *scope
	assigned    bool
	audit       bool // an audit effect counts as a denial
	placement   placement
	found       *findings
}

func (u *use) drop(format string, args ...any) {
	u.found.drop(u.file, "%s %s", u.label, fmt.Sprintf(format, args...))
}

// dropUnknown says that something has no value, and which parameter would give it one.
func (u *use) dropUnknown(what, flag string) {
	switch {
	case u.scope.lacking == "":
		u.drop("%s that cannot be worked out; name the key with %s", what, flag)
	case u.assigned:
		u.drop("%s that depends on parameter %q, whose value is not known; name the key with %s", what, u.scope.lacking, flag)
	default:
		u.drop("%s that depends on parameter %q, which has no default; pass its assignment too (%s), or name the key with %s",
			what, u.scope.lacking, listAssignments, flag)
	}
}

func (u *use) read(override value) {
	if containsFold(u.policy.mode, ".data") { // Such modes judge what is inside a cluster or a vault.
		return
	}
	then := u.policy.rule.get("then")
	if !then.isObject() {
		u.drop("has a rule that is not known; name its keys with --ignore-key or --require")
		return
	}
	effect := override
	if !effect.known() {
		effect = u.scope.eval(then.get("effect"))
	}
	switch {
	case effect.is("modify"), effect.is("append"):
		u.readChanges(then.get("details"))
	case effect.is("deny"), effect.is("audit") && u.audit:
		u.readDenial()
	case effect.is("audit"):
		trial := *u
		trial.found = newFindings()
		trial.readDenial()
		for _, r := range trial.found.Required {
			u.found.audited = append(u.found.audited, r.Key)
		}
	case !effect.known():
		lacking := u.scope.lacking
		writes, complete := u.writes(then.get("details"))
		c := compile(u.scope, u.policy.rule.get("if"))
		if len(writes)+len(c.keys) > 0 || c.unreadable || !complete {
			u.scope.lacking = lacking
			u.dropUnknown("has an effect", "--ignore-key or --require")
		}
	}
}

var tagField = regexp.MustCompile(`(?is)^tags(?:\['(.*)'\]|\[(.*)\]|\.(.*))$`)

// tagKey returns K of tags['K'], tags[K] and tags.K.
func tagKey(field string) (key string, ok bool) {
	match := tagField.FindStringSubmatch(field)
	if match == nil {
		return "", false
	}
	return cmp.Or(strings.ReplaceAll(match[1], "''", "'"), match[2], match[3]), true
}

// mayNameTag judges a field whose expression could not be evaluated.
func mayNameTag(written value) bool {
	return !written.known() || (containsFold(written.String(), "tag") && !containsFold(written.String(), "microsoft."))
}

func containsFold(text, lowerPart string) bool {
	return strings.Contains(strings.ToLower(text), lowerPart)
}
