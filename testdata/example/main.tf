resource "aws_s3_bucket" "logs" {
  bucket = "example-logs"
}

resource "aws_sqs_queue" "jobs" {
  name = "jobs"
  tags = { Role = "worker" }
}

resource "aws_ssm_activation" "fleet" {
  iam_role = "fleet"
}
