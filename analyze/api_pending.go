package analyze

import "errors"

func Run(o Options) (*Result, error) { return nil, errors.New("pending") }

// An Explanation shows how tags reach one resource, as one chain of calls sees it.
type Explanation struct {
	Address string // from the entry module, such as "module.web.aws_instance.this"
	Entry   string // the entry module's directory
	File    string
	Line    int
	// Route lists the references through which the source arrives, starting at the source.
	// It is empty if the source does not reach the resource.
	Route []string
	Tags  []Tag // by key
	Open  bool  // there may be more keys
}

// A Tag is one of a resource's final tags, and where it came from.
type Tag struct {
	Key       string
	Value     string // empty unless Known
	Known     bool
	Sensitive bool // the value is withheld
	Maybe     bool // the key is set only under a condition that cannot be known
	File      string
	Line      int
}

func Explain(o Options, address string) ([]Explanation, error) { return nil, errors.New("pending") }

// Conventions are the habits that a project already has.
type Conventions struct {
	Sources, LabelSources []string // in order of preference
	Resources             int      // taggable resources
	Following             int      // those that Sources[0] already reaches
	IgnoredKeys           []string // keys in ignore_changes, and in policies defined in the project
	CommonKeys            []string // keys that nearly all resources carry
	Errors                []FileError
}

func Survey(o Options) (Conventions, error) { return Conventions{}, errors.New("pending") }

// VerifyPlan checks the output of "show -json" for a plan.
func VerifyPlan(o Options, file string) (tagOnly int, findings []Finding, err error) { return 0, nil, errors.New("pending") }
