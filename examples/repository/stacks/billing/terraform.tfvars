tier = "production"
