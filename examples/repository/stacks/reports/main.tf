# The pipeline sets this, so nothing in the repository says what it is.
variable "tier" {
  type = string
}

module "warehouse" {
  source = "../../modules/database"
  tier   = var.tier
}
