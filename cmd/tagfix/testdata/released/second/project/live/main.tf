provider "aws" {}

provider "google" {}

locals {
  tags   = { Owner = "ops", env = "prd", Legacy = "1" }
  labels = { owner = "ops" }
}

resource "aws_sqs_queue" "shared" {
  tags = local.tags
}

resource "aws_sqs_queue" "repeats" {
  tags = merge(local.tags, { Owner = "ops" })
}

resource "aws_sns_topic" "bare" {}

resource "google_storage_bucket" "logs" {}

module "remote" {
  source = "example/unlisted/aws"
}
