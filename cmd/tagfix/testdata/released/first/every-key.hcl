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
only      = ["missing-tags", "missing-key"]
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
