package azpolicy

import (
	"slices"

	"github.com/tagfix/tagfix/internal/formats/policyfile"
)

// A write is one tag that a modify or an append effect sets.
type write struct {
	key         string
	value       value
	replaces    bool // the operation takes the place of a value that is there
	conditional bool // the operation has a condition of its own that is not known
}

func (u *use) readChanges(details value) {
	writes, complete := u.writes(details)
	if !complete || !details.known() {
		u.dropUnknown("sets a tag with a name", "--ignore-key")
	}
	if len(writes) == 0 {
		return
	}
	if u.policy.bare { // Ignoring a key too widely is the safe side.
		widest := *u.policy
		widest.mode = "All"
		u.policy = &widest
	}
	c := compile(u.scope, u.policy.rule.get("if"))
	affected := u.selectTypes(c, func(azureType string) bool { return c.holds(resource{azureType: azureType}) != never })
	types, some, unmapped := affected.terraform()
	if len(unmapped) > 0 && !affected.others {
		u.drop("sets tags on %s, for which no Terraform type is known; add an ignore_key block with the types", policyfile.SomeOf(unmapped))
	}
	if !some {
		return
	}
	for _, w := range writes {
		escapes := func(azureType string) bool {
			return c.holds(resource{azureType: azureType, key: w.key, parentTagged: true}) != always
		}
		u.found.Managed = append(u.found.Managed, Managed{
			Key: w.key, Types: types, Fills: !c.overwrites(w, affected.in), fromGroup: c.readsGroup,
			certain: u.placement >= presumably && !w.conditional && !slices.ContainsFunc(affected.in, escapes),
		})
	}
}

// overwrites reports whether a write may change a value that a resource was given, other than an empty one.
func (c *condition) overwrites(w write, azureTypes []string) bool {
	return w.replaces && slices.ContainsFunc(c.someValues(w.key), func(tagValue string) bool {
		triggers := func(azureType string) bool { return c.holds(tagged(azureType, w.key, tagValue)) != never }
		return tagValue != "" && !w.value.is(tagValue) && slices.ContainsFunc(azureTypes, triggers)
	})
}

// writes returns the tags that a modify or an append effect sets.
func (u *use) writes(details value) (writes []write, complete bool) {
	operations := details.items()
	if details.isObject() {
		list, present := details.lookup("operations")
		list = u.scope.eval(list)
		if present && !list.isList() {
			return nil, false
		}
		operations = list.items()
	}
	complete = true
	lacking := ""
	for _, operation := range operations {
		kind := u.scope.eval(operation.get("operation"))
		condition := u.scope.eval(operation.get("condition"))
		if kind.is("remove") || condition.is("false") {
			continue
		}
		w := write{
			value:       u.scope.eval(operation.get("value")),
			replaces:    operation.get("operation").known() && !kind.is("add"),
			conditional: operation.get("condition").known() && !condition.is("true"),
		}
		u.scope.lacking = ""
		keys, ok := u.operationKeys(operation)
		if !ok {
			complete = false
			lacking = u.scope.lacking
		}
		for _, w.key = range keys {
			writes = append(writes, w)
		}
	}
	u.scope.lacking = lacking
	return slices.DeleteFunc(writes, func(w write) bool { return w.key == "" }), complete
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
		keys = append(keys, key)
		complete = complete && ok
	}
	return keys, complete
}
