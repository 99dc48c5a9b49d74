package rules

import "testing"

func TestTooManyTags(t *testing.T) {
	ten := resource("aws_s3_object", `tags = { for i in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] : "K${i}" => "v" }`)
	expect(t, tooManyTags, &options{}, []example{
		{in: ten},
		{in: provider(`default_tags { tags = { K0 = "v", "aws:a" = "v" } }`) + ten},
		{
			in:   provider(`default_tags { tags = { A = "v" } }`) + ten,
			want: lines{"too-many-tags aws_s3_object.a: it has 11 tags, its provider's defaults included, and the limit is 10"},
		},
	})
}
