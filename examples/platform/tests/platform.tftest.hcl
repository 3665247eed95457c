mock_provider "aws" {
  source = "./tests/mocks"
}

run "each_zone_has_a_subnet" {
  command = plan

  assert {
    condition     = output.subnets == { eu-west-1a = "10.20.0.0/20", eu-west-1b = "10.20.16.0/20" }
    error_message = "The subnets are not the first two of the network."
  }
}

run "production_has_its_own_names" {
  command = plan

  variables {
    environment = "production"
  }

  assert {
    condition     = aws_ecs_cluster.main.name == "shop-production"
    error_message = "The cluster is not named after its environment."
  }
}

run "no_other_environment" {
  command = plan

  variables {
    environment = "laptop"
  }

  expect_failures = [var.environment]
}

run "the_certificate_is_proved" {
  assert {
    condition     = aws_route53_record.proof["shop.example"].type == "CNAME"
    error_message = "The certificate's record is missing."
  }

  assert {
    condition     = endswith(output.database_url, "@db.internal.example/shop")
    error_message = "The URL does not lead to the database."
  }
}
