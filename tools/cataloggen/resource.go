package cataloggen

import (
	"regexp"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog/schema"
)

// resource is the Go code that describes one type.
type resource struct {
	schema.Convention
	code  string // the function that returns its schema
	file  *sourceFile
	homes map[string]*sourceFile // where each function of the release is
}

var (
	call        = regexp.MustCompile(`(\w+)\(\)`)
	nestedName  = regexp.MustCompile(`\n\t{5}"(\w+)":`)
	hasUpdate   = regexp.MustCompile(`\n\t+Update(Context|WithoutTimeout)?: `)
	settable    = regexp.MustCompile(`\t(Optional|Required): +true`)
	forcesNew   = regexp.MustCompile(`\tForceNew: +true`)
	withdrawn   = regexp.MustCompile(`\t(Deprecated|Removed): `)
	setsTags    = regexp.MustCompile(`\b([sS]et|[uU]pdate)\w*Tags?\w*\(`)
	mandatory   = regexp.MustCompile(`\tRequired: +true|fwvalidators\.NotNull`)
	stringItems = regexp.MustCompile(`\tElementType: +types\.StringType`)
)

// entry returns the value of a map's key that is indented by depth tabs, or "".
func entry(code string, depth int, key string) string {
	indent := "\n" + strings.Repeat("\t", depth)
	_, value, _ := strings.Cut(code, indent+`"`+key+`":`)
	value, _, _ = strings.Cut(value, indent+`"`)
	value, _, _ = strings.Cut(value, indent+"}")
	return value
}

// called returns the text of the first function without arguments that code calls, and its file.
func (r resource) called(code string) (string, *sourceFile) {
	for _, match := range call.FindAllStringSubmatch(code, -1) {
		if home := r.homes[match[1]]; home != nil {
			return home.functions[match[1]], home
		}
	}
	return "", r.file
}

// attribute returns the schema of a top-level attribute, which may be a helper's, as in "tags": tagsSchema().
func (r resource) attribute(name string) string {
	text := entry(r.code, 3, name)
	if firstLine, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(firstLine, "(),") {
		text, _ = r.called(firstLine)
	}
	return text
}

// sdkTags reads a type that is written with the plugin SDK.
func sdkTags(r resource) schema.Tags {
	if _, body, _ := strings.Cut(r.code, "\n"); !strings.Contains(body, "schema.Resource{") {
		r.code, r.file = r.called(body) // such as oci_core_default_route_table, which adapts another type
	}
	own := r.attribute(r.Attribute)
	merged := r.attribute(r.Merged)
	isMap := strings.Contains(own, "schema.TypeMap") && !strings.Contains(own, "schema.Resource{")
	if !isMap || !settable.MatchString(own) || withdrawn.MatchString(own) {
		return schema.Tags{}
	}
	tags := schema.Tags{
		Path: r.Attribute, Defaults: merged != "", Unconfirmed: r.Confirm && merged == "",
		Namespaced: settable.MatchString(r.attribute(r.Namespaced)),
		Replaced:   forcesNew.MatchString(own+merged) || !hasUpdate.MatchString(r.code),
	}
	tags.MayBeReplaced = !tags.Replaced && !r.updatesTags()
	return tags
}

// updatesTags tells a type that updates its tags from one that plans the change and then drops it.
func (r resource) updatesTags() bool {
	for name, code := range r.file.functions {
		isUpdate := strings.Contains(strings.ToLower(name), "update")
		namesTags := strings.Contains(code, `"`+r.Attribute+`"`) || (r.Merged != "" && strings.Contains(code, `"`+r.Merged+`"`))
		if isUpdate && (namesTags || setsTags.MatchString(code)) {
			return true
		}
	}
	return false
}

// frameworkTags reads a type of awscc, whose generator turns createOnlyProperties into RequiresReplace.
func frameworkTags(r resource) schema.Tags {
	own := entry(r.code, 2, r.Attribute)
	tags := schema.Tags{Path: r.Attribute, Replaced: strings.Contains(own, "planmodifier.RequiresReplace")}
	unsure := strings.Contains(r.code, "IsImmutableType(true)")
	isMap := strings.Contains(own, "\n\t\tschema.MapAttribute{") || strings.HasPrefix(own, " schema.MapAttribute{")
	isList := strings.HasPrefix(own, " schema.ListNestedAttribute{") || strings.HasPrefix(own, " schema.SetNestedAttribute{")
	switch {
	case !strings.Contains(own, "\n\t\t\tOptional:") && !strings.Contains(own, "\n\t\t\tRequired:"):
		return schema.Tags{}
	case isList && entry(own, 5, "key") != "" && entry(own, 5, "value") != "":
		tags.Form = schema.KeyValueList
		unsure = unsure || needsMoreThanKeyAndValue(own)
	case !isMap || !stringItems.MatchString(own):
		return schema.Tags{}
	}
	tags.MayBeReplaced = unsure && !tags.Replaced
	return tags
}

// needsMoreThanKeyAndValue finds lists that can be checked but not written from a map, such as an autoscaling group's.
func needsMoreThanKeyAndValue(list string) bool {
	for _, match := range nestedName.FindAllStringSubmatch(list, -1) {
		if name := match[1]; name != "key" && name != "value" && mandatory.MatchString(entry(list, 5, name)) {
			return true
		}
	}
	return false
}
