# A tidy-up, as its author thinks. See what `nigari diff ../before .` makes of it.

locals {
  cidr   = "10.0.0.0/16"
  vpc_id = aws_vpc.main.id
}

resource "aws_vpc" "main" {
  cidr_block = local.cidr
}

resource "aws_subnet" "app" {
  vpc_id     = local.vpc_id
  cidr_block = cidrsubnet(local.cidr, 4, 1)
}

resource "aws_instance" "web" {
  ami       = "ami-0abcdef1234567890"
  subnet_id = aws_subnet.app.id
}

resource "aws_cloudwatch_log_group" "traffic" {
  name = "${local.vpc_id}-traffic"
}

resource "aws_s3_bucket" "access_logs" {
  bucket = "shop-logs"
}
