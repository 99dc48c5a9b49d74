// Package cfn reads what the AWS CLI prints about CloudFormation stacks.
package cfn

import "maps"

// Document is one file of JSON, already UTF-8.
type Document struct {
	Name string
	JSON []byte
}

// Input is what a set of documents says.
type Input struct {
	Stacks    []Stack    // by name
	Resources []Resource // in the order given
}

// Stack is a stack that was described, or that a resource names.
type Stack struct {
	Name      string
	Tags      map[string]string // without aws: keys
	Described bool              // describe-stacks was given for it, so Tags is known
}

// Resource is one resource of a stack.
type Resource struct {
	Stack      string // "" if the output does not say and there is not exactly one described stack
	LogicalID  string
	PhysicalID string
	Type       string // such as "AWS::S3::Bucket"
	File       string
	Line       int // of its logical ID
}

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
