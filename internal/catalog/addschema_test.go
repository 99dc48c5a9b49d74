package catalog

import (
	"os"
	"strings"
	"testing"
)

func TestAddSchema(t *testing.T) {
	schemaJSON, err := os.ReadFile("testdata/schema.json")
	if err != nil {
		t.Fatal(err)
	}
	c := New()
	if err := c.AddSchema("schema.json", schemaJSON); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"alicloud_vpc":                    "tags",
		"alicloud_computed":               "",
		"alicloud_deprecated":             "",
		"alicloud_list":                   "",
		"alicloud_labels":                 "",
		"oci_core_vcn":                    "freeform_tags",
		"awscc_s3_bucket":                 "tags list",
		"awscc_ssm_parameter":             "tags",
		"awscc_needs_more":                "",
		"aws_lambda_event_source_mapping": "tags defaults",
		"aws_sqs_queue":                   "",
		"aws_autoscaling_group":           "tag blocks",
		"aws_inspector_resource_group":    "",
		"aws_vpc":                         "tags defaults", // not in the schema
		"google_beta_thing":               "labels defaults",
		"google_storage_bucket":           "labels",
		"google_configured":               "",
		"google_sql_database_instance":    "settings.user_labels",
	} {
		if got := place(lookup(t, c, name, "4.0.0")); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if got := described(lookup(t, c, "oci_newer", "")); got != "freeform_tags defined_tags" {
		t.Errorf("oci_newer: got %q", got)
	}
	if !lookup(t, c, "aws_ssm_activation", "").Replaced || !lookup(t, c, "azapi_resource", "").ByARMType {
		t.Error("the schema hid a built-in fact")
	}
	for name, want := range map[string]Cloud{"awscc_s3_bucket": AWS, "google_beta_thing": Google, "oci_core_vcn": OCI} {
		if got := lookup(t, c, name, ""); got.Cloud != want || got.Limits != want.Provider().Limits {
			t.Errorf("%s: got %+v, want the cloud and limits of %q", name, got, want)
		}
	}
}

func TestAddSchemaRefusesOtherInput(t *testing.T) {
	for input, want := range map[string]string{
		" \n":                      "is empty",
		"{\n\"a\": 1,\n}":          "in.json:3:1: JSON takes no comma",
		`{"provider_schemas": {`:   "in.json:1:23: the JSON is cut short",
		`[]`:                       "not a provider schema",
		`null`:                     "not a provider schema",
		`{"format_version":"1.0"}`: "not a provider schema",
		`{"format_version":"1.2","planned_values":{}}`:           "not a provider schema",
		`{"format_version":"1.0","provider_schemas":{"a":3}}`:    "not a provider schema",
		`{"format_version":"1.0","provider_schemas":{"a":null}}`: "no resource types",
		`{"format_version":"2.0","provider_schemas":{"a":{}}}`:   `format_version "2.0"`,
	} {
		err := New().AddSchema("in.json", []byte(input))
		for _, part := range []string{"in.json:", want, "tofu providers schema -json"} {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%q: got %v, want %q in it", input, err, part)
			}
		}
	}
}
