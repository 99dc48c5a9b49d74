package analyze

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// A Row is one place that holds tags, as one chain of calls sees it in one environment.
type Row struct {
	Module      string // the entry module's directory, relative to the project's root
	Environment string // empty if that module has only one
	Address     string // from there. A place other than a block's main one follows a colon, as in "aws_instance.web:volume_tags"
	Type        string // of the resource, or "module" for a call that cannot be read
	Labels      bool   // its tags are Google labels
	Complete    bool   // it is sure to have these keys and no others
	Tags        []Tag  // by key, less the keys that come out of a sensitive value
}

// Inventory lists the final tags of all that the paths in o create, as the code stands. It plans no edit, and checks no rule.
// Of the result it sets Rows, Errors, Notices, Unpicked and Subprojects.
func Inventory(o Options) (*Result, error) {
	r, err := start(o)
	if err != nil {
		return nil, err
	}
	project, err := r.find(nil)
	if err != nil {
		return nil, err
	}
	parts, errors := eachGroup(r, project, func(before *reach.Reach) part {
		return part{Result: Result{Rows: inventory(before.Table)}, picks: picksOf(before.Table)}
	})
	rows := ordered.Collect(parts, func(p part) []Row { return p.Rows })
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.Environment, b.Environment), cmp.Compare(a.Address, b.Address))
	})
	return &Result{
		Rows: rows, Errors: errors, Notices: project.Notices, Subprojects: project.Subprojects, Unpicked: unpicked(r.settings, parts),
	}, nil
}

func inventory(tab *table.Table) (rows []Row) {
	for _, row := range slices.Concat(tab.EnvironmentRows(), tab.OtherRows()) {
		if !row.Named() || !row.HoldsTags() {
			continue
		}
		for _, set := range row.TagSets() {
			r := Row{
				Module: row.In.Entry().Name, Environment: row.Environment(), Address: row.ShownAddress(set),
				Type: "module", Labels: row.Family == catalog.Labels,
			}
			if row.Resource != nil {
				r.Type = row.Resource.Type
			}
			r.Tags, r.Complete = shownTags(tab, set.Final)

			// A module that cannot be read may add any key.
			r.Complete = r.Complete && row.Call == nil
			rows = append(rows, r)
		}
	}
	return rows
}

// shownTags returns the tags whose keys are no secret, and whether there are exactly those.
func shownTags(tab *table.Table, final *eval.Value) (tags []Tag, complete bool) {
	complete = !final.Open
	for _, e := range final.Entries {
		isSecret := tab.SecretKey(final, e)
		complete = complete && !isSecret && !e.Maybe
		if !isSecret {
			tags = append(tags, explainTag(e))
		}
	}
	return tags, complete
}

// Shown returns the value as a table shows it: "(unknown)", "(not shown)", "(empty)" or the value itself.
// It is unknown too if the key may be absent.
func (t Tag) Shown() string {
	switch {
	case t.Sensitive:
		return "(not shown)"
	case !t.Known || t.Maybe:
		return "(unknown)"
	}
	return cmp.Or(t.Value, "(empty)")
}
