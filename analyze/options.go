package analyze

import (
	"regexp"
	"time"
)

// Options says what to look at and what to ask for. The zero value checks
// everything below the working directory for var.tags and var.labels.
//
// Relative file names are taken from Dir, and so are the names in the result.
type Options struct {
	// Dir is the working directory. Empty means that of the process.
	Dir string
	// Root is the top of the project, in which callers are looked up. Empty means Dir.
	Root string
	// Paths are the files, directories and "dir/..." patterns to report on. None means "./...".
	Paths []string
	// Subproject is a file name that marks a directory below Root as a project of
	// its own. Such a directory is left out, and listed in [Result.Subprojects].
	Subproject string
	// Text, if not nil, is analysed alone as a module of one file named Paths[0].
	Text []byte
	// Exclude lists globs of paths to leave alone. Those that are not absolute start from Root.
	Exclude []string
	// EditGenerated also edits files whose leading comment says that they are generated.
	EditGenerated bool
	// Skip lists globs of resource types, addresses or module sources to leave alone.
	Skip []string
	// At limits the run to the blocks that these globs name, as those of Skip do, or to "provider.aws.ALIAS".
	// After a colon, each may name another place for tags, as in "aws_instance.web:volume_tags".
	// Tags and the operations are then written in those blocks, and no other resource changes.
	At []string
	// Only and Disable choose rules.
	Only, Disable []Rule

	// Sources and LabelSources name where shared tags and Google labels come from,
	// in order of preference, such as "local.tags" or "var.tags". "auto" follows the tags that each module
	// already has, and "default_tags" means its provider's defaults. In Sources, these two apply to labels too.
	Sources, LabelSources []string
	// Tags are values to put into the source.
	Tags map[string]string
	// TagExpressions are like Tags, but each is an expression, such as var.env, that is written as it stands.
	// One of dir, which is the entry module's directory in the project, is worked out instead.
	TagExpressions map[string]string
	// ByPath gives values, operations and requirements to some entry modules. Later ones win, key by key.
	ByPath []PathOptions

	// RenameKeys, SetValues, ReplaceValues and RemoveKeys change the tags that are written, in this order.
	RenameKeys    map[string]string            // the new key, by the old one
	SetValues     map[string]string            // the value, by key
	ReplaceValues map[string]map[string]string // the new value, by key and old value
	RemoveKeys    []string                     // globs, in which * and ? are special
	// SetExpressions are like SetValues, but each is an expression, as in TagExpressions.
	SetExpressions map[string]string
	// AddMaps are expressions to merge into tags, before a block's own keys, and DropMaps are those to take out.
	// With both, the new ones take the place of the old, and go nowhere else.
	AddMaps, DropMaps []string
	// Dedupe then removes what would arrive anyway.
	Dedupe bool
	// OperationsOnly makes those changes and nothing else, but for CreateDefaultTags beside Dedupe, and Tags beside At.
	OperationsOnly bool

	// ModuleInputs names the tags input of remote modules that are not installed.
	ModuleInputs []ModuleInput
	// NoHoist edits each resource even where one shared edit would do.
	NoHoist bool
	// CreateDefaultTags adds default_tags or default_labels to root modules' providers.
	CreateDefaultTags bool
	// DefaultTagsOnly does that, and besides the changes of OperationsOnly nothing else. A module with no source gets the values of Tags there.
	DefaultTagsOnly bool
	// SourceWins lets the source's values win over a resource's own.
	SourceWins bool
	// Follow switches on tags that do not follow their resource:
	// "launch_template", "volumes", "aks_node_pool", "cloud_run_revisions", "ecs_tasks" and "dynamodb_replicas".
	Follow []string
	// AllowReplace also makes edits that replace a resource, or that recreate or rerun something.
	AllowReplace bool
	// Allow is AllowReplace for the resources whose type or address matches one of these globs.
	Allow []string
	// Partition is the AWS partition where no region shows it.
	Partition string
	// ISOUntaggable and ISOTaggable add types to, and remove types from, the list
	// of those that take no explicit tags in the AWS ISO partitions.
	ISOUntaggable, ISOTaggable []string
	// Schemas are files that hold the output of "providers schema -json".
	Schemas []string
	// ResourceTags says where other resource types keep their tags. Later ones win.
	ResourceTags []ResourceTags

	// IgnoreKeys are the keys that policy manages.
	IgnoreKeys []IgnoreKey
	// IgnoreAllTags asks for ignore_changes = [tags] instead of an entry for each key.
	IgnoreAllTags bool
	// IgnoreInProvider asks for one ignore_tags entry in each aws provider instead.
	IgnoreInProvider bool
	// Narrow replaces a blanket tags entry by the policy's keys.
	Narrow bool
	// Policies are the files, or directories of them, to read managed and required keys from:
	// the JSON of Azure Policy, of AWS tag policies, and of the required-tags rule of AWS Config.
	Policies []string
	// PolicyScopes are the IDs of the Azure subscription or resource group that the code deploys to, and of the
	// management groups above it. With none, every assignment counts.
	PolicyScopes []string
	// PolicyAudit has Azure policies that only audit require their keys too.
	PolicyAudit bool

	// Require lists the keys that must be present.
	Require []Requirement
	// FailOnUnknown makes it an error if a required key cannot be known, or a resource's type is not.
	FailOnUnknown bool
	// ByValue asks for [Result.ByValue].
	ByValue bool

	// VarFiles are variable files, as Terraform's -var-file takes them.
	VarFiles []string
	// Environments are the ways in which root modules are run. Without any, they are inferred from the variable files.
	Environments []Environment
	// Environ is the environment, as "NAME=value", from which TF_VAR_ and TF_AWS_DEFAULT_TAGS_ entries, TF_WORKSPACE and TF_DATA_DIR are read.
	Environ []string

	// CloudFormation lists the templates of the stack being left, and files of AWS CLI output about it.
	CloudFormation []string
	// Imports writes an import block for each of the stack's resources that lacks one.
	Imports bool

	// Now is the time against which "until" dates are compared. Zero means the clock.
	Now time.Time
	// Known, if not nil, is what to leave as it is: it is neither reported nor fixed.
	Known *Baseline
	// Staged reports only what git's index brings that HEAD does not have. Since does the same for the files on disk,
	// against the commit at which HEAD left a revision. With either, Paths choose which changed files count.
	Staged bool
	Since  string
	// Flags are the words of a command line that would give these options. A command that a message suggests repeats them.
	Flags []string
	// Progress, if not nil, is told how many modules are done. Calls do not overlap.
	Progress func(done, total int)
}

