package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/fix/propagate"
	"github.com/tagfix/tagfix/internal/tags/diag"
)

// missingTags brings the source to every target. Package propagate plans the edits, and says why where it makes none.
//
//	resource "aws_sqs_queue" "jobs" {        resource "aws_sqs_queue" "jobs" {
//	  tags = { Role = "worker" }       =>      tags = merge(var.tags, { Role = "worker" })
//	}                                        }
var missingTags = &Check{
	Propose: func(p *Pass) {
		// With the rule off, --only can still ask for the warnings that its edits would lead to.
		named := func(rule *diag.Rule) bool { return slices.Contains(p.Settings.Only, rule.Name) }
		aboutEdits := named(IgnoredTags) || named(KnockOnReplacement)
		switch {
		case p.Settings.OperationsOnly:
			if p.Settings.Enabled(diag.MissingTags) {
				p.Planner.CreateDefaults()
			}
		case p.Settings.Enabled(diag.MissingTags), aboutEdits:
			p.Planner.MergeSources()
		case len(p.Settings.Only) > 0:
			trial := p.Plan.Retry()
			propagate.New(trial).MergeSources()
			p.Plan.Adopt(trial)
		}
	},
}

// tagValues puts the values of --tag, and those that a stack gave its resources, into the source.
// It reports under missing-key, or the first rule that is on of those that can ask for a value.
//
//	variable "tags" {                     variable "tags" {
//	  default = { App = "shop" }    =>      default = { App = "shop", Owner = "platform" }
//	}                                     }
var tagValues = &Check{
	Requires: []*Check{missingTags},
	Propose:  func(p *Pass) { p.Planner.Values.Add() },
}
