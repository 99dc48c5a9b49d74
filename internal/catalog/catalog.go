package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog/schema"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/ordered"
)

// Form is the shape in which a type takes its tags.
type Form = schema.Form

const (
	Map          = schema.Map          // a map of strings
	TagBlocks    = schema.TagBlocks    // one block per tag, as on an autoscaling group
	KeyValueList = schema.KeyValueList // a list or set of {key, value}, as in awscc
)

// Type is what is known about a resource type at one provider version.
type Type struct {
	Name  string
	Cloud Cloud

	Path      []string // nested block names, then the attribute; nil if it takes no tags at this version
	Form      Form
	Defaults  bool // the provider's default_tags or default_labels reach it
	ByARMType bool // whether it takes tags depends on its type argument: see AzapiTakesTags

	NamespacedPath []string // where keys of the form Namespace.Key live, if not at Path: oci's defined_tags

	Replaced          bool     // a tag change replaces it
	MayBeReplaced     bool     // nothing shows that a tag change is made in place: check its tags, but do not edit them
	ReplacedUnlessSet []string // a tag change replaces it when one of these arguments is unset
	Volatile          []string // attributes that change or turn unknown on a tag change
	ISOFallback       bool     // explicit tags may fail in the ISO partitions

	// Both are set when Path is nil only because of the version in force.
	OtherVersions string // such as "takes tags from aws 5.100.0 on"
	NewestPath    []string

	Followers []Follower
	Limits    Limits
}

// Namespaces reports whether a key belongs at NamespacedPath.
func (t *Type) Namespaces(key string) bool {
	return t.NamespacedPath != nil && strings.Contains(key, ".")
}

// PathOf returns where a key belongs.
func (t *Type) PathOf(key string) []string {
	if t.Namespaces(key) {
		return t.NamespacedPath
	}
	return t.Path
}

// Follower is a place for the tags of something that a resource creates, which its own tags do not reach.
type Follower struct {
	Setting string // the name that switches it on in the configuration
	Path    []string
	Switch  string // if not empty, the argument takes this value to hand the resource's own tags on
}

// Catalog answers for the built-in types and for those of added schemas.
type Catalog struct {
	added    map[string]schema.Resource
	declared []declaration
	shared   memo.Shared[typeVersion, *sharedType]
	facts    memo.Shared[[2]string, []*Fact] // by type and follower
}

type declaration struct {
	globs     []string
	attribute string
}

type typeVersion struct {
	name    string
	version Version
}

type sharedType struct {
	Type
	known bool
}

// Shared is Lookup for those who ask often. All callers get the same Type, and must not change it.
func (c *Catalog) Shared(resourceType string, v Version) (t *Type, known bool) {
	found := c.shared.Of(typeVersion{resourceType, v}, func() *sharedType {
		t, known := c.Lookup(resourceType, v)
		return &sharedType{t, known}
	})
	return &found.Type, found.known
}

// FollowSettings lists the names that switch followers on.
func FollowSettings() (names []string) {
	for _, row := range followersTable.Rows() {
		names = append(names, strings.Fields(row)[0])
	}
	return ordered.Set(names)
}

// New returns a catalog of the built-in types.
func New() *Catalog { return &Catalog{} }

// AddSchema adds the types in the UTF-8 output of `tofu providers schema -json`. They override the
// built-in ones as to where tags live, at every version. Errors start with name.
func (c *Catalog) AddSchema(name string, schemaJSON []byte) error {
	resources, err := schema.Read(name, schemaJSON)
	if err != nil {
		return err
	}
	if c.added == nil {
		c.added = make(map[string]schema.Resource, len(resources))
	}
	for _, resource := range resources {
		if resource.Tags.Unconfirmed && !everTaggedAt(resource.Name, resource.Tags.Path) {
			resource.Tags = schema.Tags{}
		}
		c.added[resource.Name] = resource
	}
	return nil
}

