# tagfix:ignore-file
resource "aws_sqs_queue" "exempt" {}
