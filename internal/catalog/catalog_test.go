package catalog

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// lookup takes "" for the newest version.
func lookup(t *testing.T, c *Catalog, resourceType, version string) Type {
	t.Helper()
	var v Version
	if version != "" {
		var err error
		v, err = Pinned(version)
		if err != nil {
			t.Fatal(err)
		}
	}
	found, known := c.Lookup(resourceType, v)
	if !known {
		t.Fatalf("%s is not known", resourceType)
	}
	return found
}

func place(t Type) string {
	text := strings.Join(t.Path, ".") + map[Form]string{TagBlocks: " blocks", KeyValueList: " list"}[t.Form]
	if t.Defaults {
		text += " defaults"
	}
	return text
}

func TestWhereTagsLive(t *testing.T) {
	for _, test := range []struct{ name, version, want string }{
		{"aws_vpc", "", "tags defaults"},
		{"aws_vpc", "99.0.0", "tags defaults"},
		{"aws_vpc", "3.38.0", "tags defaults"},
		{"aws_vpc", "3.37.0", "tags"},
		{"aws_vpc", "1.0.0", "tags"},
		{"aws_route", "", ""},
		{"aws_autoscaling_group", "", "tag blocks"},
		{"aws_autoscaling_group", "3.74.1", "tag blocks"},
		{"aws_autoscaling_group_tag", "", ""},
		{"aws_ec2_tag", "", ""},
		{"aws_inspector_resource_group", "", ""},
		{"aws_devopsguru_resource_collection", "", ""},
		{"aws_secretsmanager_secret_rotation", "3.74.1", "tags"},
		{"aws_secretsmanager_secret_rotation", "4.67.0", ""},
		{"aws_db_security_group", "4.67.0", "tags defaults"}, // removed in 5.0
		{"azurerm_resource_group", "3.117.1", "tags"},
		{"azurerm_subnet", "", ""},
		{"azurerm_api_management_named_value", "", ""},
		{"azurerm_backup_policy_vm", "3.0.0", ""},
		{"google_storage_bucket", "", "labels defaults"},
		{"google_storage_bucket", "5.0.0", "labels defaults"},
		{"google_storage_bucket", "4.85.0", "labels"},
		{"google_compute_instance", "3.90.1", "labels"},
		{"google_compute_firewall", "", ""},
		{"google_cloud_identity_group", "4.84.0", ""},
		{"google_container_cluster", "", "resource_labels defaults"},
		{"google_container_cluster", "5.20.0", "resource_labels"},
		{"google_container_node_pool", "", "node_config.resource_labels"},
		{"google_cloud_run_service", "", "metadata.labels defaults"},
		{"google_monitoring_notification_channel", "", "user_labels"},
		{"google_sql_database_instance", "", "settings.user_labels"},
		{"google_network_security_sac_realm", "", "labels defaults"}, // google-beta only
		{"azapi_resource", "", "tags defaults"},
		{"azapi_update_resource", "", ""},
		{"terraform_data", "", ""},
		{"random_id", "", ""},
		{"kubernetes_namespace", "", ""},
	} {
		if got := place(lookup(t, New(), test.name, test.version)); got != test.want {
			t.Errorf("%s at %q: got %q, want %q", test.name, test.version, got, test.want)
		}
	}
}

func TestUnknownTypes(t *testing.T) {
	for name, cloud := range map[string]Cloud{
		"aws_new_thing": AWS, "awscc_new_thing": AWS, "oci_new_thing": OCI, "hcloud_server": "", "": "", "#": "",
	} {
		got, known := New().Lookup(name, Version{})
		if known || !reflect.DeepEqual(got, Type{Name: name, Cloud: cloud}) {
			t.Errorf("%q: got %+v, known %v", name, got, known)
		}
	}
}

func TestTypesThatGainedTags(t *testing.T) {
	for _, test := range []struct{ name, version, path, note string }{
		{"aws_lambda_event_source_mapping", "4.67.0", "tags", "takes tags from aws 5.75.0 on"},
		{"aws_lambda_event_source_mapping", "5.74.9", "tags", "takes tags from aws 5.75.0 on"},
		{"aws_lambda_event_source_mapping", "5.75.0", "", ""},
		{"azurerm_mssql_managed_database", "3.117.1", "tags", "takes tags from azurerm 4.59.0 on"},
		{"azurerm_arc_machine", "4.10.0", "tags", "takes tags from azurerm 4.11.0 on"},
		{"azurerm_arc_machine", "4.11.0", "", ""},
		{"google_gke_hub_scope", "4.82.0", "labels", "takes labels from google 4.83.0 on"},
		{"google_container_node_pool", "4.0.0", "node_config.resource_labels", "takes labels from google 4.84.0 on"},
	} {
		got := lookup(t, New(), test.name, test.version)
		if strings.Join(got.NewestPath, ".") != test.path || got.OtherVersions != test.note || (got.Path == nil) != (test.note != "") {
			t.Errorf("%s at %s: got %+v, want %q, %q", test.name, test.version, got, test.path, test.note)
		}
	}
	if got := lookup(t, New(), "aws_route", "4.0.0"); got.OtherVersions != "" || got.NewestPath != nil {
		t.Errorf("a type that never takes tags: got %+v", got)
	}
}

