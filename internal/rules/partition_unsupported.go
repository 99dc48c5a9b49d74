package rules

import (
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// partitionUnsupported reports the explicit tags that are on resources which may refuse them.
//
//	provider "aws" { region = "us-iso-east-1" }
//
//	resource "aws_sqs_queue" "jobs" {
//	  tags = { Role = "worker" }
//	}
var partitionUnsupported = &Check{
	Report: func(r *Review) {
		for _, row := range r.After.EnvironmentRows() {
			if !row.Wants(diag.PartitionUnsupported) || !row.IsResource() || row.Site.Attr == nil {
				continue
			}

			// A resource that the source is held back from has its warning already.
			partition := row.ISOPartition()
			if partition != "" && !syntax.IsEmpty(row.Site.Attr.Expr()) && !r.heldBack(row) {
				r.Report(row, diag.At(row.Decl).Says(diag.PartitionUnsupported,
					"explicit tags on %s may fail in %s, and taint the resource; the provider's default_tags is the gentler way",
					row.Resource.Type, partition))
			}
		}
	},
}
