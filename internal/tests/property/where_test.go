//go:build acceptance

package property

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
)

// someWhereRequests returns a third of those, in turn, so that the default run stays short. They name about half of the blocks.
func (e *estate) someWhereRequests(seed uint64) (some []request) {
	named := ordered.Filter(e.blocks, func(string) bool { return e.chance(50) })
	named = ordered.Distinct(append(named, e.one(e.blocks...)))
	for n, r := range whereRequests(named) {
		if (seed+uint64(n))%3 == 0 {
			some = append(some, r)
		}
	}
	return some
}

// whereRequests are those that say where: in some blocks, by a map, or in a directory.
func whereRequests(blocks []string) []request {
	all := []request{
		{"add-map", func(o *analyze.Options, _ string) wish {
			o.OperationsOnly = true
			o.AddMaps = []string{"local.fresh"}
			return wishing(func(tags map[string]string) { tags[newKey] = "new" }, func(id rowID) bool { return !isOwn(id) || isCalled(id) })
		}, 30},
		{"drop-map", func(o *analyze.Options, _ string) wish {
			o.OperationsOnly = true
			o.DropMaps = []string{"local.old"}
			return wishing(func(tags map[string]string) { delete(tags, oldKey) }, rowID.isFar)
		}, 20},
		{"swap maps", func(o *analyze.Options, _ string) wish {
			o.DropMaps = []string{"local.old"}
			o.AddMaps = []string{"local.fresh"}
			w := operating(o, oldKey, func(tags map[string]string) {
				delete(tags, oldKey)
				tags[newKey] = "new"
			})
			w.mayStay = rowID.isFar
			return w
		}, 20},
		{"set-expr", func(o *analyze.Options, key string) wish {
			o.SetExpressions = map[string]string{key: "local.fresh." + newKey}
			return operating(o, key, func(tags map[string]string) { tags[key] = "new" })
		}, 20},
		{"rename in a path", func(o *analyze.Options, key string) wish {
			w := renaming(o, key, "Renamed")
			o.ByPath = []analyze.PathOptions{{Glob: appRoot, RenameKeys: o.RenameKeys}}
			o.RenameKeys = nil
			return w.only(func(id rowID) bool { return id.root == appRoot })
		}, 20},
		{"path that opts out", func(o *analyze.Options, key string) wish {
			o.OperationsOnly = true
			o.SetValues = map[string]string{key: "new"}
			o.ByPath = []analyze.PathOptions{{Glob: appRoot, RemoveKeys: []string{key}}}
			return wish{removes: []string{key}, apply: func(id rowID, tags map[string]string) {
				if _, has := tags[key]; has && id.root == netRoot {
					tags[key] = "new"
				} else {
					delete(tags, key)
				}
			}}
		}, 20},
	}
	tag := request{"tag", func(o *analyze.Options, _ string) wish {
		o.OperationsOnly = true
		o.Tags = map[string]string{newKey: "new"}
		return wishing(func(tags map[string]string) { tags[newKey] = "new" }, func(id rowID) bool { return !isOwn(id) })
	}, 30}

	// Each way to change tags is also asked of named blocks.
	ways := slices.Concat([]request{tag}, all, requests())
	for _, name := range []string{"tag", "rename-key", "set-value", "replace-value", "remove-key", "set-expr", "add-map", "drop-map", "swap maps"} {
		r, _ := ordered.Find(ways, func(r request) bool { return r.name == name })
		all = append(all, r.at(blocks))
	}
	return all
}

// at returns the request for some resources and calls alone.
func (r request) at(blocks []string) request {
	isNamed := func(id rowID) bool {
		return slices.ContainsFunc(blocks, func(block string) bool {
			return strings.HasPrefix(id.resource, block+".") || (withoutIndexes(id.resource) == block && id.place == "")
		})
	}
	ask := func(o *analyze.Options, key string) wish {
		o.At = blocks
		return r.ask(o, key).only(isNamed)
	}
	return request{r.name + " at", ask, 10}
}

// only returns the wish for some rows. The others have to stay as they are.
func (w wish) only(isMeant func(rowID) bool) wish {
	apply := w.apply
	w.apply = func(id rowID, tags map[string]string) {
		if isMeant(id) {
			apply(id, tags)
		}
	}
	return w
}

// wishing is the wish that each row is changed in one way.
func wishing(change func(tags map[string]string), mayStay func(rowID) bool) wish {
	return wish{mayStay: mayStay, apply: func(_ rowID, tags map[string]string) { change(tags) }}
}

func isCalled(id rowID) bool { return strings.HasPrefix(id.resource, "module.") }
