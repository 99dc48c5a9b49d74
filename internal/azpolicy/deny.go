package azpolicy

import (
	"slices"
	"strings"
)

// readDenial requires a key of the types on which its absence alone is denied.
func (u *use) readDenial() {
	u.scope.lacking = ""
	c := compile(u.scope, u.policy.rule.get("if"))
	if c.unreadable {
		u.noteUnknown("denies by a tag", "--require")
	}
	for _, key := range c.keys {
		if !u.scope.spend(len(c.types) + len(c.values[strings.ToLower(key)])) {
			return
		}
		whenAbsent := func(azureType string) truth { return c.holds(resource{azureType: azureType, key: key}) }
		denied := u.selectTypes(c, func(t string) bool { return whenAbsent(t) == always })
		doubtful := u.selectTypes(c, func(t string) bool { return whenAbsent(t) == maybe })
		switch {
		case len(denied.in) > 0 && !u.partial:
			u.require(c, key, denied)
			if len(doubtful.in) > 0 && !denied.others {
				u.note("may require tag %q of more types than could be listed; add --require if it holds for yours", key)
			}
		case len(denied.in) > 0:
			u.note("requires tag %q in only part of a subscription; add --require if it holds for this code", key)
		case len(doubtful.in) > 0:
			u.note("denies by tag %q together with conditions that are not checked; add --require if this code needs the tag", key)
		case c.hasLimitedValues(key):
			u.note("limits the values of tag %q but does not require it; add --require to check them", key)
		}
	}
}

func (u *use) require(c *condition, key string, denied selection) {
	required := Required{Key: key}
	var unmapped []string
	if denied.others {
		required.Types = []string{"azurerm_*"}
		required.Except, unmapped = terraformTypes(denied.out)
		required.Except = sortedSet(append(required.Except, typesBeyondPolicy...))
		if len(unmapped) > 0 {
			u.note("requires tag %q except on %s, for which no Terraform type is known; add a require block with the types",
				key, someOf(unmapped))
			return
		}
	} else if required.Types, unmapped = terraformTypes(denied.in); len(unmapped) > 0 {
		u.note("requires tag %q on %s, for which no Terraform type is known; add a require block with the types", key, someOf(unmapped))
	}
	if len(required.Types) == 0 {
		return
	}

	// A value is refused only if it is refused on every type.
	refused := func(tagValue string) truth {
		result := always
		for _, azureType := range denied.in {
			result = min(result, c.holds(resource{azureType, key, true, tagValue}))
		}
		return result
	}
	if refused(other) == always {
		for _, tagValue := range c.values[strings.ToLower(key)] {
			if refused(tagValue) != always {
				required.OneOf = append(required.OneOf, tagValue)
			}
		}
		if len(required.OneOf) == 0 { // Denied with the tag and without it.
			return
		}
	} else if c.uncheckedValues[strings.ToLower(key)] {
		u.note("limits the values of tag %q by a pattern or an unknown value, so only its presence is checked; list them with --require",
			key)
	}
	u.found.require(required)
}

// hasLimitedValues reports whether only listed values of a tag are accepted.
func (c *condition) hasLimitedValues(key string) bool {
	return slices.ContainsFunc(append([]string{other}, c.types...), func(azureType string) bool {
		return c.holds(resource{azureType, key, true, other}) == always && c.acceptsSome(key, azureType)
	})
}

// acceptsSome reports whether setting the tag can get a resource past the rule.
func (c *condition) acceptsSome(key, azureType string) bool {
	return slices.ContainsFunc(append([]string{other}, c.values[strings.ToLower(key)]...), func(tagValue string) bool {
		return c.holds(resource{azureType, key, true, tagValue}) != always
	})
}
