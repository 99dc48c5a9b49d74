package rules

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

var InvalidKey = diag.NewRule("invalid-key", diag.Error, "The cloud would refuse this tag.")

// invalidKey reports the keys and values that a cloud is sure to refuse.
//
//	resource "google_storage_bucket" "logs" {
//	  labels = { Owner = "platform" }
//	}
var invalidKey = &Check{
	Name:     "invalid key",
	Rules:    []*diag.Rule{InvalidKey},
	Requires: []*Check{outdatedValue, forbiddenKey}, // their edits may put a tag right
	Run: func(p *Pass) {
		for i, tags := range p.finalTags(InvalidKey) {
			folded := map[string]eval.Entry{}
			for _, e := range certain(i, tags) {
				if p.operatedOn(e) {
					continue
				}
				checkTag(p, i, e)
				if !i.Kind.Limits.FoldCase {
					continue
				}
				if twin, seen := folded[strings.ToLower(e.Key)]; seen {
					later := slices.MaxFunc([]eval.Entry{e, twin}, eval.AsWritten)
					earlier := slices.MinFunc([]eval.Entry{e, twin}, eval.AsWritten)
					p.refuse(i, later, i.Cause(later.At).Says(InvalidKey,
						"the keys %q and %q differ only in case, and count as one here; remove one, or use --rename-key %s",
						twin.Key, e.Key, shell.Word(later.Key+"="+earlier.Key)))
				}
				folded[strings.ToLower(e.Key)] = e
			}
		}
	},
}

func checkTag(p *Pass, i table.Instance, e eval.Entry) {
	if r := i.RejectsKey(e.Key); r.Certain {
		if legal := i.Family.Key(e.Key); legal != "" && legal != e.Key {
			r.Problem += "; write " + strconv.Quote(legal)
		}
		p.refuse(i, e, i.Cause(e.At).Says(InvalidKey, "the key %q %s", e.Key, r.Problem))
	} else if r := i.RejectsValue(e.Value); r.Certain {
		p.refuse(i, e, i.Cause(e.Value.At, e.At).Says(InvalidKey, "the value of %q %s", e.Key, r.Problem))
	}
}

// finalTags yields the tags of each target to which a rule applies, and whose cloud is more than a guess.
func (p *Pass) finalTags(rule *diag.Rule) iter.Seq2[table.Instance, *eval.Value] {
	return func(yield func(table.Instance, *eval.Value) bool) {
		for i := range p.instances(rule) {
			if guessed := i.Call != nil && i.Remote.Provider == ""; guessed {
				continue
			}
			for _, set := range i.TagSets() {
				if !yield(i, set.Final) {
					return
				}
			}
		}
	}
}

// certain returns the tags that are sure to be set, less those that reserved-key speaks for.
func certain(i table.Instance, tags *eval.Value) []eval.Entry {
	doubtful := func(e eval.Entry) bool { return e.Maybe || i.Cloud().Reserves(e.Key) }
	if !slices.ContainsFunc(tags.Entries, doubtful) {
		return tags.Entries
	}
	return slices.DeleteFunc(slices.Clone(tags.Entries), doubtful)
}

// refuse reports on one tag of a target, unless the target is never created.
func (p *Pass) refuse(i table.Instance, e eval.Entry, d *diag.Diagnostic) {
	if !i.In.Absent(i.Decl) {
		d.Secret = e.Value.Sensitive
		p.Report(d.OnKey(e.Key).Affecting(i.Affected()))
	}
}
