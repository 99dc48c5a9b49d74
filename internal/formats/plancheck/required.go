package plancheck

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/ordered"
)

// checkRequired holds the planned tags against the rules.
func (r *resource) checkRequired(rules []require.Rule, result *Result) {
	if len(rules) == 0 || !r.takesTags() {
		return
	}
	planned, allKnown := r.plannedTags()
	for _, rule := range rules {
		if !rule.Covers(r.Type) {
			continue
		}
		tags := planned
		complete := allKnown
		if r.kind.Namespaces(rule.Key) {
			tags = object{}
			complete = addTags(tags, descend(r.after, r.kind.PathOf(rule.Key)))
		}
		keys := ordered.Keys(tags)
		report := func(list *[]Problem, name, format string, args ...any) {
			*list = append(*list, Problem{name, r.Address, fmt.Sprintf(format, args...)})
		}
		key, found := rule.Find(r.kind, keys)
		switch {
		case !found && rule.Optional && slices.ContainsFunc(keys, func(key string) bool { return rule.Misspelt(r.kind, key) }):
			report(&result.Problems, invalidKey, "has the key %q in another letter case", rule.Key)
		case !found && rule.Optional:
		case !found && !complete:
			report(&result.Unknown, missingKey, "whether it has required key %q is not known until apply", rule.KeyFor(r.kind))
		case !found:
			report(&result.Problems, missingKey, "lacks required key %q%s", rule.KeyFor(r.kind), r.nearMiss(rule, keys))
		case !isUnknown(tags[key]):
			if problem, _ := rule.CheckValue(r.kind, fmt.Sprint(tags[key])); problem != "" {
				report(&result.Problems, invalidValue, "the value of %q %s", key, problem)
			}
		case len(rule.OneOf) > 0 || rule.Pattern != nil:
			report(&result.Unknown, invalidValue, "the value of %q is not known until apply", key)
		}
	}
}

func (r *resource) nearMiss(rule require.Rule, keys []string) string {
	slip := rule.NearMiss(r.kind, keys)
	if slip == "" || descend(r.Change.AfterSensitive, r.kind.Path) == true {
		return ""
	}
	return fmt.Sprintf("; it has %q", slip)
}

func (r *resource) takesTags() bool {
	if r.kind.Path == nil {
		return false
	}
	_, inSchema := r.after[r.kind.Path[0]] // It is not under an older provider.
	if armType, _ := r.after["type"].(string); r.kind.ByARMType {
		takes, _ := catalog.AzapiTakesTags(armType)
		return inSchema && takes
	}
	return inSchema
}

// plannedTags returns the tags with the provider's defaults, and whether no more can appear.
func (r *resource) plannedTags() (tags object, complete bool) {
	tags = object{}
	own := descend(r.after, r.kind.Path)
	complete = addTags(tags, own)
	if r.kind.Form == catalog.TagBlocks && r.kind.Cloud == catalog.AWS {
		complete = addTags(tags, r.after["tags"]) && complete
	}

	// An attribute such as tags_all shows the defaults too, if it is known.
	mergedUnknown := false
	for _, name := range r.mergedNames() {
		merged := descend(r.after, r.besideTags(name))
		if _, known := merged.(object); known {
			return withDefaults(tags, merged), complete
		}
		mergedUnknown = mergedUnknown || isUnknown(merged)
	}
	if !mergedUnknown || !complete {
		return tags, complete
	}

	// The provider leaves its merge unknown when one value is, and on a create with no tags at all.
	defaults, known := r.providerDefaults()
	// With an unknown value, defaults from a dynamic block or the environment would go unseen.
	return withDefaults(tags, defaults), known && !holdsUnknown(own)
}

func withDefaults(tags object, defaults any) object {
	all := object{}
	addTags(all, defaults)
	maps.Copy(all, tags)
	return all
}

// providerDefaults returns the default tags, if the code has none or spells them out.
func (r *resource) providerDefaults() (defaults any, known bool) {
	if r.block == nil || r.config.providers[r.block.ProviderConfigKey] == nil {
		return nil, false
	}
	for _, cloud := range catalog.Providers() {
		arguments := r.config.providers[r.block.ProviderConfigKey].Expressions
		if blocks := dataOf(arguments[cloud.Defaults.Block]).NestedBlocks; len(blocks) > 0 {
			arguments = blocks[0]
		} else if cloud.Defaults.Block != "" {
			continue
		}
		if expr := arguments[cloud.Defaults.Argument]; expr != nil && expr.ExpressionData != nil {
			defaults, known = expr.ConstantValue.(object)
			return defaults, known
		}
	}
	return nil, true
}

// addTags adds a map, or a list of keys and values, and reports whether all its keys are known.
func addTags(tags object, value any) (complete bool) {
	complete = !isUnknown(value)
	entries, _ := value.(object)
	for key, tagValue := range entries {
		if tagValue != nil {
			tags[key] = tagValue
		}
	}
	list, _ := value.([]any)
	for _, item := range list {
		if key, known := descend(item, []string{"key"}).(string); known {
			tags[key] = cmp.Or(descend(item, []string{"value"}), "")
		} else {
			complete = false
		}
	}
	return complete
}
