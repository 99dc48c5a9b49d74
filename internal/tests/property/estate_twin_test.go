//go:build acceptance

package property

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var (
	resourceReference = regexp.MustCompile(`\baws_\w+\.((?:r|` + far + `)\d+)\b`)
	defaultsReference = regexp.MustCompile(`\bdata\.aws_default_tags\.\w+\.tags\b`)
	stateReference    = regexp.MustCompile(`\bdata\.terraform_remote_state\.\w+\.outputs\b`)
)

// twins returns the files of an estate as modules that need no provider and no state, below a directory.
// It also returns the calls that run its root modules, and an output of the state between them,
// so that one plan can hold many estates.
func (e *estate) twins(t *testing.T, dir string, files map[string]string) (twins map[string]string, calls string) {
	twins = map[string]string{}
	for name, content := range files {
		if strings.HasSuffix(name, ".tf") {
			content = wholeTwin(t, name, content)
		}
		twins[path.Join(dir, name)] = content
		twins[path.Join(dir, path.Dir(name), "twin.tf")] = "variable \"twin\" {}\n"
	}

	// A state has no output that is null.
	state := map[string]string{netRoot: "null", appRoot: fmt.Sprintf("{ for k, v in module.%s_%s : k => v if v != null }", dir, netRoot)}
	for _, root := range []string{netRoot, appRoot} {
		variables := files[root+"/terraform.tfvars"] + e.outside[root]
		calls += fmt.Sprintf("module \"%s_%s\" {\nsource = \"./%[1]s/%[2]s\"\ntwin = %s\n%s}\n", dir, root, state[root], variables)
	}
	return twins, calls + fmt.Sprintf("output %q {\nvalue = %s\n}\n", dir, state[appRoot])
}

// wholeTwin makes each resource a terraform_data whose input is the whole resource, as other blocks would read it.
// var.twin brings a root module the state that it reads, and any other module its provider's defaults.
func wholeTwin(t *testing.T, name, content string) string {
	defaults := "local.twin_defaults"
	if strings.HasPrefix(name, "modules/") {
		defaults = "var.twin"
	}
	content = resourceReference.ReplaceAllString(content, "terraform_data.$1.input")
	content = defaultsReference.ReplaceAllString(content, defaults)
	content = stateReference.ReplaceAllString(content, "var.twin")
	file, diags := hclsyntax.ParseConfig([]byte(content), name, hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%v\n%s", diags, content)
	}

	source := twinSource(content)
	var out strings.Builder
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		switch block.Type {
		case "resource":
			out.WriteString(source.resource(block, defaults))
		case "provider":
			tags := "{}"
			for _, nested := range block.Body.Blocks {
				tags = source.argument(nested.Body, "tags")
			}
			fmt.Fprintf(&out, "locals {\ntwin_defaults = merge({}, %s)\n}\n", stored(tags))
		case "module":
			fmt.Fprintf(&out, "%s\ntwin = %s\n}\n", strings.TrimSuffix(source.at(block.Range()), "}"), defaults)
		case "data":
		default:
			out.WriteString(source.at(block.Range()) + "\n")
		}
	}
	return out.String()
}

// stored returns tags as a provider keeps them: null, or a map of strings.
func stored(tags string) string {
	return fmt.Sprintf("[for m in [%s] : m == null ? null : tomap({ for k, v in m : k => tostring(v) if v != null })][0]", tags)
}

// A twinSource is the text of the file whose twin is being made.
type twinSource string

func (s twinSource) at(r hcl.Range) string { return string(s[r.Start.Byte:r.End.Byte]) }

func (s twinSource) argument(body *hclsyntax.Body, name string) string {
	if body.Attributes[name] == nil {
		return "null"
	}
	return "(" + s.at(body.Attributes[name].Expr.Range()) + ")"
}

func (s twinSource) resource(block *hclsyntax.Block, defaults string) string {
	repeat := ""
	for _, name := range []string{"count", "for_each"} {
		if block.Body.Attributes[name] != nil {
			repeat = name + " = " + s.argument(block.Body, name)
		}
	}
	kind := block.Labels[0]
	computed := fmt.Sprintf("type = %q\n", kind)
	if kind == "aws_instance" {
		computed += "defaults = " + defaults + "\n"
	}
	if kind != "aws_autoscaling_group" && kind != "aws_ec2_tag" {
		tags := stored(s.argument(block.Body, "tags"))
		computed += fmt.Sprintf("tags = %s\ntags_all = tomap(merge(%s, %[1]s))\n", tags, defaults)
	}
	const form = "resource \"terraform_data\" %q {\n%s\ninput = merge(%s, {\n%s})\n}\n"
	return fmt.Sprintf(form, block.Labels[1], repeat, s.object(block.Body), computed)
}

// object returns a block's body as one value, in which the blocks of each type are a list.
func (s twinSource) object(body *hclsyntax.Body) string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		value := s.argument(body, name)
		switch name {
		case "count", "for_each":
			continue
		case "tags", "volume_tags":
			value = stored(value)
		case "key", "value":
			value = `format("%s", ` + value + ")" // which fails, as the provider does, on all but a scalar
		}
		fmt.Fprintf(&out, "%s = %s\n", name, value)
	}

	lists := map[string][]string{}
	for _, block := range body.Blocks {
		if block.Type != "dynamic" {
			lists[block.Type] = append(lists[block.Type], "["+s.object(block.Body)+"]")
			continue
		}
		kind := block.Labels[0]
		iterator := kind
		if named := block.Body.Attributes["iterator"]; named != nil {
			iterator = hcl.ExprAsKeyword(named.Expr)
		}
		turns := "[for k, v in " + s.argument(block.Body, "for_each") + " : { key = k, value = v }]"
		lists[kind] = append(lists[kind], fmt.Sprintf("[for %s in %s : %s]", iterator, turns, s.object(block.Body.Blocks[0].Body)))
	}
	for _, kind := range slices.Sorted(maps.Keys(lists)) {
		fmt.Fprintf(&out, "%s = concat(%s)\n", kind, strings.Join(lists[kind], ", "))
	}
	return "{\n" + out.String() + "}"
}
