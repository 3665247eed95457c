mock_provider "aws" {}

run "the_name_wins_over_the_tags" {
  command = plan

  module {
    source = "./modules/network"
  }

  variables {
    name  = "shop"
    cidr  = "10.0.0.0/16"
    zones = ["a"]
    tags  = { Name = "other" }
  }

  assert {
    condition     = aws_vpc.this.tags.Name == "shop"
    error_message = "A tag has renamed the network."
  }
}
