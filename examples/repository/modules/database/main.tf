variable "tier" {
  type = string
}

resource "aws_db_instance" "this" {
  engine            = "postgres"
  storage_encrypted = var.tier == "production"
}
