package terragrunt

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A stack file has Terragrunt copy a directory for each of its unit and stack blocks:
//
//	unit "jobs" {
//	  source = "../../units/queue"     # is copied to .terragrunt-stack/jobs,
//	  path   = "jobs"
//	  values = { stage = "prod" }      # where it reads this as values.stage
//	}
//
// tagfix copies nothing. It evaluates each file as if it lay in its copy, and reads the original.

// MaxComponents is the most units and stacks that one stack file may make, at any depth.
const MaxComponents = 5000

// Units reads the unit of a terragrunt.hcl, or all that a stack file makes.
func (r *Reader) Units(name string) (units []*module.Unit, refusal error) {
	origins := []module.Origin{{File: name}}
	for n := 0; n < len(origins); n++ {
		u := r.start(origins[n])
		c := u.Config
		isStack := filepath.Base(c.At) == StackFile && c.Block == nil
		if !isStack || len(u.Errors) > 0 {
			units = append(units, u.finish())
			continue
		}

		for outer := c.Stack; outer != nil; outer = outer.Stack {
			if outer.File == c.File {
				return nil, fmt.Errorf("%s: the stack includes itself; put its sources right", c.Path)
			}
		}
		for i, b := range c.Blocks {
			if b.Type == "unit" || b.Type == "stack" {
				origins = append(origins, module.Origin{File: name, Blocks: append(slices.Clip(u.Origin.Blocks), i)})
			}
		}
		if len(origins)-1 > MaxComponents {
			return nil, fmt.Errorf("%s: the stack makes more than the limit of %d units and stacks; split it", u.Configs[0].Path, MaxComponents)
		}
	}
	return units, nil
}

// followStacks reads the files on the way from the unit's origin. It returns the last one that is at hand.
func (u *unit) followStacks() *module.Config {
	c := &module.Config{At: u.Origin.File}
	for _, index := range u.Origin.Blocks {
		u.open(c)
		if index >= len(c.Blocks) {
			return c // it no longer parses
		}
		c.Block = c.Blocks[index]
		u.followReads(c)
		name, found := u.copyComponent(c)
		if !found {
			return c
		}
		c = &module.Config{At: name, Stack: c}
	}
	return u.read(c)
}

// A copied directory is one that a stack makes.
type copied struct{ from, to string }

// copyComponent moves the unit to the directory that a stack's block makes. It returns the name of the file to read there.
func (u *unit) copyComponent(stack *module.Config) (name string, found bool) {
	b := stack.Block
	dir := filepath.Dir(stack.At)
	hidden := ".terragrunt-stack"
	if beside, _ := u.value(stack, b.Attr("no_dot_terragrunt_stack")).Bool(); beside {
		hidden = ""
	}
	path, placed := u.value(stack, b.Attr("path")).String()
	label := strings.Join(b.Labels, "")
	u.Dir = filepath.Join(dir, hidden, cmp.Or(path, label))
	u.Home = u.Dir

	name = UnitFile
	if b.Type == "stack" {
		name = StackFile
	}
	source := u.value(stack, b.Attr("source")).Text()
	from := u.localSource(dir, source)
	if !placed || from == "" || !u.isFile(filepath.Join(from, name)) {
		u.SourceAt = b.Attr("source")
		u.leaveUnread(source, fmt.Sprintf("the source or path of its %s %q is remote, missing or not known", b.Type, label))
		u.Source = cmp.Or(source, u.Source)
		return "", false
	}
	u.copies = append(u.copies, copied{from, u.Dir})
	u.Home = from
	return filepath.Join(u.Dir, name), true
}

// original returns the name of the file that a stack copies to some name, or else that name.
func (u *unit) original(name string) string {
	for _, c := range slices.Backward(u.copies) {
		if filename.Within(c.to, name) {
			return filepath.Join(c.from, filename.Relative(c.to, name))
		}
	}
	return name
}
