package cfn

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
)

// An Import is one Terraform resource that a stack's resource becomes. Without an ID or a Lookup, it takes a person.
type Import struct {
	*Resource
	To     string // the Terraform type, or "" if none is known
	ID     string
	Lookup *Lookup
	Advice string // what that person does
	// Impossible says that Terraform cannot import it, and StackOnly that there is nothing to import.
	Impossible, StackOnly bool

	types []string // To, and the others that can stand for it
	parts []string // the values that ID is made of
	// traits are the properties that its ID would be made of, if that is not known. One that is not known either is empty.
	traits []string
	// oneOfSeveral says that the resource has other imports, so that its physical ID does not name this one.
	oneOfSeveral bool
}

// A Lookup is a data source that finds an ID.
type Lookup struct{ Type, Argument, Value, Attribute string }

// Imports returns what a resource becomes. Most become one, but a policy becomes one for each of its roles.
func (r *Resource) Imports() (imports []Import) {
	m := idMaker{Resource: r, evaluator: evaluator{listing: cmp.Or(r.listing, &listing{})}}
	if d := r.declaration(); d != nil {
		m.template = r.listing.templates[0]
		m.properties = field(d.node, "Properties")
	}

	// Each rule that applies gives one import, or one for each element of a list.
	rules := catalog.ImportRules(r.Type)
	if i, open := m.undecided(rules); open {
		return []Import{i}
	}
	rules = m.applicable(rules)
	for _, rule := range rules {
		for m.element = range m.elements(rule) {
			imports = append(imports, m.byRule(rule))
		}
	}
	if len(rules) == 0 {
		return []Import{{Resource: r, Advice: "tagfix does not know this type. Find its counterpart in the provider's documentation, " +
			"and write an import block."}}
	}
	for n := range imports {
		imports[n].oneOfSeveral = len(imports) > 1
	}
	return imports
}

// An idMaker fills in the patterns of the catalog for one resource.
type idMaker struct {
	*Resource
	evaluator
	properties *yaml.Node
	element    int // what * stands for
}

// undecided returns an import that is left to a person, if the rule to apply depends on an Fn::If.
func (m *idMaker) undecided(rules []catalog.ImportRule) (i Import, open bool) {
	i.Resource = m.Resource
	for _, rule := range rules {
		i.types = append(i.types, rule.Types...)
		property, _, _ := strings.Cut(rule.Condition, "=")
		if n := field(m.properties, property); !isNoValue(n) && m.mayBeNoValue(n) {
			open = true
			i.Advice = fmt.Sprintf("How it is imported depends on whether a condition sets %s. Write its import block by hand.", property)
		}
	}
	return i, open
}

// applicable returns the rules whose condition holds, or else those that have none.
func (m *idMaker) applicable(rules []catalog.ImportRule) []catalog.ImportRule {
	holding := ordered.Filter(rules, func(rule catalog.ImportRule) bool { return m.holds(rule.Condition) })
	if len(holding) > 0 {
		return holding
	}
	return slices.DeleteFunc(rules, func(rule catalog.ImportRule) bool { return rule.Condition != "" })
}

func (m *idMaker) holds(condition string) bool {
	name, pattern, compares := strings.Cut(condition, "=")
	if !compares {
		n := field(m.properties, name)
		return condition != "" && n != nil && !isNoValue(n)
	}
	matches, _ := path.Match(pattern, m.placeholder(name))
	return matches
}

var (
	placeholder         = regexp.MustCompile(`\{[\w.*]+\}`)
	propertyPlaceholder = regexp.MustCompile(`\{[A-Z][\w.*]*\}`)
	listProperty        = regexp.MustCompile(`\{(\w+)\.\*\}`)
)

// elements returns how many imports a rule gives.
func (m *idMaker) elements(rule catalog.ImportRule) int {
	if list := listProperty.FindStringSubmatch(rule.IDs[0]); list != nil {
		return max(1, len(plainItems(field(m.properties, list[1]))))
	}
	return 1
}

// plainItems is items for a list that is written out, and not the arguments of a function.
func plainItems(n *yaml.Node) []*yaml.Node {
	if function, _ := call(n); function != "" {
		return nil
	}
	return items(n)
}

