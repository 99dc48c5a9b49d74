package catalog

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// described adds to place what a tag change does, and where namespaced keys live.
func described(t Type) string {
	words := append([]string{place(t)}, t.NamespacedPath...)
	if t.Replaced {
		words = append(words, "replaced")
	}
	if t.MayBeReplaced {
		words = append(words, "unsure")
	}
	return strings.Join(words, " ")
}

func TestTypesFromSources(t *testing.T) {
	for _, test := range []struct{ name, version, want string }{
		{"alicloud_vpc", "", "tags"},
		{"alicloud_ram_role", "1.251.0", ""},
		{"alicloud_ram_role", "1.252.0", "tags"},
		{"alicloud_ecs_image_pipeline", "", "tags replaced"},
		{"alicloud_ens_instance", "", "tags unsure"},
		{"alicloud_mse_nacos_config", "", ""}, // its tags are a string
		{"awscc_logs_log_group", "", "tags list"},
		{"awscc_ssm_parameter", "", "tags"},
		{"awscc_efs_file_system", "", "file_system_tags list"},
		{"awscc_apprunner_service", "1.63.0", "tags list"},
		{"awscc_apprunner_service", "1.64.0", "tags list replaced"},
		{"awscc_autoscaling_auto_scaling_group", "", "tags list unsure"},
		{"awscc_appflow_flow", "", "tags list unsure"},
		{"awscc_fms_policy", "", "tags list"}, // its resource_tags select
		{"awscc_glue_job", "", ""},            // JSON in a string
		{"google_api_gateway_api", "", "labels defaults"},
		{"google_api_gateway_api", "4.85.0", "labels"},
		{"google_api_gateway_api_iam_member", "", ""},
		{"google_saas_runtime_unit_operation", "", "labels defaults replaced"},
		{"oci_core_vcn", "", "freeform_tags defined_tags"},
		{"oci_core_default_route_table", "", "freeform_tags defined_tags"},
		{"oci_core_volume_attachment", "", ""},
	} {
		if got := described(lookup(t, New(), test.name, test.version)); got != test.want {
			t.Errorf("%s at %q: got %q, want %q", test.name, test.version, got, test.want)
		}
	}
	for name, want := range map[string]bool{"alicloud_vpc": true, "alicloud_ens_instance": false, "awscc_appflow_flow": false} {
		if got := OnUnknown(name, []string{"tags"}) == InPlace; got != want {
			t.Errorf("%s updates its tags in place: got %t", name, got)
		}
	}
}

func TestKeysThatOCIAndAlibabaRefuse(t *testing.T) {
	for _, test := range []struct {
		name, key string
		refused   bool
	}{
		{"oci_core_vcn", "cost-centre/a:b", false},
		{"oci_core_vcn", "Finance.Budget", true},
		{"oci_core_vcn", "Cost Centre", true},
		{"oci_core_vcn", "Küche", true},
		{"oci_core_vcn", strings.Repeat("k", 101), true},
		{"alicloud_vpc", "Cost Centre.acs:", false},
		{"alicloud_vpc", "acs:owner", true},
		{"alicloud_vpc", "aliyunOwner", true},
		{"alicloud_vpc", "see https://x", true},
		{"aws_vpc", "aliyunOwner", false},
	} {
		byFact := slices.ContainsFunc(New().Facts(test.name, ""), func(f *Fact) bool { return f.Certain && f.Rejects(test.key) })
		if got := byFact || lookup(t, New(), test.name, "").Limits.CheckKey(test.key) != ""; got != test.refused {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}

func TestDeclare(t *testing.T) {
	c := New()
	if _, known := c.Shared("hcloud_server", Version{}); known {
		t.Fatal("hcloud_server is known before it is declared")
	}
	if err := errors.Join(
		c.Declare("hcloud_*", "labels"),
		c.Declare("hcloud_volume", "spec.labels"),
		c.Declare("google_storage_bucket", "tags"),
		c.Declare("awscc_*", "tags"),
		c.Declare("aws_ssm_activation", "tags"),
		c.Declare("oci_core_vcn", "freeform_tags"),
	); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"hcloud_server":           "labels",
		"hcloud_volume":           "spec.labels",
		"google_storage_bucket":   "tags",
		"awscc_logs_log_group":    "tags",
		"awscc_apprunner_service": "tags replaced",
		"aws_ssm_activation":      "tags replaced",
		"oci_core_vcn":            "freeform_tags defined_tags",
		"aws_vpc":                 "tags defaults",
	} {
		got, known := c.Shared(name, Version{})
		if family := got.Cloud.Provider().Family; !known || described(*got) != want || family != Tags {
			t.Errorf("%s: got %q in %s, known %t; want %q", name, described(*got), family, known, want)
		}
	}
}

func TestTypesOfPolicyName(t *testing.T) {
	for name, want := range map[string]string{
		"logs:log-group":                    "aws_cloudwatch_log_group awscc_logs_log_group",
		"EC2:Instance":                      "aws_instance awscc_ec2_instance",
		"states:stateMachine":               "aws_sfn_state_machine",
		"elasticloadbalancing:loadbalancer": "aws_alb aws_elb aws_lb awscc_elasticloadbalancing_load_balancer",
		"elasticloadbalancing:targetgroup":  "aws_alb_target_group aws_lb_target_group",
		"s3:ALL_SUPPORTED":                  "aws_s3_access_point aws_s3_bucket awscc_s3_access_point awscc_s3_bucket",
		"ecr:*":                             "aws_ecr_repository awscc_ecr_repository",
		"ec2:nothing":                       "",
		"ec2":                               "",
		":*":                                "",
	} {
		if got := strings.Join(TypesOfPolicyName(name), " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	for _, row := range (policyTypesTable + configTypesTable).Rows() {
		for name := range strings.FieldsSeq(row) {
			lookup(t, New(), name, "")
		}
	}
}
