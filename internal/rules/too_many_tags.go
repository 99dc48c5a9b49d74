package rules

import "github.com/tagfix/tagfix/internal/tags/diag"

var TooManyTags = diag.NewRule("too-many-tags", diag.Error, "There are more tags than the cloud accepts.")

// tooManyTags reports a resource whose own tags and provider defaults are together over its limit.
//
//	resource "aws_s3_object" "logo" {
//	  tags = { A = 1, B = 2, C = 3, D = 4, E = 5, F = 6, G = 7, H = 8, I = 9, J = 10, K = 11 }
//	}
var tooManyTags = &Check{
	Report: func(r *Review) {
		for row, tags := range finalTags(r.After, TooManyTags) {
			count := len(certain(row, tags))
			limit := row.TagLimit()
			if limit > 0 && count > limit {
				r.Report(row, row.Blame().
					Says(TooManyTags, "it has %d %s, its provider's defaults included, and the limit is %d; remove some", count, row.Family, limit))
			}
		}
	},
}
