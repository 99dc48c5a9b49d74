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
		add("variables.tf", tagsVariable)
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
			text := tagsVariable + "\n" + bareQueue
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

const tagsVariable = "variable \"tags\" {\n  type    = map(string)\n  default = {}\n}\n"

// chain is resources that each take the tags of the one before.
func chain(resources int) tree {
	return func(add func(name, content string)) error {
		var text strings.Builder
		for i := range resources {
			fmt.Fprintf(&text, "\nresource \"aws_sqs_queue\" \"q%d\" {\n  tags = aws_sqs_queue.q%d.tags\n}\n", i+1, i)
		}
		add("main.tf", awsProvider+"\nresource \"aws_sqs_queue\" \"q0\" {\n  tags = { Name = \"queue\" }\n}\n"+text.String())
		return nil
	}
}

func call(name, source string) string {
	return fmt.Sprintf("\nmodule %q {\n  source = %q\n}\n", name, source)
}

const bareQueue = "resource \"aws_sqs_queue\" \"q\" {}\n"

// deepCalls is modules that each call the next.
func deepCalls(depth int) tree {
	return func(add func(name, content string)) error {
		add("root/main.tf", awsProvider+call("next", "../level0"))
		for i := range depth {
			add(fmt.Sprintf("level%d/main.tf", i), bareQueue+call("next", fmt.Sprint("../level", i+1)))
		}
		add(fmt.Sprintf("level%d/main.tf", depth), bareQueue)
		return nil
	}
}

// units is Terragrunt units that include one file and run one module.
func units(n int) tree {
	return func(add func(name, content string)) error {
		add("root.hcl", "inputs = {\n  tags = { Owner = \"ops\" }\n}\n")
		add("modules/queue/main.tf", tagsVariable+"\nvariable \"name\" {}\n\n"+bareQueue)
		for i := range n {
			add(fmt.Sprintf("live/unit%d/terragrunt.hcl", i), fmt.Sprintf(`include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "${get_parent_terragrunt_dir()}/modules//queue"
}

inputs = {
  name = "queue-%d"
}
`, i))
		}
		return nil
	}
}

// pathBlocks is root modules that each have a block in the config, with a tag and a requirement of their own.
func pathBlocks(n int) tree {
	return func(add func(name, content string)) error {
		var config strings.Builder
		for i := range n {
			add(fmt.Sprintf("teams/team%d/main.tf", i), awsProvider+"\n"+tagsVariable+"\n"+bareQueue)
			fmt.Fprintf(&config, `
path "teams/team%d" {
  tags = { Team = "team%[1]d" }

  require "Team" {
    one_of = ["team%[1]d"]
  }
}
`, i)
		}
		add(".tagfix.hcl", config.String())
		return nil
	}
}

// scenarios is one root module with n optional parts, and n variable files that each ask for one of them.
func scenarios(n int) tree {
	return func(add func(name, content string)) error {
		var root strings.Builder
		for i := range n {
			add(fmt.Sprintf("root/scenarios/part%d.tfvars", i), fmt.Sprintf("parts = { part%d = { main = {} } }\n", i))
			add(fmt.Sprintf("modules/part%d/main.tf", i), bareQueue)
			fmt.Fprintf(&root, `
module "part%d" {
  source   = "../modules/part%[1]d"
  for_each = try(var.parts.part%[1]d, {})
}
`, i)
		}
		add("root/main.tf", awsProvider+"\n"+tagsVariable+"\nvariable \"parts\" {\n  default = {}\n}\n"+root.String())
		return nil
	}
}

// sharedStack is n root modules that call one stack of n modules.
func sharedStack(n int) tree {
	return func(add func(name, content string)) error {
		var stack strings.Builder
		for i := range n {
			add(fmt.Sprintf("root%d/main.tf", i), awsProvider+call("stack", "../stack"))
			add(fmt.Sprintf("part%d/main.tf", i), bareQueue)
			stack.WriteString(call(fmt.Sprint("part", i), fmt.Sprint("../part", i)))
		}
		add("stack/main.tf", stack.String())
		return nil
	}
}
