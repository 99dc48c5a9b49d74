package rules

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/tags/written"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
)

// reservedKey removes the aws: keys that are set as tags, and leaves those that are read.
// What they said of the resource's origin stays in a comment.
//
//	                                                  # From CloudFormation: logical ID Jobs
//	resource "aws_sqs_queue" "jobs" {                 resource "aws_sqs_queue" "jobs" {
//	  tags = {                                          tags = {
//	    Role                            = "a"    =>       Role = "a"
//	    "aws:cloudformation:logical-id" = "Jobs"        }
//	  }                                               }
//	}
var reservedKey = &Check{
	Requires: []*Check{missingTags, stackOrigins, stackTags, listedTags},
	Propose: func(p *Pass) {
		if !p.Settings.Enabled(diag.ReservedKey) {
			return
		}
		for _, m := range p.Table.Modules {
			if !m.Broken() && !m.Installed {
				removeReservedKeys(p, m)
			}
		}
	},
	Report: reportReservedKeys,
}

// reportReservedKeys reports those that are left, and that have no finding yet since they are not written out as keys.
func reportReservedKeys(r *Review) {
	for row, tags := range finalTags(r.After, diag.ReservedKey) {
		for _, e := range tags.Entries {
			if row.Cloud().Reserves(e.Key) && !r.Pass.reserved[r.positionBefore(e.At)] {
				r.Report(row, onTag(row.Blame(e.At).Says(diag.ReservedKey, refusesKey+"; remove it by hand", e.Key), row, e))
			}
		}
	}
}

const refusesKey = "AWS reserves the key %q, and refuses to set it"

// mayHoldReserved reports whether text has a string that starts with the prefix. ARNs have it in the middle.
func mayHoldReserved(text []byte) bool {
	const quoted = len(`"aws`)
	for at := 0; ; at++ {
		colon := bytes.IndexByte(text[at:], ':')
		at += colon
		if colon < 0 {
			return false
		}
		if at >= quoted && text[at-quoted] == '"' && catalog.Reserved(string(text[at-quoted+1:at+1])) {
			return true
		}
	}
}

func removeReservedKeys(p *Pass, m *module.Module) {
	for _, tag := range written.Find(p.Table, nil, m, mayHoldReserved, catalog.Reserved) {
		a := tag.Place.Attr
		inOwnCode := m.ConfigOf(a.File) == nil && !m.Borrows(a.File)
		if tag.Item != nil && inOwnCode && !tag.InType() && !p.dropped[a] {
			removeReservedKey(p, *tag.Item)
		}
	}
	for _, r := range m.Resources {
		warnOfReservedSingleTag(p, r)
	}
	for _, t := range p.Table.Targets(m) {
		if t.Cloud().ReservedPrefix != "" && t.Wants(diag.ReservedKey) {
			removeReservedBlocks(p, t)
			warnOfCopiedTags(p, t)
		}
	}
}

func removeReservedKey(p *Pass, k table.LiteralKey) {
	uses := p.Table.UsesOfKey(p.Plan.After().Flow, k, catalog.AWS)
	sourceIsUsed := func(m *module.Module) bool {
		return p.Plan.Uses(table.ModuleFamily{Module: m, Family: catalog.Tags})
	}
	if !uses.IsTag && !slices.ContainsFunc(uses.PlannedIn, sourceIsUsed) {
		return
	}
	d := diag.AtPlace(k.Place).OnKey(k.Key).Says(diag.ReservedKey, refusesKey, k.Key)
	p.reserved[d.Position] = true
	if !uses.AllWant(diag.ReservedKey) {
		return
	}
	for _, row := range uses.Rows {
		d.Affecting(row.Affected()).Through(row.File())
	}
	b := p.Plan.Unwritable(diag.ReservedKey, d.Position)
	if b == nil && uses.Other != "" {
		p.Plan.Warn(d.Says(diag.ReservedKey, refusesKey+"; the same map is also used %s, so split it by hand", k.Key, uses.Other))
		return
	}
	fix := edit.Remove(k)
	fix.First = p.originComments(uses.Rows, k.Place)
	p.Plan.ProposeUnless(b, d, fix)
}

// removeReservedBlocks removes the static tag blocks that set a reserved key.
func removeReservedBlocks(p *Pass, t *table.Target) {
	if t.Kind.Form != catalog.TagBlocks {
		return
	}
	for _, b := range t.Nested(t.Argument()) {
		a := b.Attr("key")
		key := t.ReservedKeyIn(b)
		if key == "" {
			continue
		}
		for _, row := range t.Rows() {
			p.reserved[diag.PositionAt(row.In.Eval(a).At)] = true
		}
		place := eval.Place{Module: t.Module, Attr: a, Offset: a.Value.Start}
		d := diag.AtPlace(place).OnKey(key).Says(diag.ReservedKey, refusesKey, key).Affecting(t.Addresses()...)
		fix := edit.Fix{Edits: splice.Remove(b.Parent, b.Span), First: p.originComments(t.Rows(), place)}
		p.Plan.Propose(d, fix)
	}
}

// warnOfReservedSingleTag reports a resource such as an aws_ec2_tag. Deleting it would destroy the tag, which AWS refuses too.
func warnOfReservedSingleTag(p *Pass, r *module.Resource) {
	setter, setsTags := p.Table.TagSetter(r)
	if !setsTags || p.Table.Unwanted(r.Decl) {
		return
	}
	for _, in := range p.Table.Instances(r.Module) {
		for _, e := range setter.Tags(in).Entries {
			// Transfer Family keeps a server's host name under such keys, and lets this type set them.
			isSetting := r.Type == "aws_transfer_tag" && strings.HasPrefix(e.Key, "aws:transfer:")
			if catalog.Reserved(e.Key) && !isSetting {
				p.Plan.Warn(diag.At(r.Decl).OnKey(e.Key).Affecting(p.Table.AddressesOf(r.Decl)...).Says(diag.ReservedKey,
					refusesKey+`; take that tag out of the code, and if it is in the state, out of that with "state rm"`, e.Key))
			}
		}
	}
}

// warnOfCopiedTags warns of tags that are copied whole from something that CloudFormation may have made.
// Whether they hold such keys cannot be known, so it is no error.
func warnOfCopiedTags(p *Pass, t *table.Target) {
	if t.Site.Attr == nil {
		return
	}
	for _, o := range p.Plan.After().Flow.Origins(t.Site) {
		data := t.Module.Resource(o.Ref)
		fromCloud := data != nil && data.Data && strings.HasPrefix(data.Type, t.Cloud().Type+"_")
		if fromCloud && o.Path.Last() == "tags" && o.Traits&flow.Filtered == 0 {
			d := diag.AtAttr(t.Module, t.Site.Attr).Says(diag.ReservedKey, "its tags are copied whole from %s, and may bring aws: keys; "+
				`filter them: { for k, v in %[1]s.tags : k => v if !startswith(lower(k), "aws:") }`, data.Address())
			d.Severity = diag.Warning
			p.Plan.Warn(d.Affecting(t.Addresses()...))
		}
	}
}
