package analyze

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/cfn"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A stackOrigin is where in CloudFormation a resource came from. Either part may be unknown.
type stackOrigin struct{ stack, logicalID string }

const originMark = "From CloudFormation: "

func (o stackOrigin) String() string {
	var parts []string
	if o.stack != "" {
		parts = append(parts, "stack "+o.stack)
	}
	if o.logicalID != "" {
		parts = append(parts, "logical ID "+o.logicalID)
	}
	return strings.Join(parts, ", ")
}

func (o stackOrigin) names(r cfn.Resource) bool {
	return o.logicalID == r.LogicalID && (o.stack == "" || r.Stack == "" || o.stack == r.Stack)
}

// commentedOrigins reads back the comment that an earlier run left above a block.
func commentedOrigins(b *syntax.Block) []stackOrigin {
	if !bytes.Contains(b.File.Src[max(0, b.Start-2000):b.Start], []byte(originMark)) {
		return nil
	}
	_, comment, found := strings.Cut(splice.CommentsAbove(b), originMark)
	if !found {
		return nil
	}
	comment, _, _ = strings.Cut(comment, "\n")
	var origins []stackOrigin
	for one := range strings.SplitSeq(strings.TrimSpace(comment), "; ") {
		stack, logicalID, _ := strings.Cut(one, "logical ID ")
		origins = append(origins, stackOrigin{strings.TrimSuffix(strings.TrimPrefix(stack, "stack "), ", "), logicalID})
	}
	return origins
}

// taggedOrigins reads a target's origins from its reserved keys.
func (g *group) taggedOrigins(p placed) []stackOrigin {
	var origins []stackOrigin
	for _, set := range g.tagSets(p) {
		var o stackOrigin
		for _, e := range set.final.Entries {
			value, _ := e.Value.String()
			switch key := strings.ToLower(e.Key); {
			case e.Value.Sensitive:
			case key == "aws:cloudformation:logical-id":
				o.logicalID = value
			case key == "aws:cloudformation:stack-name":
				o.stack = value
			case key == "aws:cloudformation:stack-id" && o.stack == "" && strings.Count(value, "/") == 2:
				o.stack = strings.Split(value, "/")[1]
			}
		}
		if o != (stackOrigin{}) {
			origins = append(origins, o)
		}
	}
	return origins
}

// originComments returns the comments that keep what removing keys from an argument would lose.
// Each goes on the resource, or on the call if the resource is in another module, where others share it.
func (g *group) originComments(takers []placed, m *project.Module, a *syntax.Attr) []splice.Edit {
	var edits []splice.Edit
	for _, p := range takers {
		d := p.Decl
		for in := p.in; in.Module != m && in.Parent != nil; in = in.Parent {
			d = in.Call.Decl
		}
		if owner := m.Owner(a); d.Module != m && owner != nil {
			d = owner
		}
		if d.Module == m {
			edits = append(edits, g.originComment(d)...)
		}
	}
	return ordered.Distinct(edits)
}

// originComment returns the one comment for a block, from all that is known of the resources that it makes.
func (g *group) originComment(d *project.Decl) []splice.Edit {
	b := d.Base()
	if commentedOrigins(b) != nil || g.unwritable(ReservedKey, b.File, b.Start) != nil {
		return nil
	}
	origins := slices.Clone(g.origin[d])
	if t := g.targetOf[d]; t != nil && len(origins) == 0 {
		for _, p := range g.placements(t) {
			origins = append(origins, g.taggedOrigins(p)...)
		}
	} else if d.Call != nil && d.Call.Child != nil {
		for _, in := range g.instancesBelow(d.Call).all {
			for _, t := range g.targets[in.Module] {
				origins = append(origins, g.taggedOrigins(placed{t, in})...)
			}
		}
	}
	var texts []string
	for _, o := range ordered.Distinct(origins) {
		if stacks := g.stacks.Stacks; o.stack == "" && len(stacks) == 1 {
			o.stack = stacks[0].Name
		}
		texts = append(texts, o.String())
	}
	if len(texts) == 0 {
		return nil
	}
	return []splice.Edit{splice.AddComment(b, originMark+strings.Join(ordered.Distinct(texts), "; "))}
}
