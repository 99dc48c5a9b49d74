package syntax

import (
	"fmt"
	"strings"
	"testing"
)

const sampleResource = `# The bucket that holds the logs of one environment.
resource "aws_s3_bucket" "logs_%d" {
  count         = var.enabled && local.environment != "test" ? 1 : 0
  bucket        = "${local.application_name}-${local.environment}-logs"
  force_destroy = false
  policy        = jsonencode({ Statement = [for arn in var.readers : { Principal = arn }] })

  tags = merge(local.tags, {
    Name = "logs"
  })

  lifecycle {
    ignore_changes = [tags["Creator"]]
  }
}

`

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func BenchmarkParse(b *testing.B) {
	for _, count := range []int{500, 5000, 50000} {
		for _, shape := range []struct{ name, path, src string }{
			{"resources", "x.tf", numbered(sampleResource, count/5)},
			{"attributes", "x.tf", "locals {\n" + numbered("  a%d = var.tags\n", count) + "}\n"},
			{"json", "x.tf.json", `{"resource": {"aws_vpc": {` + numbered(`"v%d": {"tags": "${var.tags}"},`, count) + `"z": {}}}}`},
		} {
			b.Run(fmt.Sprintf("%s/%dKB", shape.name, len(shape.src)>>10), func(b *testing.B) {
				src := []byte(shape.src)
				b.SetBytes(int64(len(src)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Parse(shape.path, src); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkCorpus(b *testing.B) {
	files := corpus(b, ".tf")
	size := 0
	for _, src := range files {
		size += len(src)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for path, src := range files {
			_, _ = Parse(path, src) // a corpus may hold invalid files
		}
	}
}
