variable "name" {
  type = string
}

variable "settings" {
  type = object({ image = string, port = number, replicas = number })
}

variable "cluster_id" {
  type = string
}

variable "vpc_id" {
  type = string
}

variable "subnet_ids" {
  type = list(string)
}

variable "environment" {
  type    = map(string)
  default = {}
}

resource "aws_security_group" "this" {
  name   = var.name
  vpc_id = var.vpc_id

  ingress {
    protocol    = "tcp"
    from_port   = var.settings.port
    to_port     = var.settings.port
    cidr_blocks = ["10.0.0.0/8"]
  }
}

resource "aws_ecs_task_definition" "this" {
  family       = var.name
  network_mode = "awsvpc"
  memory       = "512"

  container_definitions = jsonencode([{
    name        = "main"
    image       = var.settings.image
    environment = [for name, value in var.environment : { name = name, value = value }]
  }])
}

resource "aws_ecs_service" "this" {
  name            = var.name
  cluster         = var.cluster_id
  task_definition = aws_ecs_task_definition.this.arn
  desired_count   = var.settings.replicas

  network_configuration {
    subnets         = var.subnet_ids
    security_groups = [aws_security_group.this.id]
  }
}
