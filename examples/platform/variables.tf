variable "environment" {
  type    = string
  default = "staging"

  validation {
    condition     = contains(["staging", "production"], var.environment)
    error_message = "The environment must be staging or production."
  }
}

variable "region" {
  type    = string
  default = "eu-west-1"
}

variable "cidr" {
  type    = string
  default = "10.20.0.0/16"
}

variable "domain" {
  type    = string
  default = "shop.example"
}

variable "database_password" {
  type      = string
  default   = "only-an-example"
  sensitive = true
}

variable "services" {
  type = map(object({
    image         = string
    port          = optional(number, 8080)
    replicas      = optional(number, 1)
    uses_database = optional(bool, false)
  }))

  default = {
    api = { image = "shop/api:1.4", replicas = 3, uses_database = true }
    web = { image = "shop/web:2.0", port = 3000 }
  }
}
