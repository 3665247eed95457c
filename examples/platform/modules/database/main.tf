variable "name" {
  type = string
}

variable "subnet_ids" {
  type = list(string)
}

variable "password" {
  type = string
}

locals {
  username = "shop"
}

resource "aws_db_subnet_group" "this" {
  name       = var.name
  subnet_ids = var.subnet_ids
}

resource "aws_db_instance" "this" {
  identifier           = var.name
  engine               = "postgres"
  instance_class       = "db.t4g.small"
  allocated_storage    = 20
  db_subnet_group_name = aws_db_subnet_group.this.name
  username             = local.username
  password             = var.password
}

output "host" {
  value = aws_db_instance.this.address
}

output "url" {
  value     = "postgres://${local.username}:${var.password}@${aws_db_instance.this.address}/shop"
  sensitive = true
}
