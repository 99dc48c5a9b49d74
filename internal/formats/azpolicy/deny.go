package azpolicy

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/ordered"
)

// readDenial requires a key of the types on which its absence alone is denied.
func (u *use) readDenial() {
	u.scope.lacking = ""
	c := compile(u.scope, u.policy.rule.get("if"))
	if c.unreadable {
		u.dropUnknown("denies by a tag", "--require")
	}
	var inPart, conditional []string
	for _, key := range c.keys {
		if !u.scope.spend(len(c.types) + len(c.valuesOf(key))) {
			return
		}
		whenAbsent := func(azureType string) truth { return c.holds(resource{azureType: azureType, key: key}) }
		denied := u.selectTypes(c, func(t string) bool { return whenAbsent(t) == always })
		limited := u.selectTypes(c, func(t string) bool { return whenAbsent(t) != always && c.limitsValues(key, t) })
		doubtful := u.selectTypes(c, func(t string) bool { return whenAbsent(t) == maybe && !c.limitsValues(key, t) })
		// The table has each type that takes tags, so those beyond it matter only if none of its own fits.
		beyondTable := c.typePattern && len(denied.in) > 0 && slices.Equal(doubtful.in, []string{other})
		checked := len(denied.in)+len(limited.in) > 0
		switch {
		case checked && u.placement == partly:
			inPart = append(inPart, key)
			continue
		case checked:
			u.require(c, Required{Key: key}, denied)
			u.require(c, Required{Key: key, Optional: true}, limited)
		case len(doubtful.in) == 0 && c.refusesSome(key):
			u.drop("refuses tag %q or some of its values, which is not checked; list the allowed values in a require block", key)
		}
		if len(doubtful.in) > 0 && !beyondTable {
			conditional = append(conditional, key)
		}
	}
	if len(inPart) > 0 {
		u.drop("requires %s in only part of its scope; say where this code deploys with --policy-scope, or add --require",
			policyfile.SomeOf(inPart))
	}
	if len(conditional) > 0 {
		u.drop("denies by %s together with conditions that are not checked; add --require for a tag that this code needs",
			policyfile.SomeOf(conditional))
	}
}

func (u *use) require(c *condition, r Required, on selection) {
	types, some, unmapped := on.terraform()
	r.Types = types
	r.binding = u.placement == surely
	if on.others {
		u.noteExemptions(unmapped)
	} else if len(unmapped) > 0 {
		u.drop("requires tag %q on %s, for which no Terraform type is known; add a require block with the types",
			r.Key, policyfile.SomeOf(unmapped))
	}
	if !some {
		return
	}

	// A value is refused only if it is refused on every type.
	refused := func(tagValue string) bool {
		return !slices.ContainsFunc(on.in, func(t string) bool { return c.holds(tagged(t, r.Key, tagValue)) != always })
	}
	switch {
	case refused(other):
		for _, tagValue := range ordered.Without(c.valuesOf(r.Key), refused) {
			if pattern, isPattern := strings.CutPrefix(tagValue, matching); isPattern {
				r.Patterns = append(r.Patterns, pattern)
			} else {
				r.OneOf = append(r.OneOf, tagValue)
			}
		}
		if len(r.OneOf)+len(r.Patterns) == 0 { // Denied with the tag and without it.
			return
		}
	case c.uncheckedValues[strings.ToLower(r.Key)]:
		u.drop("limits the values of tag %q in a way that cannot be worked out, so only its presence is checked; "+
			"list them with --require", r.Key)
	}
	u.found.require(r)
}

// noteExemptions names the exempt types that may have a Terraform type which is not known, and so is held to the rule.
func (u *use) noteExemptions(unmapped []string) {
	unmapped = slices.DeleteFunc(unmapped, func(azureType string) bool {
		takesTags, known := catalog.AzapiTakesTags(azureType)
		return known && !takesTags
	})
	if len(unmapped) > 0 {
		u.found.note(located(u.policy.file, "policy %q exempts %s, for which no Terraform type is known; it is checked on all other types",
			u.policy.title, policyfile.SomeOf(unmapped)))
	}
}

// limitsValues reports whether only listed values of a tag are accepted on a type.
func (c *condition) limitsValues(key, azureType string) bool {
	accepted := func(tagValue string) bool { return c.holds(tagged(azureType, key, tagValue)) != always }
	return !accepted(other) && slices.ContainsFunc(c.valuesOf(key), accepted)
}

// refusesSome reports whether some value of a tag is enough to be denied.
func (c *condition) refusesSome(key string) bool {
	return slices.ContainsFunc(append([]string{other}, c.types...), func(azureType string) bool {
		return slices.ContainsFunc(c.someValues(key), func(v string) bool { return c.holds(tagged(azureType, key, v)) == always })
	})
}
