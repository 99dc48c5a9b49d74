package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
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
	Report: func(r *Review) {
		for row, tags := range finalTags(r.After, InvalidKey) {
			entries := certain(row, tags)
			for _, e := range entries {
				checkTag(r, row, e)
			}
			if row.Kind.Limits.FoldCase {
				checkCaseTwins(r, row, entries)
			}
		}
	},
}

func checkTag(r *Review, row table.Row, e eval.Entry) {
	if key := row.RejectsKey(e.Key); key.Certain {
		if legal := row.Family.Key(e.Key); legal != "" && legal != e.Key {
			key.Problem += "; write " + strconv.Quote(legal)
		}
		r.Report(row, onTag(row.Blame(e.At).Says(InvalidKey, "the key %q %s", e.Key, key.Problem), row, e))
	} else if value := row.RejectsValue(e.Value); value.Certain {
		r.Report(row, onTag(row.Blame(e.Value.At, e.At).Says(InvalidKey, "the value of %q %s", e.Key, value.Problem), row, e))
	}
}

// checkCaseTwins reports the later of two keys that differ only in case.
func checkCaseTwins(r *Review, row table.Row, entries []eval.Entry) {
	folded := map[string]eval.Entry{}
	for _, e := range entries {
		twin, seen := folded[strings.ToLower(e.Key)]
		folded[strings.ToLower(e.Key)] = e
		if !seen {
			continue
		}
		later := slices.MaxFunc([]eval.Entry{e, twin}, eval.AsWritten)
		earlier := slices.MinFunc([]eval.Entry{e, twin}, eval.AsWritten)
		d := row.Blame(later.At).Says(InvalidKey, "the keys %q and %q differ only in case, and count as one here; remove one, or use --rename-key %s",
			twin.Key, e.Key, shell.Word(later.Key+"="+earlier.Key))
		r.Report(row, onTag(d, row, later))
	}
}

// certain returns the tags that are sure to be set, less those that reserved-key speaks for.
func certain(row table.Row, tags *eval.Value) []eval.Entry {
	doubtful := func(e eval.Entry) bool { return e.Maybe || row.Cloud().Reserves(e.Key) }
	if !slices.ContainsFunc(tags.Entries, doubtful) {
		return tags.Entries
	}
	return ordered.Without(tags.Entries, doubtful)
}
