resource "aws_route53_zone" "public" {
  name = var.domain
}

resource "aws_acm_certificate" "public" {
  domain_name               = var.domain
  subject_alternative_names = [for name in keys(var.services) : "${name}.${var.domain}"]
  validation_method         = "DNS"
}

# The provider decides which records the certificate needs, so without it this block is a placeholder.
resource "aws_route53_record" "proof" {
  for_each = { for option in aws_acm_certificate.public.domain_validation_options : option.domain_name => option }

  zone_id = aws_route53_zone.public.zone_id
  name    = each.value.resource_record_name
  type    = each.value.resource_record_type
  records = [each.value.resource_record_value]
  ttl     = 60
}
