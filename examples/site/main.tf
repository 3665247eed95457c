# A small web site, for the orchestrator example. Its `disk` provider is that program.

variable "pages" {
  type = map(string)
  default = {
    about = "Who we are"
    index = "Welcome"
  }
}

resource "disk_folder" "pages" {
  path = "pages"
}

resource "disk_folder" "releases" {
  path = "releases"
}

resource "disk_file" "page" {
  for_each = var.pages

  path    = "${disk_folder.pages.path}/${each.key}.html"
  content = "<h1>${each.value}</h1>\n"
}

# A page has a revision only once it is written, so the first plan cannot know these keys.
resource "disk_file" "release" {
  for_each = { for name, page in disk_file.page : "${name}-${page.revision}" => page.content }

  path    = "${disk_folder.releases.path}/${each.key}.html"
  content = each.value
}
