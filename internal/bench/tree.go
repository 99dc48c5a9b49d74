package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A tree passes each of its files to add.
type tree func(add func(name, content string)) error

// write makes files a project of their own in the scratch directory.
func (b *bench) write(name string, files tree) (string, error) {
	root := filepath.Join(b.scratch, name)
	// The empty .git marks the project's root.
	failure := os.MkdirAll(filepath.Join(root, ".git"), 0o777)
	err := files(func(name, content string) {
		name = filepath.Join(root, name)
		if failure == nil {
			failure = os.MkdirAll(filepath.Dir(name), 0o777)
		}
		if failure == nil {
			failure = os.WriteFile(name, []byte(content), 0o666)
		}
	})
	return root, errors.Join(failure, err)
}

const awsProvider = "provider \"aws\" {\n  region = \"eu-west-2\"\n}\n"

// wideFile is one file of resources, most of which need an edit.
func wideFile(resources int) tree {
	return func(add func(name, content string)) error {
		var text strings.Builder
		for i := range resources {
			tags := []string{"", "  tags = { Name = \"queue\" }\n", "  tags = merge(var.tags, { Name = \"queue\" })\n", "  tags = local.tags\n"}[i%4]
			fmt.Fprintf(&text, "\nresource \"aws_sqs_queue\" \"q%d\" {\n  name = \"queue-%[1]d\"\n%s}\n", i, tags)
		}
		add("main.tf", awsProvider+"\nlocals {\n  tags = { owner = \"platform\" }\n}\n"+text.String())
		add("variables.tf", "variable \"tags\" {\n  type    = map(string)\n  default = {}\n}\n")
		return nil
	}
}

// localsDiamond has 2^depth paths from its resources to the first local.
func localsDiamond(depth int) tree {
	return func(add func(name, content string)) error {
		var text strings.Builder
		for i := range depth {
			fmt.Fprintf(&text, `
locals {
  left%[1]d  = merge(local.tags%[1]d, { side = "left" })
  right%[1]d = merge(local.tags%[1]d, { side = "right" })
  tags%[2]d  = merge(local.left%[1]d, local.right%[1]d)
}
`, i, i+1)
		}
		for _, name := range []string{"a", "b"} {
			fmt.Fprintf(&text, "\nresource \"aws_sqs_queue\" %q {\n  tags = local.tags%d\n}\n", name, depth)
		}
		add("main.tf", awsProvider+"\nlocals {\n  tags0 = { owner = \"platform\" }\n}\n"+text.String())
		return nil
	}
}

// callsDiamond has 2^depth paths from its root module to the last one, each with tags of its own.
func callsDiamond(depth int) tree {
	return func(add func(name, content string)) error {
		for i := range depth + 1 {
			text := "variable \"tags\" {\n  type    = map(string)\n  default = {}\n}\n\nresource \"aws_sqs_queue\" \"q\" {}\n"
			if i == 0 {
				text += "\n" + awsProvider
			}
			for _, side := range []string{"left", "right"} {
				if i < depth {
					text += fmt.Sprintf("\nmodule %q {\n  source = \"../level%d\"\n  tags   = merge(var.tags, { level%d = %[1]q })\n}\n", side, i+1, i)
				}
			}
			add(fmt.Sprintf("level%d/main.tf", i), text)
		}
		return nil
	}
}
