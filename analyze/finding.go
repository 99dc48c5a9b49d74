package analyze

import (
	"cmp"
	"fmt"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
	"github.com/tagfix/tagfix/internal/tags/diag"
)

// A Rule names a kind of finding.
type Rule string

// The rules. docs/usage.md describes each.
const (
	MissingTags          Rule = "missing-tags"
	MissingIgnore        Rule = "missing-ignore"
	ReservedKey          Rule = "reserved-key"
	MissingKey           Rule = "missing-key"
	InvalidValue         Rule = "invalid-value"
	InvalidKey           Rule = "invalid-key"
	TooManyTags          Rule = "too-many-tags"
	StackTags            Rule = "stack-tags"
	RenamedKey           Rule = "renamed-key"
	OutdatedValue        Rule = "outdated-value"
	ForbiddenKey         Rule = "forbidden-key"
	OutdatedMap          Rule = "outdated-map"
	DuplicateKey         Rule = "duplicate-key"
	KeyInUse             Rule = "key-in-use"
	UnexpectedChange     Rule = "unexpected-change"
	IgnoredTags          Rule = "ignored-tags"
	ForcesReplacement    Rule = "forces-replacement"
	DisruptiveUpdate     Rule = "disruptive-update"
	TwoOwners            Rule = "two-owners"
	KnockOnReplacement   Rule = "knock-on-replacement"
	PartitionUnsupported Rule = "partition-unsupported"
	HeldBack             Rule = "held-back"
	SourceConflict       Rule = "source-conflict"
	UnknownModule        Rule = "unknown-module"
	NotRewritten         Rule = "not-rewritten"
	NotApplied           Rule = "not-applied"
	NotImported          Rule = "not-imported"
	NotRetained          Rule = "not-retained"
	DraftedConfig        Rule = "drafted-config"
	NotStaged            Rule = "not-staged"
	UncheckedPolicy      Rule = "unchecked-policy"
	Unknown              Rule = "unknown"
)

// Rules lists every rule.
func Rules() []Rule {
	return ordered.Map(rules.Rules(), func(rule *diag.Rule) Rule { return Rule(rule.Name) })
}

// Severity is the usual severity of the rule's findings.
func (r Rule) Severity() Severity { return Severity(r.definition().Severity) }

// Summary says in one sentence what the rule's findings have in common.
func (r Rule) Summary() string { return r.definition().Summary }

func (r Rule) definition() *diag.Rule {
	return cmp.Or(rules.Find(string(r)), diag.NewRule(string(r), diag.Warning, string(r)))
}

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// A Finding is one cause, placed where its fix belongs.
type Finding struct {
	Rule         Rule
	Severity     Severity
	File         string   // slash-separated
	Line, Column int      // from 1
	Surrogates   int      // the characters before Column that take two code units in UTF-16
	SourceLine   string   // the text of that line; empty where it may hold a sensitive value
	Module       string   // the module's directory, relative to the project's root
	Address      string   // within the module, such as "aws_vpc.main", "module.web" or "local.tags"
	Key          string   // the tag key, if the finding is about one
	Message      string   // the reason, then the way forward
	Affects      []string // full addresses, from the entry module
	// Resources are Affects, each with its entry module.
	Resources []Resource
	// ModuleSource is the source of the module call that an unknown-module finding is about, less its version and any login.
	ModuleSource string
	// Cause is the same for the findings of one rule that have one reason, whatever their keys and places. It is only for comparing.
	Cause string
	// Fixable reports that the finding is gone once the edits of all findings are applied.
	Fixable bool
	// Edits fix the finding, and leave valid code with or without those of
	// other findings. Findings may share an edit.
	Edits []Edit
	// OnceEdited is what the next run gives in place of this finding, where that stands in text which the edits of others write.
	// Several findings may share one of them.
	OnceEdited []*Finding
}

// A Resource names a resource, or the call of a remote module, as one chain of calls sees it.
type Resource struct {
	Entry   string // the entry module's directory, relative to the project's root
	Address string // from there
}

// An Edit replaces the bytes File.Content[Start:End] by Text, in which lines end with "\n".
type Edit struct {
	File       *File
	Start, End int
	Text       string
	// Paragraph marks text that wants a blank line after other text inserted at the same place.
	Paragraph bool
	// Prerequisite marks an edit that must be written before the finding's others.
	Prerequisite bool
	// Joined marks an edit that is valid only together with the finding's joined edits in other files.
	Joined bool
	// Layout is what to format afterwards, if it was formatted before.
	Layout Region
}

// A Region is a range of whole lines that holds whole arguments and blocks.
type Region struct {
	Start, End int
	Nested     bool // it starts inside a top-level block
}

// A File is a source file as it was read.
type File struct {
	Path      string // slash-separated, with links resolved
	Content   []byte
	New       bool // it does not exist yet
	CRLF      bool // new lines in it should end with "\r\n"
	Sensitive bool // it holds the value of a sensitive variable
	Variables bool // it is a variable file or a Terragrunt file, so any of its lines may hold a secret
}

// A FileError is a file that could not be read or parsed. Its module is left alone.
type FileError struct {
	File         string
	Line, Column int // 0 if the error has no position
	SourceLine   string
	Message      string
}

func (e FileError) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// A Result is what [Run] found in the paths that it was given.
type Result struct {
	Findings []Finding // by file and position
	Errors   []FileError
	Files    int // configuration files looked at
	Modules  []ModuleCoverage
	Keys     []KeyCoverage
	// AllKeys counts the resources that have all the keys required of them, that miss one, and of which neither is known.
	AllKeys KeyCoverage
	// ByValue breaks that down by tag. It is empty without [Options.ByValue].
	ByValue Breakdown
	// Rows are given only by [Inventory].
	Rows []Row
	// Unchecked counts the resources of types that tagfix does not know.
	Unchecked int
	// UnreadCalls counts the calls of modules that are not at hand, and so may hide resources.
	UnreadCalls int
	// Known counts the errors and warnings that were left out as not new.
	Known  int
	Impact Impact
	// Notices are one-line remarks about the run as a whole.
	Notices []string
	// Convention is the project's own tag source, if it clearly has one that is not in use.
	Convention string
	// ReachedByAuto counts the resources in Modules that the shared tags would reach with "auto" for the source.
	ReachedByAuto int
	// Choices say what "auto" or "default_tags" chose in each entry module that the paths concern.
	Choices []Choice
	// Unpicked says, for each of [Options.At] that names no place for tags in the paths, what is wrong with it.
	Unpicked map[string]error
	// Subprojects are the directories left out because of [Options.Subproject].
	Subprojects []string
}

// ModuleCoverage counts a module's taggable resources, and those that the source reaches before any edit.
type ModuleCoverage struct {
	Module             string
	Resources, Reached int
	AllKeys            KeyCoverage // its part of [Result.AllKeys]
}

// KeyCoverage counts resources by what is known of one required key.
type KeyCoverage struct {
	Key                       string
	Present, Missing, Unknown int

	// These are parts of Present: the value is not allowed; a rule limits the value, which is not known;
	// ignore_changes keeps the key from what is deployed.
	Invalid, Unverified, Ignored int
}
