package terragrunt

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// readArguments follows the variable files that Terragrunt passes to Terraform.
// A block of extra_arguments takes the place of an included one of the same name.
func (u *unit) readArguments() {
	var blocks []*syntax.Block
	for _, c := range u.Config.Merged() {
		for _, terraform := range c.Nested("terraform") {
			for _, b := range terraform.Nested("extra_arguments") {
				n := slices.IndexFunc(blocks, func(earlier *syntax.Block) bool { return slices.Equal(earlier.Labels, b.Labels) })
				if n < 0 {
					blocks = append(blocks, b)
				} else {
					blocks[n] = b
				}
			}
		}
	}

	for _, b := range blocks {
		commands := u.value(u.Config, b.Attr("commands"))
		names := ordered.Map(commands.Items, (*eval.Value).Text)
		plans := slices.Contains(names, "plan")
		applies := slices.Contains(names, "apply")
		if commands.Known() && !plans && !applies {
			continue
		}

		// Where a plan and an apply may differ, neither is sure to be what gets deployed.
		passed := len(u.VarFiles)
		u.passVariables(b)
		u.VarsElsewhere = u.VarsElsewhere || (len(u.VarFiles) > passed && (!plans || !applies))
	}
}

// passVariables adds the variable files of one block, in the order in which Terragrunt passes them.
func (u *unit) passVariables(b *syntax.Block) {
	list := func(name string) []*eval.Value {
		v := u.value(u.Config, b.Attr(name))
		u.VarsElsewhere = u.VarsElsewhere || v.Open || v.Kind == eval.Unknown
		return v.Items
	}

	for _, argument := range list("arguments") {
		text, known := argument.String()
		name, isFile := strings.CutPrefix(text, "-var-file=")
		switch {
		case isFile:
			u.pass(name)
		case strings.HasPrefix(strings.TrimLeft(text, "-"), "var"), !known && !isOtherFlag(argument.At):
			u.VarsElsewhere = true
		}
	}
	for _, name := range list("required_var_files") {
		u.pass(name.Text())
	}
	for _, name := range list("optional_var_files") {
		if name.Text() == "" || u.isFile(filename.From(u.Dir, name.Text())) {
			u.pass(name.Text())
		}
	}

	list("env_vars")
	for _, name := range u.value(u.Config, b.Attr("env_vars")).Keys() {
		u.VarsElsewhere = u.VarsElsewhere || strings.HasPrefix(name, "TF_VAR_") || strings.HasPrefix(name, "TF_CLI_ARGS")
	}
}

// otherFlag matches the start of a string such as "-out=${local.plan}".
var otherFlag = regexp.MustCompile(`^"-[a-uw-z]`)

func isOtherFlag(at eval.Place) bool {
	return at.Attr != nil && otherFlag.Match(at.Attr.File.Src[at.Offset:])
}

// pass adds a variable file. A relative name starts from the copy of the module, over which the unit's files are copied.
func (u *unit) pass(name string) {
	var dirs []string
	if filepath.IsLocal(name) {
		dirs = append(dirs, u.Dir)
	}
	for _, dir := range append(dirs, u.Code) {
		if file := filename.From(dir, name); filepath.IsAbs(file) && u.isFile(file) {
			u.VarFiles = append(u.VarFiles, u.files.OpenVars(u.original(file)))
			return
		}
	}
	u.VarsElsewhere = true
}
