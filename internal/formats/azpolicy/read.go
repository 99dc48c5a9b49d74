package azpolicy

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/textfile"
)

// Add reads a document. It holds one definition, initiative or assignment, or a list of them, as a repository, the Azure CLI,
// PowerShell or the REST API has it. A bare NAME.rules.json or NAME.definitions.json takes its parameters from
// NAME.parameters.json, if that is added too. The error starts with the file's name, and is [policyfile.ErrOther] for other JSON.
func (s *Set) Add(doc policyfile.Document) error {
	root, err := decode(doc.JSON)
	if err != nil && doc.Found && containsFold(string(doc.JSON), "deploymenttemplate.json") { // those may have comments
		return s.refuseTemplate(doc)
	} else if err != nil {
		return textfile.ExplainJSON(doc.Name, doc.JSON, err)
	}
	if stem, role := splitRole(doc.Name); role == "parameters" && isParameters(root) {
		s.parameterFiles = append(s.parameterFiles, parameterFile{stem, root, doc.Found})
	} else if err := s.addDocument(doc, root); err != nil {
		return fmt.Errorf("%s: %w", doc.Name, err)
	}
	return nil
}

type parameterFile struct {
	stem       string
	parameters value
	found      bool
}

// splitRole splits "dir/policy.rules.json" into "dir/policy." and "rules".
func splitRole(file string) (stem, role string) {
	file = strings.TrimSuffix(filepath.Clean(file), filepath.Ext(file))
	i := strings.LastIndexAny(file, `./\-_`) + 1
	return file[:i], strings.ToLower(file[i:])
}

func isParameters(root value) bool {
	return root.isObject() && !slices.ContainsFunc(root.keys(), func(name string) bool {
		return !root.get(name).get("type", "value", "defaultValue").known()
	})
}

// attachParameters gives each bare rule those of the file beside it.
func (s *Set) attachParameters(found *findings) {
	byStem := map[string][]*policy{}
	for _, p := range s.policies {
		stem, _ := splitRole(p.file)
		byStem[stem] = append(byStem[stem], p)
	}
	for _, f := range s.parameterFiles {
		for _, p := range byStem[f.stem] {
			if !p.parameters.known() {
				p.parameters = f.parameters
			}
		}
		if len(byStem[f.stem]) == 0 && len(f.parameters.keys()) > 0 && !f.found {
			found.note(f.stem + "parameters.json: holds only parameters; pass the file with their rule too")
		}
	}
}

func (s *Set) addDocument(doc policyfile.Document, root value) error {
	file := doc.Name
	list := root
	if root.isObject() {
		list = root.get("value", "data")
	}
	if !list.isList() {
		return s.add(doc, root, false)
	}
	items := list.items()
	if len(items) == 0 && doc.Found {
		return policyfile.ErrOther
	} else if len(items) == 0 {
		s.notes = append(s.notes, located(file, "the list is empty; %s also shows inherited assignments", listAssignments))
		return nil
	}
	if root.get("nextLink", "skip_token").String() != "" {
		s.notes = append(s.notes, located(file, "is one page of a longer list; pass the other pages too, or save it with the az command"))
	}
	if ordered.All(items, isMember) {
		s.policies = append(s.policies, &policy{
			file: file, title: filepath.Base(file), initiative: true, members: members(list), listed: doc.Found,
		})
		return nil
	}
	for i, item := range items {
		err := s.add(doc, item, true)
		switch {
		case errors.Is(err, policyfile.ErrOther) && i > 0: // so the file is not just other JSON
			return fmt.Errorf("item %d is not an Azure Policy definition, initiative or assignment, unlike those before it; remove it", i+1)
		case err != nil:
			return fmt.Errorf("item %d %w", i+1, err)
		}
	}
	return nil
}

func isMember(item value) bool {
	return item.get("policyDefinitionId").known() &&
		!item.get("id", "name", "displayName", "scope", "enforcementMode", "properties", "complianceState").known()
}

