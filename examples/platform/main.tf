# A network, a database and a few services behind one certificate.

terraform {
  required_version = ">= 1.8"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 5.0"
    }
  }
}

provider "aws" {
  region = var.region
}

locals {
  name = "shop-${var.environment}"
  tags = { Environment = var.environment }
}

module "network" {
  source = "./modules/network"

  name  = local.name
  cidr  = var.cidr
  zones = [for letter in ["a", "b"] : "${var.region}${letter}"]
  tags  = local.tags
}

module "database" {
  source = "./modules/database"

  name       = local.name
  subnet_ids = module.network.subnet_ids
  password   = var.database_password
}

resource "aws_ecs_cluster" "main" {
  name = local.name
  tags = local.tags
}

module "service" {
  source   = "./modules/service"
  for_each = var.services

  name       = "${local.name}-${each.key}"
  settings   = each.value
  cluster_id = aws_ecs_cluster.main.id
  vpc_id     = module.network.vpc_id
  subnet_ids = module.network.subnet_ids

  environment = each.value.uses_database ? { DATABASE_HOST = module.database.host } : {}
}
