package azpolicy

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
)

// value is decoded JSON. Policies are read as trees, not into structs, since
// nearly any part may be an expression, a list or an object. The zero value
// stands for null, for absent and for unknown alike.
type value struct{ data any }

func decode(data []byte) (value, error) {
	var v value
	err := json.Unmarshal(data, &v.data)
	return v, err
}

func (v value) known() bool { return v.data != nil }

func (v value) isObject() bool {
	_, ok := v.data.(map[string]any)
	return ok
}

func (v value) isList() bool {
	_, ok := v.data.([]any)
	return ok
}

// text returns a string, number or bool as Azure compares it.
func (v value) text() (string, bool) {
	switch data := v.data.(type) {
	case string:
		return data, true
	case bool:
		return strconv.FormatBool(data), true
	case float64:
		return strconv.FormatFloat(data, 'f', -1, 64), true
	}
	return "", false
}

func (v value) String() string {
	text, _ := v.text()
	return text
}

func (v value) is(text string) bool { return strings.EqualFold(v.String(), text) }

func (v value) items() []value {
	list, _ := v.data.([]any)
	return ordered.Map(list, func(item any) value { return value{item} })
}

func (v value) keys() []string {
	object, _ := v.data.(map[string]any)
	return ordered.Keys(object)
}

// lookup finds a property in any letter case, as Azure does.
func (v value) lookup(name string) (value, bool) {
	object, _ := v.data.(map[string]any)
	if data, ok := object[name]; ok {
		return value{data}, true
	}
	match := ""
	found := false
	for key := range object {
		if strings.EqualFold(key, name) && (!found || key < match) {
			match = key
			found = true
		}
	}
	if !found {
		return value{}, false
	}
	return value{object[match]}, true
}

// get returns the first of the named properties that is not null.
func (v value) get(names ...string) value {
	for _, name := range names {
		if property, _ := v.lookup(name); property.known() {
			return property
		}
	}
	return value{}
}
