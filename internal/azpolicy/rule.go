package azpolicy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// use is one rule with the parameter values that it runs with.
type use struct {
	label    string // the file and policy, for messages
	policy   *policy
	scope    *scope
	assigned bool
	partial  bool // it holds for only some resources in its scope
	found    *findings
}

func (u *use) note(format string, args ...any) {
	u.found.note(u.label + " " + fmt.Sprintf(format, args...))
}

// noteUnknown says that something has no value, and which parameter would give it one.
func (u *use) noteUnknown(what, flag string) {
	switch {
	case u.scope.lacking == "":
		u.note("%s that cannot be worked out; name the key with %s", what, flag)
	case u.assigned:
		u.note("%s that depends on parameter %q, whose value is not known; name the key with %s", what, u.scope.lacking, flag)
	default:
		u.note("%s that depends on parameter %q, which has no default; pass its assignment too (%s), or name the key with %s",
			what, u.scope.lacking, listAssignments, flag)
	}
}

func (u *use) read(override value) {
	if containsFold(u.policy.mode, ".data") { // Such modes judge what is inside a cluster or a vault.
		return
	}
	then := u.policy.rule.get("then")
	if !then.isObject() {
		u.note("has a rule that is not known; name its keys with --ignore-key or --require")
		return
	}
	effect := override
	if !effect.known() {
		effect = u.scope.eval(then.get("effect"))
	}
	switch {
	case effect.is("modify"), effect.is("append"):
		u.readChanges(then.get("details"))
	case effect.is("deny"):
		u.readDenial()
	case !effect.known():
		lacking := u.scope.lacking
		keys, complete := u.writtenKeys(then.get("details"))
		c := compile(u.scope, u.policy.rule.get("if"))
		if len(keys)+len(c.keys) > 0 || c.unreadable || !complete {
			u.scope.lacking = lacking
			u.noteUnknown("has an effect", "--ignore-key or --require")
		}
	}
}

func (u *use) readChanges(details value) {
	keys, complete := u.writtenKeys(details)
	if !complete || !details.known() {
		u.noteUnknown("sets a tag with a name", "--ignore-key")
	}
	if len(keys) == 0 {
		return
	}
	c := compile(u.scope, u.policy.rule.get("if"))
	affected := u.selectTypes(c, func(azureType string) bool { return c.holds(resource{azureType: azureType}) != never })
	types, unmapped := terraformTypes(affected.in)
	if affected.others || len(unmapped) > 0 {
		types = nil // Ignoring a key too widely is the safe side.
	} else if len(types) == 0 {
		return
	}
	for _, key := range keys {
		u.found.manage(key, types)
	}
}

// writtenKeys returns the tags that a modify or an append effect sets.
func (u *use) writtenKeys(details value) (keys []string, complete bool) {
	operations := details.items()
	if details.isObject() {
		list, present := details.lookup("operations")
		if list = u.scope.eval(list); present && !list.isList() {
			return nil, false
		}
		operations = list.items()
	}
	complete = true
	lacking := ""
	for _, operation := range operations {
		if u.scope.eval(operation.get("operation")).is("remove") || u.scope.eval(operation.get("condition")).is("false") {
			continue
		}
		u.scope.lacking = ""
		names, ok := u.operationKeys(operation)
		if keys = append(keys, names...); !ok {
			complete, lacking = false, u.scope.lacking
		}
	}
	u.scope.lacking = lacking
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" }), complete
}

func (u *use) operationKeys(operation value) (keys []string, complete bool) {
	field := u.scope.eval(operation.get("field"))
	if key, ok := tagKey(field.String()); ok {
		return []string{key}, true
	}
	if !field.is("tags") {
		return nil, field.known() || !mayNameTag(operation.get("field"))
	}
	tags := u.scope.eval(operation.get("value"))
	complete = tags.isObject()
	for _, written := range tags.keys() {
		key, ok := u.scope.eval(value{written}).text()
		keys, complete = append(keys, key), complete && ok
	}
	return keys, complete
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
