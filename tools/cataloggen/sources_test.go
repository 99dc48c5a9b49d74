package cataloggen

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	updatable = "\t\tUpdate: update,\n"
	tagMap    = "{\n\t\t\t\tType: schema.TypeMap,\n\t\t\t\tOptional: true,\n\t\t\t},"
	fixedMap  = "{\n\t\t\t\tType: schema.TypeMap,\n\t\t\t\tOptional: true,\n\t\t\t\tForceNew: true,\n\t\t\t},"
)

// sdkFile takes the lines of a schema.Resource, and then its attributes.
func sdkFile(function, fields string, attributes ...string) string {
	const layout = "package p\n\nfunc %s() *schema.Resource {\n\treturn &schema.Resource{\n" +
		"%s\t\tSchema: schemas{\n\t\t\t%s\n\t\t},\n\t}\n}\n"
	return fmt.Sprintf(layout, function, fields, strings.Join(attributes, "\n\t\t\t"))
}

// awsccFile gives every type's function the same name, as the provider's packages may.
func awsccFile(name, modifier string, fields ...string) string {
	text := "package p\n\nfunc init() {\n\tregistry.AddResourceFactory(\"" + name + "\", thing)\n}\n\nfunc thing(ctx C) {\n" +
		"\t\t\"tags\": schema.SetNestedAttribute{"
	for _, field := range fields {
		text += "\n\t\t\t\t\t\"" + field + "\": schema.StringAttribute{\n\t\t\t\t\t\tRequired: true,\n\t\t\t\t\t},"
	}
	return text + "\n\t\t\tOptional: true,\n\t\t\t\t" + modifier + "\n\t\t},\n}\n"
}

// release commits files to a provider's repository in dir, and tags them.
func release(t *testing.T, dir, provider, tag string, files map[string]string) {
	t.Helper()
	repository := filepath.Join(dir, provider)
	if err := os.MkdirAll(repository, 0o755); err != nil {
		t.Fatal(err)
	}
	options := []string{"-C", repository, "-c", "user.name=t", "-c", "user.email=t@example.com"}
	tree := "--work-tree=" + writeFiles(t, files)
	for _, args := range [][]string{{"init"}, {tree, "add", "--ignore-removal", "."}, {"commit", "-m", tag}, {"tag", tag}} {
		command := exec.Command("git", append(options, args...)...)
		command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", args, err, output)
		}
	}
}

func TestSources(t *testing.T) {
	dir := t.TempDir()
	updates := func(name string) string { return "\nfunc update(d D) {\n\td.HasChange(\"" + name + "\")\n}\n" }
	release(t, dir, "alicloud", "v1.99.0", map[string]string{
		"alicloud/provider.go": "\t\"alicloud_gains\": resourceGains(),\n\t\"alicloud_drops\": resourceDrops(),\n" +
			"\t\"alicloud_zones\": dataSourceZones(),\n",
		"alicloud/tags.go":           "\nfunc tagsSchema() *schema.Schema " + tagMap,
		"alicloud/resource_gains.go": sdkFile("resourceGains", updatable, "\t\"tags\": tagsSchema(),"), // in a nested block
		"alicloud/resource_drops.go": sdkFile("resourceDrops", updatable, `"tags": `+tagMap),
	})
	release(t, dir, "alicloud", "v1.100.0", map[string]string{
		"alicloud/resource_gains.go": sdkFile("resourceGains", updatable, `"tags": tagsSchema(),`) + updates("tags"),
	})
	release(t, dir, "awscc", "v1.0.0", map[string]string{
		"internal/aws/a/a_resource_gen.go": awsccFile("awscc_list", "", "key", "value"),
		"internal/aws/b/b_resource_gen.go": awsccFile("awscc_fixed", "setplanmodifier.RequiresReplaceIfConfigured(),", "key", "value"),
		"internal/aws/c/c_resource_gen.go": awsccFile("awscc_more", "", "key", "propagate", "value"),
		"internal/aws/d/d_resource_gen.go": awsccFile("awscc_other", "", "tag_key", "tag_value"),
	})
	release(t, dir, "google-beta", "v5.0.0", map[string]string{
		"google-beta/provider.go": "\t\"google_fixed\": a.ResourceFixed(),\n\t\"google_config\": a.ResourceConfig(),\n" +
			"\t\"google_known\": a.ResourceFixed(),\n\t\"google_iam\": iam.ResourceIamMember(a),\n",
		"google-beta/a/resource_fixed.go":  sdkFile("ResourceFixed", updatable, `"labels": `+tagMap, `"effective_labels": `+fixedMap),
		"google-beta/a/resource_config.go": sdkFile("ResourceConfig", updatable, `"labels": `+tagMap),
	})
	release(t, dir, "oci", "v4.0.0", map[string]string{
		"oci/register.go": "RegisterResource(\"oci_once\", Once())\nRegisterResource(\"oci_default\", Default())\n" +
			"\nfunc Default() *schema.Resource {\n\treturn Vcn()\n}\n",
		"oci/once.go": sdkFile("Once", "", `"freeform_tags": `+tagMap),
		"oci/vcn.go":  sdkFile("Vcn", updatable, `"defined_tags": `+tagMap, `"freeform_tags": `+tagMap) + updates("freeform_tags"),
	})

	want := sourcesHeader + `# github.com/aliyun/terraform-provider-alicloud 1.99.0..1.100.0
# github.com/hashicorp/terraform-provider-awscc 1.0.0..1.0.0
# github.com/hashicorp/terraform-provider-google-beta 5.0.0..5.0.0
# github.com/oracle/terraform-provider-oci 4.0.0..4.0.0
alicloud_drops tags+unsure
alicloud_gains ..1.99.0=- 1.100.0..=tags
awscc_fixed tags+list+replaced
awscc_list tags+list
awscc_more tags+list+unsure
awscc_other -
google_config -
google_fixed labels+defaults+replaced
google_iam -
oci_default freeform_tags+namespaced
oci_once freeform_tags+replaced
`
	if got, err := sourcesTable(dir, "google_known -\n"); err != nil || got != want {
		t.Errorf("got (%v)\n%s\nwant\n%s", err, got, want)
	}

	release(t, dir, "alicloud", "v2.0.0", map[string]string{"alicloud/provider.go": "package p\n"})
	if _, err := sourcesTable(dir, ""); err == nil || !strings.Contains(err.Error(), "no resource types in v2.0.0") {
		t.Errorf("a release of another layout: got %v", err)
	}
}