// add tells the kinds apart by shape. PowerShell names lists in the singular.
func (s *Set) add(doc policyfile.Document, item value, listed bool) error {
	file := doc.Name
	body := item
	if properties := item.get("properties"); properties.known() {
		body = properties
	}
	p := &policy{
		file:       file,
		id:         item.get("id", "resourceId").String(),
		name:       item.get("name").String(),
		mode:       body.get("mode").String(),
		parameters: body.get("parameters", "parameter"),
		rule:       body.get("policyRule"),
		listed:     listed || doc.Found,
	}
	p.title = cmp.Or(body.get("displayName").String(), p.name, filepath.Base(file))
	p.builtIn = isBuiltInID(p.id) || body.get("policyType").is("BuiltIn") || body.get("policyType").is("Static")
	if !listed {
		p.name = cmp.Or(p.name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	}
	if body.get("if").known() && body.get("then").known() {
		p.rule = body
		p.bare = true
	}
	definitions := body.get("policyDefinitions", "policyDefinition")

	switch {
	case isFlattened(body.data):
		return errors.New("was cut off by PowerShell; save it with `Select-Object * | ConvertTo-Json -Depth 100`")
	case p.rule.known():
		if text, ok := p.rule.data.(string); ok {
			p.rule, _ = decode([]byte(text))
		}
		s.policies = append(s.policies, p)
	case definitions.isList():
		p.initiative = true
		p.members = members(definitions)
		s.policies = append(s.policies, p)
	case body.get("policyDefinitionId").known() && !body.get("complianceState").known():
		s.assignments = append(s.assignments, readAssignment(p, body))
	case item.get("resources").known() && item.get("$schema").known():
		return s.refuseTemplate(doc)
	default:
		return policyfile.ErrOther
	}
	return nil
}

var tagWord = regexp.MustCompile(`\btag|Tag`)

// refuseTemplate stops the run only for a file that was picked. A repository has many, and few of them deploy a policy about tags.
func (s *Set) refuseTemplate(doc policyfile.Document) error {
	const refusal = "is a deployment template; pass the policies themselves, or the output of " + listAssignments
	switch {
	case !doc.Found:
		return errors.New(refusal)
	case !containsFold(string(doc.JSON), `"microsoft.authorization/policy`) || !tagWord.Match(doc.JSON):
		return policyfile.ErrOther
	}
	s.dropped = append(s.dropped, policyfile.Dropped{File: doc.Name, Message: "this may deploy a policy about tags, but it " + refusal})
	return nil
}

// isFlattened finds the strings that ConvertTo-Json leaves in place of objects past its depth.
func isFlattened(data any) bool {
	switch data := data.(type) {
	case string:
		wasObject := strings.HasPrefix(data, "@{") && strings.HasSuffix(data, "}") && strings.Contains(data, "=")
		return wasObject || data == "System.Object[]" || strings.HasPrefix(data, "Microsoft.Azure.PowerShell.Cmdlets.")
	case []any:
		return slices.ContainsFunc(data, isFlattened)
	case map[string]any:
		for name, property := range data {
			// Embedded templates and scripts may hold any text.
			if !strings.EqualFold(name, "deployment") && !strings.EqualFold(name, "metadata") && isFlattened(property) {
				return true
			}
		}
	}
	return false
}

func members(list value) []reference {
	var references []reference
	for _, item := range list.items() {
		references = append(references, reference{
			id:       item.get("policyDefinitionId", "id").String(),
			memberID: item.get("policyDefinitionReferenceId", "referenceId").String(),
			values:   item.get("parameters", "parameter"),
		})
	}
	return references
}

func readAssignment(common *policy, body value) assignment {
	enforcement := body.get("enforcementMode")
	a := assignment{
		reference: reference{id: body.get("policyDefinitionId").String(), values: common.parameters},
		file:      common.file,
		title:     common.title,
		overrides: body.get("overrides", "override").items(),
		scope:     scopeOf(common.id),
		// PowerShell may print the enum's number.
		dormant:   enforcement.is("DoNotEnforce") || enforcement.is("1") || enforcement.is("Enroll"),
		selective: len(body.get("resourceSelectors", "resourceSelector").items()) > 0,
	}
	if scope := body.get("scope").String(); strings.HasPrefix(scope, "/") {
		a.scope = normal(scope)
	}
	for _, excluded := range body.get("notScopes", "notScope").items() {
		a.notScopes = append(a.notScopes, normal(excluded.String()))
	}
	return a
}
