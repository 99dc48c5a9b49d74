package draftgen

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tagfix/tagfix/tools/tofu"
)

// A probe is a resource that has its subject, and all that it must have, at the zero value.
// An unknown would keep its block from being validated.
// A crowded probe also has every argument near the subject that is not yet known to conflict with it.
type probe struct {
	*survey
	subject             string
	crowded, askedAgain bool
}

func (p *probe) text(n int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "resource %q \"p%d\" {\n", p.name, n)
	p.write(&b, "", p.schema)
	return b.String() + "}\n"
}

func (p *probe) write(out *strings.Builder, prefix string, b *tfjson.SchemaBlock) {
	for name, a := range b.Attributes {
		if path := prefix + name; path == p.subject || p.inCrowd(path) || a.Required || slices.Contains(p.needs[p.subject], path) {
			fmt.Fprintf(out, "%s = %s # %s\n", name, cmp.Or(zeroOf(a), "var.unknown"), path)
		}
	}
	for name, nested := range b.NestedBlocks {
		path := prefix + name
		if nested.MinItems > 0 || p.within(path) || p.inCrowd(path) || slices.Contains(p.needs[p.subject], path) {
			fmt.Fprintf(out, "%s { # %s\n", name, path)
			p.write(out, path+".", nested.Block)
			out.WriteString("}\n")
		}
	}
}

func (p *probe) within(block string) bool { return strings.HasPrefix(p.subject+".", block+".") }

// inCrowd holds for what stands beside the subject, or beside a block around it.
func (p *probe) inCrowd(path string) bool {
	parent, _ := strings.CutSuffix(path[:strings.LastIndexByte(path, '.')+1], ".")
	near := p.crowded && (parent == "" || p.within(parent))
	return near && slices.Contains(p.paths, path) && !slices.Contains(p.conflicts[p.subject], path)
}

// The provider's two SDKs word their complaints differently. The first group is the argument, and the second the others.
var (
	conflict = regexp.MustCompile("\"(\\S+)\": conflicts with (\\S+)|\"(\\S+)\": only one of `(\\S+)` can be specified")
	need     = regexp.MustCompile("\"(\\S+)\": all of `(\\S+)` must be specified")
	oneOf    = regexp.MustCompile("\"(\\S+)\": one of `(\\S+)` must be specified")
	// These name the argument last.
	newerConflict = regexp.MustCompile(`Attribute "(\S+)" cannot be specified when "(\S+)" is specified`)
	newerNeed     = regexp.MustCompile(`Attribute "(\S+)" must be specified when "(\S+)" is specified`)

	index        = regexp.MustCompile(`\.\d+\b|\[\d+\]`)
	aboutSeveral = regexp.MustCompile(`(?i)combination|conflict|must be specified|required argument|configuration block`)
)

// learn records the complaints, and reports whether one was news that may have hidden another.
func (p *probe) learn(complaints []tofu.Complaint) (news bool) {
	add := func(relation map[string][]string, argument, others string) {
		for other := range strings.SplitSeq(others, ",") {
			if argument == p.subject && other != argument && !slices.Contains(relation[argument], other) {
				relation[argument] = append(relation[argument], other)
				news = true
			}
		}
	}
	blocked := false
	for _, c := range complaints {
		text := index.ReplaceAllString(c.Text, "")
		if m := conflict.FindStringSubmatch(text); m != nil {
			add(p.conflicts, m[1]+m[3], m[2]+m[4])
		} else if m := newerConflict.FindStringSubmatch(text); m != nil {
			add(p.conflicts, m[2], m[1])
		} else if m := need.FindStringSubmatch(text); m != nil {
			blocked = blocked || m[1] == p.subject
			add(p.needs, m[1], m[2])
		} else if m := newerNeed.FindStringSubmatch(text); m != nil {
			add(p.needs, m[2], m[1])
		} else if m := oneOf.FindStringSubmatch(text); m != nil {
			p.oneOf = append(p.oneOf, m[2])
		} else if p.refusesZero(text, c.Line) {
			p.zero = append(p.zero, p.subject)
		}
	}
	// Its twin may have had the news first, in the same round.
	if blocked && !p.askedAgain {
		p.askedAgain = true
		return true
	}
	return news
}

func (p *probe) refusesZero(complaint, line string) bool {
	onSubject := strings.HasSuffix(line, " # "+p.subject) && strings.Contains(line, " = ")
	// Within a set of blocks, a complaint points at the block or the resource, and names the argument.
	namesSubject := strings.Contains(p.subject, ".") && regexp.MustCompile(regexp.QuoteMeta(p.subject)+`[^\w.]`).MatchString(complaint)
	return !p.crowded && (onSubject || namesSubject) && !aboutSeveral.MatchString(complaint)
}
