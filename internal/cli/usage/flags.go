// Package usage describes the command line once, for the parser, --help, the
// man page and the shell completions.
package usage

import (
	"github.com/tagfix/tagfix/internal/cli/config"
	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/ordered"
)

// Values holds what a command line says.
type Values struct {
	Settings config.Config // what the analysis is asked for, which a config can say too
	Paths    []string
	Given    []string // the names of the flags that were given and not switched off, sorted

	// The rest steer the command itself.
	Diff, Write, List, Check, Impact bool
	Summary, Strict, WriteBaseline   bool
	Format, Color, Config            string
	Explain, VerifyPlan              string
	Init, Inventory, Help, Version   bool
	Verbose, Quiet                   bool
}

// A Group is flags that are shown together.
type Group struct {
	Title string
	Flags []Flag
}

// A Flag describes one flag.
type Flag struct {
	Name, Short string
	Arg         string // the name of its value; "FILE" for a file name, empty for a switch
	Help        string
	Choices     []string // the only values that it takes, if there is such a list

	// Exactly one of these says where its value goes.
	on   *bool
	one  *string
	many *[]string
	read reader

	commas bool // for read: one use of the flag may list several values, as in "a,b"
}

// Repeats reports whether the flag may be given more than once.
func (f Flag) Repeats() bool { return f.many != nil || f.read != nil }

// Term is the flag as a manual shows it, such as "-w, --write". The functions dress its names and its value.
func (f Flag) Term(name, value func(string) string) string {
	term := name("--" + f.Name)
	if f.Short != "" {
		term = name("-"+f.Short) + ", " + term
	}
	if f.Arg != "" {
		term += " " + value(f.Arg)
	}
	if f.Repeats() {
		term += " +"
	}
	return term
}

// Flags returns the flags of all [Groups].
func Flags(v *Values) []Flag {
	return ordered.Collect(Groups(v), func(g Group) []Flag { return g.Flags })
}