// PathOptions hold for the entry modules in or below the directories that a glob matches.
type PathOptions struct {
	Glob string // relative to Root; * and ? stay within one name, and ** does not
	// Tags and TagExpressions are as in [Options]. An expression may also use match, the list of what the wildcards matched.
	Tags, TagExpressions map[string]string
	// These are as in [Options] too. What they say about a key takes the place of all that is said about it elsewhere.
	RenameKeys, SetValues, SetExpressions map[string]string
	ReplaceValues                         map[string]map[string]string
	RemoveKeys                            []string

	Require      []Requirement
	Environments []Environment // each takes the place of an earlier one of its name
}

// AllPaths returns the options that hold in each directory, with no glob, and then those of ByPath.
func (o Options) AllPaths() []PathOptions {
	everywhere := PathOptions{
		Tags: o.Tags, TagExpressions: o.TagExpressions, Require: o.Require, Environments: o.Environments, RenameKeys: o.RenameKeys,
		SetValues: o.SetValues, SetExpressions: o.SetExpressions, ReplaceValues: o.ReplaceValues, RemoveKeys: o.RemoveKeys,
	}
	return append([]PathOptions{everywhere}, o.ByPath...)
}

// An Environment is one way to run a root module.
type Environment struct {
	Name      string
	VarFiles  []string // from each root module that has them; later ones win
	Workspace string
}

// A ModuleInput names the input through which remote modules take tags.
type ModuleInput struct {
	Source string // a glob of module sources
	Input  string
	Labels bool // the input takes Google labels
}

// ResourceTags names the argument in which some resource types take a map of tags.
type ResourceTags struct {
	Type      string // a glob of resource types
	Attribute string // such as "labels", or "metadata.labels" for one in a nested block
}

// An IgnoreKey is a tag key that something outside Terraform sets.
type IgnoreKey struct {
	Key       string   // a trailing "*" or "/" makes it a prefix
	Providers []string // "alicloud", "aws", "azurerm", "google" or "oci"; none means all
	Types     []string // globs of resource types; none means all
}

// A Requirement is a key that must be present with a value that is not blank.
type Requirement struct {
	Key     string
	OneOf   []string       // the allowed values; none means any
	Pattern *regexp.Regexp // what a value must match; nil means anything
	Types   []string       // globs of resource types; none means all
	Except  []string       // globs of resource types that are exempt
	// TFLintRule names the tflint rule that this came from, so that its
	// tflint-ignore comments are honoured.
	TFLintRule string
	// Optional lets the key be absent. Where it is present, its spelling and value are checked.
	Optional bool
}
