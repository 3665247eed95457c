output "subnets" {
  value = module.network.subnet_cidrs
}

output "urls" {
  value = { for name in keys(var.services) : name => "https://${name}.${var.domain}" }
}

output "database_host" {
  value = module.database.host
}

output "database_url" {
  value     = module.database.url
  sensitive = true
}
