package azpolicy

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/textfile"
)

// Document is one file of JSON, already UTF-8.
type Document struct {
	Name string
	JSON []byte
}

// Read resolves all documents against each other, as [Set.Keys] does. Each
// holds one definition, initiative or assignment, or a list of them, as a
// repository, the Azure CLI, PowerShell or the REST API has it. A bare
// NAME.rules.json or NAME.definitions.json takes its parameters from
// NAME.parameters.json, if that is given too.
func Read(docs []Document) (Keys, error) {
	var set Set
	var errs []error
	parameterFiles := map[string]value{}
	for _, doc := range docs {
		root, err := decode(doc.JSON)
		if err != nil {
			errs = append(errs, textfile.ExplainJSON(doc.Name, doc.JSON, err))
		} else if stem, role := splitRole(doc.Name); role == "parameters" && isParameters(root) {
			parameterFiles[stem] = root
		} else if err := set.addDocument(doc.Name, root); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", doc.Name, err))
		}
	}
	if len(errs) > 0 {
		return Keys{}, errors.Join(errs...)
	}
	for stem, parameters := range parameterFiles {
		if !set.attach(stem, parameters) && len(parameters.keys()) > 0 {
			set.notes = append(set.notes, stem+"parameters.json: holds only parameters; pass the file with their rule too")
		}
	}
	return set.Keys(), nil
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

func (s *Set) attach(stem string, parameters value) (attached bool) {
	for _, p := range s.policies {
		if have, _ := splitRole(p.file); have == stem && !p.parameters.known() {
			p.parameters, attached = parameters, true
		}
	}
	return attached
}

func (s *Set) addDocument(file string, root value) error {
	list := root
	if root.isObject() {
		list = root.get("value", "data")
	}
	if !list.isList() {
		return s.add(file, root, false)
	}
	items := list.items()
	if len(items) == 0 {
		s.notes = append(s.notes, located(file, "the list is empty; %s also shows inherited assignments", listAssignments))
		return nil
	}
	if root.get("nextLink", "skip_token").String() != "" {
		s.notes = append(s.notes, located(file, "is one page of a longer list; pass the other pages too, or save it with the az command"))
	}
	if !slices.ContainsFunc(items, func(item value) bool { return !isMember(item) }) {
		s.policies = append(s.policies, &policy{file: file, title: filepath.Base(file), initiative: true, members: members(list)})
		return nil
	}
	for i, item := range items {
		if err := s.add(file, item, true); err != nil {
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
func (s *Set) add(file string, item value, listed bool) error {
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
		listed:     listed,
	}
	p.title = cmp.Or(body.get("displayName").String(), p.name, filepath.Base(file))
	p.builtIn = isBuiltInID(p.id) || body.get("policyType").is("BuiltIn") || body.get("policyType").is("Static")
	if !listed {
		p.name = cmp.Or(p.name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	}
	if body.get("if").known() && body.get("then").known() {
		p.rule = body
	}
	definitions := body.get("policyDefinitions", "policyDefinition")

	switch {
	case isFlattened(body.data):
		return errors.New("was cut off by PowerShell; save it with `ConvertTo-Json -Depth 100`")
	case p.rule.known():
		if text, ok := p.rule.data.(string); ok {
			p.rule, _ = decode([]byte(text))
		}
		s.policies = append(s.policies, p)
	case definitions.isList():
		p.initiative, p.members = true, members(definitions)
		s.policies = append(s.policies, p)
	case body.get("policyDefinitionId").known() && !body.get("complianceState").known():
		s.assignments = append(s.assignments, readAssignment(p, body))
	case item.get("resources").known() && item.get("$schema").known():
		return fmt.Errorf("is a deployment template; pass the policies themselves, or the output of %s", listAssignments)
	default:
		return fmt.Errorf("is not an Azure Policy definition, initiative or assignment; "+
			"pass such a file, or the whole output of %s or `az policy definition list`", listAssignments)
	}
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
	return assignment{
		reference: reference{id: body.get("policyDefinitionId").String(), values: common.parameters},
		file:      common.file,
		title:     common.title,
		overrides: body.get("overrides", "override").items(),
		dormant:   enforcement.is("DoNotEnforce") || enforcement.is("1"), // PowerShell may print the enum's number.
		partial: containsFold(body.get("scope").String()+common.id, "/resourcegroups/") ||
			len(body.get("notScopes", "notScope").items())+len(body.get("resourceSelectors", "resourceSelector").items()) > 0,
	}
}
