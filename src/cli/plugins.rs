//! The plugins of one root module, in the surroundings that OpenTofu would find.

use std::env;
use std::path::{Path, PathBuf};

use nigari::plugins::Plugins;

/// With no mirror, those that `tofu init` installed.
pub fn for_root_module(root_module: &Path, mirror: Option<PathBuf>) -> Plugins {
    let mut plugins = mirror.map_or_else(|| Plugins::installed(root_module), Plugins::from_mirror);
    plugins = cli_configurations().into_iter().fold(plugins, Plugins::cli_configuration);
    if let Some(directory) = path_from("TF_DATA_DIR") {
        plugins = plugins.data_directory(directory);
    }
    if let Some(cache) = super::settings::cache_directory() {
        plugins = plugins.cache_directory(cache);
    }
    plugins.working_directory(root_module)
}

/// The file that the environment names; or else the user's main file and those in the folder beside it.
pub fn cli_configurations() -> Vec<PathBuf> {
    if let Some(named) = path_from("TF_CLI_CONFIG_FILE").or_else(|| path_from("TERRAFORM_CONFIG")) {
        return vec![named];
    }
    let (home, names) = match cfg!(windows) {
        true => (path_from("APPDATA"), ["tofu.rc", "terraform.rc", "terraform.d"]),
        false => (env::home_dir(), [".tofurc", ".terraformrc", ".terraform.d"]),
    };
    let [own, older, folder] = names.map(|name| home.as_ref().map(|home| home.join(name)));
    let shared = path_from("XDG_CONFIG_HOME").map(|it| it.join("opentofu"));
    let main = [own, older, shared.as_ref().map(|it| it.join("tofurc"))]
        .into_iter()
        .flatten()
        .find(|it| it.exists());
    let folder = [folder, shared].into_iter().flatten().find_map(|it| it.read_dir().ok());
    let mut others: Vec<_> = folder.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    others.retain(|path| [".tfrc", ".tfrc.json"].iter().any(|end| path.to_string_lossy().ends_with(end)));
    others.sort();
    main.into_iter().chain(others).collect()
}

fn path_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