// byRule makes an import from the first of a rule's patterns that can be filled in.
func (m *idMaker) byRule(rule catalog.ImportRule) Import {
	i := Import{Resource: m.Resource, types: rule.Types}
	i.Impossible = rule.IDs[0] == catalog.NoImport
	i.StackOnly = rule.IDs[0] == catalog.StackOnly
	if len(rule.Types) > 0 {
		i.To = rule.Types[0]
	}
	for _, pattern := range rule.IDs {
		if lookup := lookupPattern.FindStringSubmatch(pattern); lookup != nil {
			if value, _ := m.fill(lookup[3]); value != "" {
				i.Lookup = &Lookup{lookup[1], lookup[2], value, lookup[4]}
				return i
			}
		} else if id, parts := m.fill(pattern); id != "" && m.mayUse(pattern) {
			i.ID = id
			i.parts = parts
			return i
		}
	}
	for _, name := range propertyPlaceholder.FindAllString(rule.IDs[0], -1) {
		trait, _ := m.fill(name)
		i.traits = append(i.traits, trait)
	}
	i.Advice = m.advice(rule)
	return i
}

var lookupPattern = regexp.MustCompile(`^data:(\w+):(\w+)=(.+):(\w+)$`)

// mayUse is false for the marks that stand in the place of a pattern. A constant is the default of a property, so it needs the template.
func (m *idMaker) mayUse(pattern string) bool {
	isMark := slices.Contains([]string{"?", catalog.NoImport, catalog.StackOnly}, pattern)
	return !isMark && (m.template != nil || placeholder.MatchString(pattern))
}

// fill puts values in a pattern's placeholders. The ID is empty unless all are known.
func (m *idMaker) fill(pattern string) (id string, parts []string) {
	id = replaceAll(placeholder, pattern, func(match string) string {
		parts = append(parts, m.placeholder(match[1:len(match)-1]))
		return parts[len(parts)-1]
	})
	if strings.Contains(id, nameOnly) {
		return "", nil
	}
	return id, parts
}

// plainWord is text that means the same in a shell, inside quotes or outside.
var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// advice tells a person how to find an ID that could not be worked out.
func (m *idMaker) advice(rule catalog.ImportRule) string {
	advice := placeholder.ReplaceAllStringFunc(rule.Advice, func(match string) string {
		if value, _ := m.fill(match); plainWord.MatchString(value) {
			return value
		}
		return match
	})
	if strings.HasPrefix(advice, "aws ") {
		advice = "This prints its ID: " + advice
	}
	usesProperties := slices.IndexFunc(rule.IDs, propertyPlaceholder.MatchString)
	pattern := rule.IDs[max(0, usesProperties)]
	switch {
	case !placeholder.MatchString(pattern):
		return advice
	case usesProperties >= 0 && m.template == nil:
		return strings.TrimSpace(fmt.Sprintf("Its ID is %s, so also pass the stack's template. %s", pattern, advice))
	case !m.stacks[m.stack].Described:
		return strings.TrimSpace(fmt.Sprintf("Its ID is %s. Also pass the output of %s, or write its import block by hand. %s",
			pattern, describeStacks, advice))
	}
	return cmp.Or(advice, fmt.Sprintf("Its ID is %s, which tagfix cannot work out. Write its import block by hand.", pattern))
}

// placeholder returns what a name in braces stands for, or "".
func (m *idMaker) placeholder(name string) string {
	if pseudo, is := map[string]string{"region": "Region", "account": "AccountId", "partition": "Partition"}[name]; is {
		return m.pseudoParameter(pseudo)
	}
	if whole, is := strings.CutSuffix(name, ".name"); is {
		return nameInARN(m.placeholder(whole))
	}
	if whole, is := strings.CutSuffix(name, ".last"); is {
		value := m.placeholder(whole)
		return value[strings.LastIndexByte(value, '/')+1:]
	}
	steps := strings.Split(name, ".")
	if steps[0] != "id" {
		return m.property(steps)
	}

	// {id} is the physical ID, and {id.2} its second part.
	if len(steps) == 1 {
		return m.PhysicalID
	}
	parts := strings.Split(m.PhysicalID, "|")
	if n, _ := strconv.Atoi(steps[1]); len(parts) > 1 && n <= len(parts) {
		return parts[n-1]
	}
	return ""
}

func (m *idMaker) property(steps []string) string {
	n := m.properties
	for _, step := range steps {
		index, err := strconv.Atoi(strings.Replace(step, "*", strconv.Itoa(m.element), 1))
		list := plainItems(n)
		switch {
		case err != nil:
			n = field(n, step)
		case index < len(list):
			n = list[index]
		default:
			return ""
		}
	}
	return m.value(n)
}

// nameInARN returns what follows the kind of resource in an ARN, or all of anything else.
func nameInARN(id string) string {
	if !isARN(id) {
		return id
	}
	resource := strings.SplitN(id, ":", 6)[5]
	return resource[strings.IndexAny(resource, ":/")+1:]
}
