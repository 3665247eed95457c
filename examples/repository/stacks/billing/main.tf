variable "tier" {
  type = string
}

module "ledger" {
  source = "../../modules/database"
  tier   = var.tier
}

module "invoices" {
  source = "../../modules/bucket"
  name   = "invoices"
}
