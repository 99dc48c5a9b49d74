package rules

import (
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// partitionUnsupported reports the explicit tags that are already on resources which may refuse them.
//
//	provider "aws" { region = "us-iso-east-1" }
//
//	resource "aws_sqs_queue" "jobs" {
//	  tags = { Role = "worker" }
//	}
var partitionUnsupported = &Check{
	Name:     "partition unsupported",
	Rules:    []*diag.Rule{diag.PartitionUnsupported},
	Requires: []*Check{missingTags}, // a resource that it held back has its warning
	Run: func(p *Pass) {
		for i := range p.instances(diag.PartitionUnsupported) {
			if !i.IsResource() || i.Site.Attr == nil || p.HeldBack(i.Target) {
				continue
			}
			if partition := i.ISOPartition(); partition != "" && !syntax.IsEmpty(i.Site.Attr.Expr()) {
				p.Report(diag.At(i.Decl).Affecting(i.Affected()).Says(diag.PartitionUnsupported,
					"explicit tags on %s may fail in %s, and taint the resource; the provider's default_tags is the gentler way",
					i.Resource.Type, partition))
			}
		}
	},
}
