resource "aws_s3_bucket" "assets" {
  tags = { Owner = "web", Environment = "prod" }
}

resource "aws_sqs_queue" "orders" {
  tags = { Owner = "web", Environment = "prod" }
}

resource "aws_s3_bucket" "lake" {
  tags = { Owner = "data", environment = "prod" }
}

resource "aws_sns_topic" "alerts" {}
