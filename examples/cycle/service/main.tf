variable "vpc_id" {
  type = string
}

variable "database_group_id" {
  type = string
}

resource "aws_security_group" "this" {
  vpc_id = var.vpc_id

  egress {
    security_groups = [var.database_group_id]
  }
}

output "group_id" {
  value = aws_security_group.this.id
}
