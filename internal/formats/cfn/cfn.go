// Package cfn reads CloudFormation's templates and what the AWS CLI prints about its stacks,
// and works out how their resources are imported.
package cfn

import (
	"maps"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Document is one file, already UTF-8.
type Document struct {
	Name string
	Text []byte
}

// Input is what a set of documents says.
type Input struct {
	Stacks    []Stack     // by name
	Resources []*Resource // in the order given, less the nested stacks whose own resources are among them
	Templates []*Template
	Doubts    []Doubt
}

// Stack is a stack that was described, or that a resource names.
type Stack struct {
	Name      string
	Tags      map[string]string // without aws: keys
	Described bool              // describe-stacks was given for it, so Tags is known
	Listed    bool              // its resources were given
	Nested    bool

	arn                          string
	parentARN                    string
	parameters, outputs, exports map[string]string
}

// Resource is one resource of a stack.
type Resource struct {
	Stack      string // "" if nothing shows which
	LogicalID  string
	PhysicalID string
	Type       string // such as "AWS::S3::Bucket"
	File       string
	Line       int // of its logical ID

	listing *listing
}

// A listing is the resources of one stack.
type listing struct {
	stack     string
	guessed   bool // stack is only the one that was left over
	resources []*Resource
	templates []*Template // more than one if nothing tells them apart
	stacks    map[string]Stack
}

func (l *listing) resource(logicalID string) *Resource {
	return ordered.First(l.resources, func(r *Resource) bool { return r.LogicalID == logicalID })
}

// Given reports whether there were any documents.
func (in Input) Given() bool { return len(in.Stacks)+len(in.Resources)+len(in.Templates) > 0 }

// SharedTags returns the tags that all described stacks have, with equal values.
func (in Input) SharedTags() map[string]string {
	var shared map[string]string
	for _, stack := range in.Stacks {
		if !stack.Described {
			continue
		}
		if shared == nil {
			shared = maps.Clone(stack.Tags)
		}
		maps.DeleteFunc(shared, func(key, value string) bool {
			theirs, ok := stack.Tags[key]
			return !ok || theirs != value
		})
	}
	return shared
}
