//go:build acceptance

package property

import (
	"maps"
	"strings"

	"github.com/tagfix/tagfix/analyze"
)

// A request is one kind of thing that users ask for. Every estate is tried with each.
type request struct {
	name string
	// ask fills in the options, and returns what they mean. key is one that the estate's maps are likely to have.
	ask func(o *analyze.Options, key string) wish
	// least is the percentage of the rows to change that have to end as asked, since holding all back breaks nothing either.
	least int
}

// A wish is the meaning of a request, in terms that owe nothing to tagfix.
type wish struct {
	// apply changes the tags of a row to those that it should end up with.
	apply func(id rowID, tags map[string]string)
	// spreads says that a row may also gain the shared tags, and the keys of adds.
	spreads bool
	adds    map[string]string
	// renames holds the new name of a key, under which the arguments beside it have to stay.
	renames map[string]string
	removes []string
	// mayStay holds for a row that the request reaches only by the way, if at all. It may be nil.
	mayStay func(id rowID) bool
}

func requests() []request {
	return []request{
		{"tag", func(o *analyze.Options, _ string) wish {
			o.Sources = []string{"local.tags", "var.tags"}
			o.Tags = map[string]string{newKey: "new"}
			return adding(newKey, "new", isOwn)
		}, 50},
		{"tag that some have", func(o *analyze.Options, key string) wish {
			o.Sources = []string{"auto"}
			o.Tags = map[string]string{key: "new"}
			return adding(key, "new", isOwn)
		}, 30},
		{"tag and follow", func(o *analyze.Options, _ string) wish {
			o.Sources = []string{"auto"}
			o.Follow = []string{"volumes", "launch_template"}
			o.Tags = map[string]string{newKey: "new"}
			return adding(newKey, "new", func(id rowID) bool { return !isSingleTags(id) })
		}, 50},
		{"tag-expr", func(o *analyze.Options, _ string) wish {
			o.Sources = []string{"auto"}
			o.TagExpressions = map[string]string{newKey: "var.zone"} // which is not always a string
			return adding(newKey, "z", isOwn)
		}, 10},
		{"rename-key", func(o *analyze.Options, key string) wish { return renaming(o, key, "Renamed") }, 30},
		{"rename-key to one in use", func(o *analyze.Options, key string) wish {
			if key == "Owner" {
				key = "Env"
			}
			return renaming(o, key, "Owner")
		}, 10},
		{"set-value", func(o *analyze.Options, key string) wish {
			o.SetValues = map[string]string{key: "new"}
			return operating(o, key, func(tags map[string]string) { tags[key] = "new" })
		}, 30},
		{"replace-value", func(o *analyze.Options, key string) wish {
			replacements := map[string]string{"alpha": "new", "1": "new", "Gamma": "new"}
			o.ReplaceValues = map[string]map[string]string{key: replacements}
			return operating(o, key, func(tags map[string]string) {
				if value, isOutdated := replacements[tags[key]]; isOutdated {
					tags[key] = value
				}
			})
		}, 30},
		{"remove-key", func(o *analyze.Options, key string) wish {
			o.OperationsOnly = true
			o.RemoveKeys = []string{key + "*"}
			return wish{removes: []string{key}, apply: func(_ rowID, tags map[string]string) {
				maps.DeleteFunc(tags, func(k, _ string) bool { return strings.HasPrefix(k, key) })
			}}
		}, 30},
		{"dedupe", func(o *analyze.Options, _ string) wish {
			o.OperationsOnly = true
			o.Dedupe = true
			return wish{apply: func(rowID, map[string]string) {}}
		}, 0},
	}
}

func isSingleTags(id rowID) bool { return strings.Contains(id.resource, "aws_ec2_tag.") }

func isOwn(id rowID) bool { return id.place == "" && !isSingleTags(id) }

// adding is the wish that some rows have a key. One that has it already keeps its value.
func adding(key, value string, isTarget func(rowID) bool) wish {
	return wish{spreads: true, adds: map[string]string{key: value}, apply: func(id rowID, tags map[string]string) {
		if _, has := tags[key]; !has && isTarget(id) {
			tags[key] = value
		}
	}}
}

// operating is the wish that every row with a key is changed, and nothing else is done.
func operating(o *analyze.Options, key string, change func(tags map[string]string)) wish {
	o.OperationsOnly = true
	return wish{apply: func(_ rowID, tags map[string]string) {
		if _, has := tags[key]; has {
			change(tags)
		}
	}}
}

func renaming(o *analyze.Options, key, to string) wish {
	o.RenameKeys = map[string]string{key: to}
	w := operating(o, key, func(tags map[string]string) {
		// Two values cannot become one, so no result is as asked, and the row has to stay and be named.
		if other, has := tags[to]; has && other != tags[key] {
			tags[to] = other + " and " + tags[key]
		} else {
			tags[to] = tags[key]
		}
		delete(tags, key)
	})
	w.renames = o.RenameKeys
	return w
}
