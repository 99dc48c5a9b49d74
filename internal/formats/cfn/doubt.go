package cfn

import (
	"fmt"
	"slices"
	"strings"
)

// A Doubt is a reason why the documents do not prove what deleting their stacks would do.
// It does not hinder importing.
type Doubt struct {
	File   string
	Reason string // the cause, then the way out
}

func (r *reader) doubt(file, format string, args ...any) {
	r.doubts = append(r.doubts, Doubt{file, fmt.Sprintf(format, args...)})
}

// unsettled reports whether get-template may show a DeletionPolicy that is not in force, or that will be rolled back.
func unsettled(status string) bool {
	return strings.HasSuffix(status, "_IN_PROGRESS") || status == "UPDATE_FAILED" || status == "UPDATE_ROLLBACK_FAILED"
}

func (r *reader) doubtStack(file string, out stackOutput) {
	if unsettled(out.StackStatus) {
		r.doubt(file, "stack %s is %s; save the files again when it is at rest", out.StackName, out.StackStatus)
	}
	if earlier, given := r.stacks[out.StackName]; given && earlier.arn != out.StackID {
		r.doubt(file, "two stacks are called %s; check each in a run of its own", out.StackName)
	}
}

// doubtChild is for a nested stack that a listing is taken to be of. Any listing would do, were it not described.
func (r *reader) doubtChild(nested *Resource) {
	name := nested.nestedStack()
	shown := slices.ContainsFunc(r.listings, func(l *listing) bool { return l.stack == name && !l.guessed })
	if !shown && !r.stacks[name].Described {
		r.doubt(nested.File, "nothing shows that one of the listings is of the nested stack %s; also pass its %s", name, describeStacks)
	}
}

func (r *reader) doubtTemplates() {
	for _, l := range r.listings {
		file := l.resources[0].File
		if len(l.templates) == 0 {
			r.doubt(file, "no template fits these resources, so nothing shows that they are retained; also pass the output of %s", getTemplate)
			continue
		}
		// Retain may have been deployed to only one of two stacks that are alike.
		if t := l.templates[0]; t.Deployed && len(t.listings) > len(l.templates) {
			r.doubt(t.File, "it is the template of one stack, and fits %d; pass the output of %s for each", len(t.listings), getTemplate)
		}
	}
}

// Unlisted returns the resources that a stack's template always makes, and that its listing lacks.
func (in Input) Unlisted() (found []*Resource) {
	for _, t := range in.Templates {
		for _, logicalID := range t.order {
			d := t.declared[logicalID]
			isRenamed := strings.HasPrefix(d.cfnType, "AWS::Serverless::") // the transform may give it another logical ID
			mustExist := field(d.node, "Condition") == nil && !isRenamed && !stackOnly(d.cfnType)
			lacks := func(l *listing) bool { return l.templates[0] == t && l.resource(logicalID) == nil }
			if mustExist && slices.ContainsFunc(t.listings, lacks) {
				found = append(found, &Resource{LogicalID: logicalID, Type: d.cfnType, File: t.File, Line: d.line})
			}
		}
	}
	return found
}
