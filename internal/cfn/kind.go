package cfn

import (
	"slices"
	"strings"
)

// sameKind reports whether a CloudFormation type and a Terraform type are the
// same thing. Most pairs differ only in punctuation and in the service's name.
func sameKind(cfnType, terraformType string) bool {
	service, kind := splitType(cfnType)
	if kind == "" {
		return false
	}
	if name, ok := strings.CutPrefix(terraformType, "awscc_"); ok {
		return squash(name) == service+kind
	}
	name, ok := strings.CutPrefix(terraformType, "aws_")
	if !ok {
		return false
	}
	if names := irregularNames(strings.TrimPrefix(cfnType, "AWS::")); names != "" {
		return slices.Contains(strings.Fields(names), name)
	}
	prefix, ok := strings.CutSuffix(squash(name), kind)
	return ok && (prefix == service || slices.Contains(otherPrefixes(service), prefix))
}

func splitType(cfnType string) (service, kind string) {
	service, kind, _ = strings.Cut(strings.ToLower(strings.TrimPrefix(cfnType, "AWS::")), "::")
	return service, kind
}

func squash(name string) string { return strings.ReplaceAll(name, "_", "") }

// otherPrefixes returns what Terraform calls a service.
func otherPrefixes(service string) []string {
	return map[string][]string{
		"amazonmq":               {"mq"},
		"applicationautoscaling": {"appautoscaling"},
		"aps":                    {"prometheus"},
		"autoscaling":            {""},
		"bedrock":                {"bedrockagent"},
		"certificatemanager":     {"acm"},
		"directconnect":          {"dx"},
		"ec2":                    {"", "vpc", "ebs"},
		"elasticloadbalancingv2": {"lb", "alb"},
		"events":                 {"cloudwatch", "cloudwatchevent"},
		"logs":                   {"cloudwatch", "cloudwatchlog"},
		"opensearchservice":      {"opensearch"},
		"rds":                    {"", "db"},
		"route53resolver":        {"route53"},
		"stepfunctions":          {"sfn"},
		"timestream":             {"timestreamwrite"},
	}[service]
}

// irregularNames returns the Terraform names, less "aws_", that no rule gives.
func irregularNames(cfnType string) string {
	return map[string]string{
		"ApplicationAutoScaling::ScalableTarget":     "appautoscaling_target",
		"ApplicationAutoScaling::ScalingPolicy":      "appautoscaling_policy",
		"AutoScaling::ScalingPolicy":                 "autoscaling_policy",
		"Backup::BackupPlan":                         "backup_plan",
		"Backup::BackupSelection":                    "backup_selection",
		"Backup::BackupVault":                        "backup_vault",
		"CloudFront::CloudFrontOriginAccessIdentity": "cloudfront_origin_access_identity",
		"CloudTrail::Trail":                          "cloudtrail",
		"CloudWatch::Alarm":                          "cloudwatch_metric_alarm",
		"CodeDeploy::Application":                    "codedeploy_app",
		"CodePipeline::Pipeline":                     "codepipeline",
		"DocDB::DBCluster":                           "docdb_cluster",
		"DocDB::DBInstance":                          "docdb_cluster_instance",
		"DocDB::DBSubnetGroup":                       "docdb_subnet_group",
		"DynamoDB::GlobalTable":                      "dynamodb_table dynamodb_global_table",
		"EC2::DHCPOptions":                           "vpc_dhcp_options",
		"EC2::SecurityGroupEgress":                   "vpc_security_group_egress_rule",
		"EC2::SecurityGroupIngress":                  "vpc_security_group_ingress_rule",
		"EC2::TransitGatewayAttachment":              "ec2_transit_gateway_vpc_attachment",
		"ElastiCache::CacheCluster":                  "elasticache_cluster",
		"ElasticLoadBalancing::LoadBalancer":         "elb",
		"ElasticLoadBalancingV2::LoadBalancer":       "lb alb",
		"Glue::Database":                             "glue_catalog_database",
		"IAM::ManagedPolicy":                         "iam_policy",
		"IAM::OIDCProvider":                          "iam_openid_connect_provider",
		"IAM::Policy":                                "iam_role_policy iam_user_policy iam_group_policy",
		"KMS::Key":                                   "kms_key kms_external_key",
		"Neptune::DBCluster":                         "neptune_cluster",
		"Neptune::DBInstance":                        "neptune_cluster_instance",
		"Neptune::DBSubnetGroup":                     "neptune_subnet_group",
		"RDS::DBCluster":                             "rds_cluster",
		"RDS::DBClusterParameterGroup":               "rds_cluster_parameter_group",
		"RDS::DBInstance":                            "db_instance rds_cluster_instance",
		"Redshift::ClusterParameterGroup":            "redshift_parameter_group",
		"Redshift::ClusterSubnetGroup":               "redshift_subnet_group",
		"Route53::HostedZone":                        "route53_zone",
		"SNS::Subscription":                          "sns_topic_subscription",
	}[cfnType]
}