func TestReplacement(t *testing.T) {
	for _, test := range []struct {
		name, version string
		want          bool
		unlessSet     []string
	}{
		{"aws_vpc", "", false, nil},
		{"aws_ssm_activation", "", true, nil},
		{"aws_ssm_activation", "2.70.0", true, nil},
		{"aws_macie2_member", "3.74.1", false, nil},
		{"aws_macie2_member", "4.0.0", true, nil},
		{"aws_macie2_member", "5.99.1", true, nil},
		{"aws_macie2_member", "5.100.0", false, nil},
		{"aws_macie2_member", "", false, nil},
		{"aws_ec2_instance_connect_endpoint", "", false, []string{"security_group_ids"}},
		{"azurerm_machine_learning_compute_cluster", "4.34.0", true, nil},
		{"azurerm_machine_learning_compute_cluster", "4.35.0", false, nil},
		{"azurerm_security_center_automation", "3.100.0", true, nil},
		{"azurerm_security_center_automation", "3.117.1", false, nil},
		{"google_compute_instance_template", "", true, nil},
		{"google_dataflow_job", "4.84.0", true, nil},
		{"google_network_security_sac_realm", "", true, nil},
	} {
		got := lookup(t, New(), test.name, test.version)
		if got.Replaced != test.want || !slices.Equal(got.ReplacedUnlessSet, test.unlessSet) {
			t.Errorf("%s at %q: got %v %v, want %v %v", test.name, test.version, got.Replaced, got.ReplacedUnlessSet, test.want, test.unlessSet)
		}
	}
}

func TestFacts(t *testing.T) {
	inBytes := Azure.Provider().Limits
	inBytes.inBytes = true
	awsLimits := Limits{Count: 50, KeyLength: 128, ValueLength: 256}
	for _, want := range []Type{
		{
			Name: "aws_launch_template", Cloud: AWS, Path: []string{"tags"}, Defaults: true, Limits: awsLimits,
			Volatile:  []string{"default_version", "latest_version"},
			Followers: []Follower{{"launch_template", []string{"tag_specifications", "tags"}, ""}},
		},
		{
			Name: "aws_instance", Cloud: AWS, Path: []string{"tags"}, Defaults: true, Limits: awsLimits,
			Followers: []Follower{{"volumes", []string{"volume_tags"}, ""}},
		},
		{Name: "aws_sqs_queue", Cloud: AWS, Path: []string{"tags"}, Defaults: true, Limits: awsLimits, ISOFallback: true},
		{
			Name: "azurerm_kubernetes_cluster", Cloud: Azure, Path: []string{"tags"}, Limits: inBytes,
			Followers: []Follower{{"aks_node_pool", []string{"default_node_pool", "tags"}, ""}},
		},
		{Name: "azapi_resource", Cloud: Azure, Path: []string{"tags"}, Defaults: true, ByARMType: true, Limits: Azure.Provider().Limits},
	} {
		if got := lookup(t, New(), want.Name, ""); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestOnUnknown(t *testing.T) {
	for reference, want := range map[string]Outcome{
		"aws_iam_policy.policy":                         InPlace,
		"aws_iam_role.assume_role_policy":               InPlace,
		"aws_ecr_lifecycle_policy.policy":               Replaces,
		"aws_autoscaling_group.launch_template":         InPlace,
		"aws_eks_node_group.launch_template.version":    InPlace,
		"aws_instance.launch_template.id":               Replaces,
		"aws_lambda_function.environment":               InPlace,
		"google_apigee_flowhook.environment":            Replaces,
		"aws_security_group.description":                Replaces,
		"aws_subnet.cidr_block":                         Replaces,
		"aws_subnet.tags":                               InPlace,
		"aws_ssm_activation.tags":                       Replaces,
		"google_project.tags":                           Replaces,
		"google_project.labels":                         InPlace,
		"google_project_iam_policy.policy_data":         InPlace,
		"google_iam_projects_policy_binding.policy":     Replaces,
		"azurerm_private_endpoint.subnet_id":            Replaces,
		"azurerm_linux_web_app.app_settings":            InPlace,
		"terraform_data.input":                          InPlace,
		"terraform_data.triggers_replace":               Replaces,
		"null_resource.provisioner":                     InPlace,
		"unheard_of.tags":                               NotKnown,
		"aws_ecs_task_definition.container_definitions": Replaces,
	} {
		resourceType, argument, _ := strings.Cut(reference, ".")
		if got := OnUnknown(resourceType, strings.Split(argument, ".")); got != want {
			t.Errorf("%s: got %c, want %c", reference, got, want)
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	c := New()
	v := release(5, 31, 0)
	b.ReportAllocs()
	for b.Loop() {
		c.Lookup("aws_s3_bucket", v)
	}
}
