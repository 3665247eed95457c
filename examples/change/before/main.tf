resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "app" {
  vpc_id     = aws_vpc.main.id
  cidr_block = cidrsubnet("10.0.0.0/16", 8, 1)
}

resource "aws_instance" "web" {
  ami       = "ami-0abcdef1234567890"
  subnet_id = aws_subnet.app.id
}

resource "aws_cloudwatch_log_group" "traffic" {
  name = "${aws_vpc.main.id}-flow"
}

resource "aws_s3_bucket" "logs" {
  bucket = "shop-logs"
}
