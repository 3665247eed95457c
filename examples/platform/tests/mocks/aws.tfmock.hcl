mock_resource "aws_acm_certificate" {
  defaults = {
    domain_validation_options = [{
      domain_name           = "shop.example"
      resource_record_name  = "_proof.shop.example."
      resource_record_type  = "CNAME"
      resource_record_value = "_proof.acm.example."
    }]
  }
}

mock_resource "aws_db_instance" {
  defaults = { address = "db.internal.example" }
}
