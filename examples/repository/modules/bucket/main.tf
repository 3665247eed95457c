variable "name" {
  type = string
}

variable "is_public" {
  type    = bool
  default = false
}

resource "aws_s3_bucket" "this" {
  bucket = var.name
  acl    = var.is_public ? "public-read" : "private"
  policy = templatefile("${path.module}/policies/read.json", { name = var.name })
}
