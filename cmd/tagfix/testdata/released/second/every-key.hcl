source       = [local.tags, "var.tags"]
label_source = var.labels
tags = {
  Owner         = "platform"
  "Cost Centre" = 0420
  Managed       = true
}

hoist               = false
create_default_tags = true
source_wins         = true
follow              = ["launch_template", "volumes", "aks_node_pool"]
allow_replace       = true

partition      = "aws-iso"
iso_untaggable = ["aws_sqs_queue"]
iso_taggable   = "aws_iam_instance_profile"

ignore_keys        = ["Creator", "kubernetes.io/"]
ignore_all_tags    = false
ignore_in_provider = true
narrow             = true
policies           = ["policy/tags.json"]

var_files = "prod.tfvars"
schemas   = ["../schema.json"]
baseline  = "baseline.json"
only      = ["missing-tags", "missing-key", "renamed-key", "outdated-value", "forbidden-key"]
disable   = "unknown"
skip      = ["aws_iam_*"]
exclude   = ["examples/**"]

require "Owner" {}

require "Stage" {
  one_of  = ["prod", "test"]
  pattern = "^[a-z]+$"
  types   = ["aws_*"]
  except  = ["aws_iam_role"]
}

ignore_key "CreatedOn" {
  providers = ["azurerm"]
  types     = ["azurerm_storage_*"]
}

module "git::https://example.com/network.git*" {
  tags = "common_tags"
}

module "example/project/google" {
  labels = "project_labels"
}

resource "hcloud_*" {
  tags = "labels"
}

policy_scope = "/subscriptions/1"
policy_audit = true

require "Note" {
  optional = true
}

rename_keys    = { env = "Environment" }
set_values     = { App = "store" }
replace_values = { Stage = { prdo = "prod" } }
remove_keys    = ["Legacy*"]
dedupe         = true
allow          = ["aws_ssm_activation"]
edit_generated = true

path "l*" {
  tags = { Stack = dir, Part = upper(match[0]) }
  require "Stack" {}
}
