package propagate

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// newDefaults are what a provider configuration is to be given.
type newDefaults struct {
	source  *reach.Source
	fix     edit.Fix
	sibling *module.Provider // whose defaults they copy, or nil
	literal *eval.Value      // nil unless they are a new literal
	blocker *diag.Blocker
}

// prefersDefaults reports whether auto does better with new defaults than with an edit on each resource:
// if the root has no shared tags, or if those cannot bring the asked values to most of it.
func (p *Planner) prefersDefaults(s *reach.Source, provider *module.Provider) bool {
	isUncalledEntry := s.Entry && len(s.Module.Callers) == 0
	asksForOwnEdits := p.settings.NoHoist || p.settings.SourceWins
	if !s.Follows || !isUncalledEntry || asksForOwnEdits {
		return false
	}
	choice := s.ChoiceFor(provider.Cloud().Cloud)
	reached := map[*table.Target]bool{}
	lacking := map[*table.Target]bool{}
	for _, row := range p.rowsOfCloud(provider) {
		if p.plan.Before().Reaches(row) {
			reached[row.Target] = true
		} else {
			lacking[row.Target] = true
		}
	}
	if choice.Text == "" && len(reached) == 0 {
		return s.Missing || len(p.Values.wantedIn(s)) > 0
	}

	// A block of defaults takes about as many lines as these few edits.
	const few = 5
	reachesFew := len(lacking) > max(few, len(reached))
	return len(p.Values.wantedIn(s)) > 0 && (reachesFew || len(p.ownKeys(p.named(s, cmp.Or(choice.Reference, s.Reference)))) > 0)
}

// rowsOfCloud returns those of a provider's cloud, in and below its module.
func (p *Planner) rowsOfCloud(provider *module.Provider) []table.Row {
	rows := slices.Collect(p.table.RowsIn(eval.Below(p.table.Instances(provider.Module))))
	return slices.DeleteFunc(rows, func(row table.Row) bool { return row.Kind.Cloud != provider.Cloud().Cloud || row.Skipped })
}

// newDefaults chooses a copy of the sibling's defaults, a literal, or the name of the shared tags.
func (p *Planner) newDefaults(s *reach.Source, provider *module.Provider) newDefaults {
	choice := s.ChoiceFor(provider.Cloud().Cloud)
	if sibling := choice.Provider; sibling != nil && sibling.Defaults() != nil {
		paste := func(value string) []splice.Patch { return addDefaults(provider, value) }
		return newDefaults{
			source: p.defaultsOf(s, sibling.Name, ""), sibling: sibling,
			fix: edit.Fix{Copied: sibling.Defaults(), Paste: paste}, blocker: uncopyable(sibling.Defaults()),
		}
	}
	if choice.Text != "" {
		s = p.named(s, choice.Reference)
	}
	if tags := p.literalDefaults(s, provider); len(tags) > 0 {
		with := newDefaults{source: p.defaultsOf(s, provider.Name, ""), literal: mapOf(tags)}
		with.fix.Edits = addDefaults(provider, splice.Object(ordered.Map(tags, func(tag wanted) splice.Pair { return tag.Pair })))
		for _, in := range p.table.Instances(s.Module) {
			p.Forecast.sources[sourceInstance{with.source, in}] = with.literal
		}
		return with
	}
	with := newDefaults{source: s, fix: edit.Fix{Edits: addDefaults(provider, s.Text)}, blocker: s.Problem}
	if s.Missing && p.settings.OperationsOnly && p.settings.Dedupe {
		with.blocker = diag.HeldBack.Blocks("the module has no %s, and no tag is on all its resources; name its map with --source, or use auto", s.Text)
	}
	return with
}

// literalDefaults returns the tags to write out in a provider block, or nil if it is to name the source.
func (p *Planner) literalDefaults(s *reach.Source, provider *module.Provider) []wanted {
	tags := p.Values.wantedIn(s)
	isFirstMap := s.Missing || s.DefaultsOf != ""
	rows := p.rowsOfCloud(provider)

	// What defaults do not reach needs a name or a data source to take them from.
	isUnreached := func(row table.Row) bool { return row.DefaultsFrom == "" }
	needsName := provider.Cloud().Defaults.DataSource == "" && slices.ContainsFunc(rows, isUnreached)
	file := p.table.File(provider.File())
	mayServeOthers := len(file.Modules) > 1 || file.From != nil
	switch {
	case len(s.Module.Callers) > 0, mayServeOthers && slices.ContainsFunc(tags, func(tag wanted) bool { return tag.own }):
		return nil
	case p.settings.OperationsOnly && isFirstMap && p.settings.Dedupe:
		return append(repeatedTags(provider, rows), tags...)
	case p.settings.OperationsOnly && isFirstMap:
		return tags
	case needsName, !s.Follows, p.settings.CreateDefaultTags && !isFirstMap:
		return nil
	}
	return tags
}

// repeatedTags returns those that all the rows which defaults reach write out alike, in a way that means the same in a provider block.
func repeatedTags(provider *module.Provider, rows []table.Row) (repeated []wanted) {
	isFirst := true
	for _, row := range ordered.Filter(rows, func(row table.Row) bool { return row.DefaultsFrom != "" }) {
		for _, set := range row.TagSets() {
			own := movableTags(provider.Module, row, set)
			if isFirst {
				repeated = own
				isFirst = false
			}
			repeated = ordered.Filter(repeated, func(tag wanted) bool {
				return slices.ContainsFunc(own, func(other wanted) bool { return other.Pair == tag.Pair })
			})
		}
	}
	return repeated
}

// movableTags returns the tags in a row's own argument that could stand anywhere in a module. Its name is not among them.
func movableTags(m *module.Module, row table.Row, set table.TagSet) (tags []wanted) {
	for _, e := range slices.SortedFunc(slices.Values(set.Written.Entries), eval.AsWritten) {
		k, isLiteral := table.LiteralKeyAt(e.At)
		if !isLiteral || e.Maybe || e.At.Attr != row.Site.Attr || belongsToOne(e) {
			continue
		}
		tag := wanted{Pair: splice.Pair{Key: e.Key}, value: e.Value, at: e.At}
		text, isText := syntax.String(k.Value())
		named, _ := flow.Named(k.Value())
		switch {
		case isText:
			tag.Value = text
		case row.Module == m && named.Path == "" && slices.Contains([]string{"var", "local", "terraform"}, named.Ref.Root):
			tag.Value = named.Ref.String()
			tag.Expression = true
		default:
			continue
		}
		tags = append(tags, tag)
	}
	return tags
}