// Groups returns every flag, bound to its field of v.
//
// A new field of analyze.Options needs a row here that points at it, and one for its key in config.Load.
func Groups(v *Values) []Group {
	o := &v.Settings
	rules := config.RuleNames()
	inConfig := o.Options // a flag puts a new map in the place of each of these
	return []Group{
		{"Most used", []Flag{
			{Name: "init", on: &v.Init, Help: "survey the project and write .tagfix.hcl"},
			{Name: "inventory", on: &v.Inventory, Help: "list the keys, spellings and values that the code has"},
			{Name: "tag", Arg: "K=V", Help: "add this tag to the shared tags",
				read: pairs("tag", "KEY=VALUE, such as Owner=platform", &o.Tags, forgetValue(inConfig))},
			{Name: "impact", on: &v.Impact, Help: "print the effect on tags instead of a diff"},
			{Name: "write", Short: "w", on: &v.Write, Help: "rewrite files in place"},
			{Name: "check", Short: "c", on: &v.Check, Help: "print findings instead of a diff"},
		}},
		{"Output", []Flag{
			{Name: "diff", Short: "d", on: &v.Diff, Help: "print a unified diff (the default)"},
			{Name: "list", Short: "l", on: &v.List, Help: "print the names of files that would change"},
			{Name: "summary", on: &v.Summary, Help: "print counts by rule, module and key, instead of findings"},
			{Name: "format", Arg: "FORMAT", one: &v.Format, Choices: append(report.Formats(), "csv"),
				Help: "text, json, sarif, junit, github, markdown or html; all but text imply --check. --inventory has csv"},
		}},
		{"Shared tags", []Flag{
			{Name: "source", Arg: "REF", many: &o.Sources,
				Help: "where shared tags come from: auto, default_tags, or a reference (default var.tags)"},
			{Name: "label-source", Arg: "REF", many: &o.LabelSources, Help: "the same for Google labels (default var.labels)"},
			{Name: "tag-expr", Arg: "K=EXPR", Help: "like --tag, with an expression such as var.env",
				read: pairs("tag-expr", "KEY=EXPRESSION, such as Stage=var.env", &o.TagExpressions, forgetValue(inConfig))},
			{Name: "default-tags", on: &o.DefaultTagsOnly, Help: "give every provider block the shared tags as its defaults, and edit nothing else"},
			{Name: "no-hoist", on: &o.NoHoist, Help: "edit each resource even where one shared edit would do"},
			{Name: "allow-replace", on: &o.AllowReplace, Help: "also make edits that replace or disrupt a resource"},
			{Name: "allow", Arg: "GLOB", many: &o.Allow, Help: "the same, for some resource types or addresses"},
		}},
		{"Changing tags", []Flag{
			{Name: "rename-key", Arg: "OLD=NEW", Help: "rename a key",
				read: pairs("rename-key", "OLD=NEW, such as env=Environment", &o.RenameKeys, func(string) {})},
			{Name: "set-value", Arg: "K=V", Help: "give a key this value wherever it is written",
				read: pairs("set-value", "KEY=VALUE, such as Owner=platform", &o.SetValues, forgetNewValue(inConfig))},
			{Name: "set-expr", Arg: "K=EXPR", Help: "the same, with an expression",
				read: pairs("set-expr", "KEY=EXPRESSION, such as Stage=var.env", &o.SetExpressions, forgetNewValue(inConfig))},
			{Name: "replace-value", Arg: "K=OLD=NEW", Help: "give a key the value NEW where it has OLD",
				read: replacements(&o.ReplaceValues, forgetNewValue(inConfig))},
			{Name: "remove-key", Arg: "GLOB", many: &o.RemoveKeys, Help: "remove keys"},
			{Name: "add-map", Arg: "EXPR", many: &o.AddMaps, Help: "merge a map into tags, before a block's own keys"},
			{Name: "drop-map", Arg: "EXPR", many: &o.DropMaps, Help: "take a map out; those of --add-map then take its place"},
			{Name: "at", Arg: "GLOB[:ARG]", many: &o.At, Help: "look at these blocks alone, and write the changes in them"},
			{Name: "dedupe", on: &o.Dedupe, Help: "remove tags that would arrive anyway"},
		}},
		{"Policies", []Flag{
			{Name: "ignore-key", Arg: "K", read: listOf(&o.IgnoreKeys, ignoreKey), Help: "a key to add to ignore_changes"},
			{Name: "policy", Arg: "FILE", many: &o.Policies,
				Help: "a file or directory of Azure Policy, AWS tag policies or Config rules"},
			{Name: "policy-scope", Arg: "ID", many: &o.PolicyScopes, Help: "the Azure scope that this code deploys to"},
			{Name: "policy-audit", on: &o.PolicyAudit, Help: "Azure policies that only audit require keys too"},
			{Name: "ignore-all-tags", on: &o.IgnoreAllTags, Help: "write ignore_changes = [tags] instead"},
			{Name: "narrow", on: &o.Narrow, Help: "replace a blanket tags entry by the policy's keys"},
		}},
		{"What to check", []Flag{
			{Name: "require", Arg: "K[=A,B]", read: requirements(&o.Require),
				Help: "a key that must be present, and its allowed values"},
			{Name: "only", Arg: "RULE", read: listOf(&o.Only, rule), commas: true, Choices: rules, Help: "run only these rules"},
			{Name: "disable", Arg: "RULE", read: listOf(&o.Disable, rule), commas: true, Choices: rules,
				Help: "do not run these rules"},
			{Name: "skip", Arg: "GLOB", many: &o.Skip, Help: "resource types, addresses or module sources to leave alone"},
			{Name: "exclude", Arg: "GLOB", many: &o.Exclude, Help: "paths to leave alone"},
			{Name: "strict", on: &v.Strict, Help: "fail on warnings too"},
			{Name: "fail-on-unknown", on: &o.FailOnUnknown, Help: "fail if a required key, or a resource's type, is not known"},
		}},
		{"Only what is new", []Flag{
			{Name: "staged", on: &o.Staged, Help: "report and fix only what the staged changes bring"},
			{Name: "since", Arg: "REF", one: &o.Since, Help: "the same for all changes since this branch left REF"},
			{Name: "baseline", Arg: "FILE", one: &o.Baseline, Help: "report and fix only findings that are not in FILE"},
			{Name: "write-baseline", on: &v.WriteBaseline, Help: "write today's findings to that file"},
		}},
		{"What the code does not show", []Flag{
			{Name: "var-file", Arg: "FILE", many: &o.VarFiles, Help: "variable values, as in Terraform"},
			{Name: "partition", Arg: "NAME", one: &o.Partition, Help: "the AWS partition, where no region shows it"},
			{Name: "schema", Arg: "FILE", many: &o.Schemas,
				Help: `output of "providers schema -json", for other providers or versions`},
		}},
		{"Leaving CloudFormation", []Flag{
			{Name: "cloudformation", Arg: "FILE", many: &o.CloudFormation, Help: "the stack being left: a template, or AWS CLI output"},
			{Name: "imports", on: &o.Imports, Help: "write import blocks for the stack's resources"},
		}},
		{"Other jobs", []Flag{
			{Name: "explain", Arg: "ADDRESS", one: &v.Explain,
				Help: "show how tags reach one resource, and what it ends up with"},
			{Name: "verify-plan", Arg: "FILE", one: &v.VerifyPlan,
				Help: `check that a plan ("show -json" output) changes nothing but tags`},
		}},
		{"General", []Flag{
			{Name: "config", Arg: "FILE", one: &v.Config, Help: "use FILE for every path, instead of the nearest .tagfix.hcl"},
			{Name: "color", Arg: "WHEN", one: &v.Color, Choices: []string{"auto", "always", "never"},
				Help: "auto, always or never; auto honours NO_COLOR"},
			{Name: "verbose", Short: "v", on: &v.Verbose, Help: "print every finding, notes included"},
			{Name: "quiet", Short: "q", on: &v.Quiet, Help: "print errors only"},
			{Name: "help", Short: "h", on: &v.Help, Help: "print the usage"},
			{Name: "version", on: &v.Version, Help: "print the version"},
		}},
	}
}
