// Package diag words what tagfix has to say: a diagnostic, and the blocker that keeps an edit from being made.
package diag

// Severity says how much a diagnostic matters.
type Severity string

const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// A Rule is a kind of diagnostic.
type Rule struct {
	Name     string
	Severity Severity
	Summary  string
}

// NewRule returns a rule. Its summary is one sentence that holds for all its diagnostics.
func NewRule(name string, severity Severity, summary string) *Rule {
	return &Rule{name, severity, summary}
}

// These rules are known to the layers below the checks. Any other stands in the file of its check.
var (
	MissingTags   = NewRule("missing-tags", Error, "The shared tags do not reach this resource or module call.")
	MissingKey    = NewRule("missing-key", Error, "A required key is absent.")
	InvalidValue  = NewRule("invalid-value", Error, "A tag's value is not allowed.")
	ReservedKey   = NewRule("reserved-key", Error, "A key that AWS reserves is set.")
	StackTags     = NewRule("stack-tags", Error, "A literal repeats the CloudFormation stack's tags.")
	DraftedConfig = NewRule("drafted-config", Error, "Drafted configuration holds arguments that the provider refuses.")
	MissingIgnore = NewRule("missing-ignore", Error, "A key that policy manages is not ignored.")

	RenamedKey    = NewRule("renamed-key", Error, "A key has a new name.")
	OutdatedValue = NewRule("outdated-value", Error, "A key has a new value.")
	ForbiddenKey  = NewRule("forbidden-key", Error, "A key is no longer wanted.")
	OutdatedMap   = NewRule("outdated-map", Error, "A map is to be merged into these tags, or taken out of them.")
	KeyInUse      = NewRule("key-in-use", Warning, "Something selects by a tag that is to change.")

	ForcesReplacement    = NewRule("forces-replacement", Warning, "Left alone, since a tag change replaces this resource.")
	DisruptiveUpdate     = NewRule("disruptive-update", Warning, "Left alone, since a tag change here recreates or reruns something.")
	PartitionUnsupported = NewRule("partition-unsupported", Warning, "Explicit tags may fail in this AWS partition.")
	HeldBack             = NewRule("held-back", Warning, "Left alone, since the edit would not be safe.")
	SourceConflict       = NewRule("source-conflict", Warning, "The name of the shared tags is in use for something of another shape.")
	UnknownModule        = NewRule("unknown-module", Warning, "It is not known how this remote module takes tags.")
	NotRewritten         = NewRule("not-rewritten", Warning, "An edit is needed where tagfix cannot make it.")

	Unknown = NewRule("unknown", Note, "Something could not be known without running Terraform.")
)

// IsOperation reports whether the rule renames or removes a key, or changes its value.
func (r *Rule) IsOperation() bool { return r == RenamedKey || r == OutdatedValue || r == ForbiddenKey }

// FollowsFromTable reports whether a row's tags alone say if the rule has something against it.
func (r *Rule) FollowsFromTable() bool {
	return r == MissingTags || r == MissingKey || r == InvalidValue || r.IsOperation()
}
