package azpolicy

import (
	"bytes"
	"fmt"

	"github.com/tagfix/tagfix/internal/formats/policyfile"
)

// Set holds definitions, initiatives and assignments that refer to each other.
// The zero value is empty and ready to use.
//
// An id is a real Azure ID or any other string. In the JSON that the methods
// take, null is an unknown value, while empty text is an argument left out.
type Set struct {
	Place Place
	Audit bool // audit effects count as denials

	policies       []*policy
	assignments    []assignment
	notes          []string
	dropped        []policyfile.Dropped
	parameterFiles []parameterFile
}

// Member is a definition's place in an initiative.
type Member struct {
	DefinitionID string
	Values       []byte // {"name": {"value": ...}}, which may use the initiative's parameters
}

// policy is a definition or an initiative.
type policy struct {
	file, id, name, title string
	mode                  string
	parameters            value
	rule                  value
	members               []reference
	initiative            bool
	builtIn               bool
	bare                  bool // only its rule was given, and so not its mode
	listed                bool // one of a listing or a directory, not a file that was picked
}

// reference names a policy and passes values to it.
type reference struct {
	id       string
	memberID string // what an assignment's overrides call it
	values   value
	opaque   bool // the values are not known
}

type assignment struct {
	reference
	file, title string
	overrides   []value
	scope       string // in lowercase; empty if it is not known
	notScopes   []string
	dormant     bool // not enforced
	selective   bool // limited by resource selectors
}

// Define adds a policy definition from its rule and its parameter declarations.
// An empty mode is taken to be Indexed, unless the rule names resource groups or subscriptions.
func (s *Set) Define(id, mode string, rule, parameters []byte) {
	p := &policy{id: id, title: id, mode: mode}
	p.rule, _ = decode(rule) // Text that is not JSON is reported as an unknown rule.
	p.parameters, _ = decode(parameters)
	s.policies = append(s.policies, p)
}

// DefineInitiative adds a policy set definition.
func (s *Set) DefineInitiative(id string, parameters []byte, members []Member) {
	p := &policy{id: id, title: id, initiative: true}
	p.parameters, _ = decode(parameters)
	for _, member := range members {
		p.members = append(p.members, refer(member.DefinitionID, member.Values))
	}
	s.policies = append(s.policies, p)
}

// Assign adds an enforced assignment of a definition or an initiative.
func (s *Set) Assign(name, definitionID string, parameters []byte) {
	s.assignments = append(s.assignments, assignment{reference: refer(definitionID, parameters), title: name})
}

func refer(id string, values []byte) reference {
	r := reference{id: id}
	r.values, _ = decode(values)
	r.opaque = !r.values.isObject() && len(bytes.TrimSpace(values)) > 0
	return r
}

// located puts the file, if there is one, before a message.
func located(file, format string, args ...any) string {
	if file != "" {
		file += ": "
	}
	return file + fmt.Sprintf(format, args...)
}
