module "bucket" {
  source   = "../../modules/bucket"
  for_each = { assets = true, logs = false }

  name      = "web-${each.key}"
  is_public = each.value
}
