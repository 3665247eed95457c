# The database lets the service in, and the service lets traffic out to the database: each group needs the other.

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_security_group" "database" {
  vpc_id = aws_vpc.main.id

  ingress {
    security_groups = [module.service.group_id]
  }
}

module "service" {
  source = "./service"

  vpc_id            = aws_vpc.main.id
  database_group_id = aws_security_group.database.id
}