// Declare says that the types that fit a glob take a plain map of tags at an attribute, which may be in a
// block, as in "spec.tags". It overrides the built-in types, the schemas and earlier declarations as to where tags live.
func (c *Catalog) Declare(typeGlob, attribute string) error {
	isMalformed := func(name string) bool { return !hclsyntax.ValidIdentifier(name) }
	steps := strings.Split(attribute, ".")
	switch {
	case glob.Malformed([]string{typeGlob}) != "" || strings.ContainsAny(typeGlob, ". "):
		return fmt.Errorf(`resource %q: that is not a resource type or a glob of them, such as "hcloud_*"`, typeGlob)
	case len(steps) > 2 || slices.ContainsFunc(steps, isMalformed):
		return fmt.Errorf(`resource %q: %q is not the name of an argument, such as "labels" or "metadata.labels"`, typeGlob, attribute)
	}
	c.declared = append(c.declared, declaration{[]string{typeGlob}, attribute})
	c.shared.Clear()
	return nil
}

func (c *Catalog) declaredAttribute(resourceType string) (attribute string, found bool) {
	for _, d := range slices.Backward(c.declared) {
		if glob.Type(d.globs, resourceType) {
			return d.attribute, true
		}
	}
	return "", false
}

// Lookup describes a resource type under version v of its provider. A type that is not known has
// only its Name and Cloud. Lookup is safe for concurrent use once the schemas are added and the types declared.
func (c *Catalog) Lookup(resourceType string, v Version) (t Type, known bool) {
	provider, _, _ := strings.Cut(resourceType, "_")
	t = Type{Name: resourceType, Cloud: CloudOf(provider)}
	known = t.setBuiltInTags(provider, v)

	if resource, ok := c.added[resourceType]; ok {
		t.Cloud = CloudOf(resource.Provider)
		known = true
		t.moveTags(resource.Tags)
	}
	attribute, declared := c.declaredAttribute(resourceType)
	if declared {
		if t.Cloud.Provider().Family != Tags {
			t.Cloud = "" // the family follows from the cloud
		}
		t.moveTags(schema.Tags{Path: attribute, Namespaced: t.NamespacedPath != nil})
	}
	if t.Path != nil {
		t.ByARMType = t.Name == azapiResource && !declared
		t.addFacts(v)
	}
	return t, known || declared
}

func (t *Type) setTags(tags schema.Tags) {
	if tags.Path == "" {
		return
	}
	t.Path = strings.Split(tags.Path, ".")
	t.Form = tags.Form
	t.Defaults = tags.Defaults
	t.Replaced = tags.Replaced
	t.MayBeReplaced = tags.MayBeReplaced
	if tags.Namespaced {
		t.NamespacedPath = []string{schema.NamespacedAttribute}
	}
}

// moveTags overrides where tags live. What a change to them does stays, since no schema or declaration shows it.
func (t *Type) moveTags(tags schema.Tags) {
	tags.Replaced = t.Replaced
	tags.MayBeReplaced = t.MayBeReplaced
	*t = Type{Name: t.Name, Cloud: t.Cloud}
	t.setTags(tags)
}

func (t *Type) setBuiltInTags(provider string, v Version) (known bool) {
	if row, ok := historyRow(t.Name); ok {
		t.setFromHistory(withLateTags(t.Name, parseHistory(row)), provider, v)
		return true
	}
	if t.Name == azapiResource {
		t.setTags(schema.Tags{Path: "tags", Defaults: true})
		return true
	}
	// Types newer than the samples must still be held back.
	if _, ok := replacedTable.Find(t.Name); ok {
		t.setTags(schema.Tags{Path: t.Cloud.Provider().Family.String(), Defaults: HasDefaults(provider, v)})
		return true
	}
	_, tagless := taglessProvidersTable.Find(provider)
	return tagless || provider == azapiProvider
}

// addFacts fills in what no schema shows.
func (t *Type) addFacts(v Version) {
	t.Limits = limitsOfType(t.Cloud, t.Name)
	t.Limits.inBytes = t.Cloud.Provider().CountsBytes && strings.HasPrefix(t.Name, t.Cloud.Provider().Type+"_")
	always, unlessSet := replacement(t.Name, v)
	t.Replaced = t.Replaced || always
	t.ReplacedUnlessSet = unlessSet
	_, unsure := unsureTable.Find(t.Name)
	t.MayBeReplaced = (t.MayBeReplaced || unsure) && !t.Replaced
	_, t.ISOFallback = isoFallbackTable.Find(t.Name)
	if row, ok := volatileTable.Find(t.Name); ok {
		t.Volatile = strings.Fields(row)
	}
	if row, ok := followersTable.Find(t.Name); ok {
		fields := append(strings.Fields(row), "")
		t.Followers = []Follower{{Setting: fields[0], Path: strings.Split(fields[1], "."), Switch: fields[2]}}
	}
}
