provider "aws" {}

locals {
  common = { App = "shop" }
}

resource "aws_sqs_queue" "jobs" {
  tags = local.common
}

resource "aws_sns_topic" "alerts" {
  tags = merge(local.common, { Stage = "prdo" })
}

resource "aws_ssm_activation" "fleet" {}

# tagfix:ignore -- billed to another team
resource "aws_sqs_queue" "theirs" {}

# tagfix:ignore missing-tags,missing-key until=2999-12-31
resource "aws_sqs_queue" "later" {}

module "bucket" {
  source = "./bucket"
}
