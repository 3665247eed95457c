//! Someone with a home folder of their own, who asks for modules.

use std::fs;
use std::path::PathBuf;

use nigari_fetch::{Fetcher, Network};
use nigari_host::ModuleSources;
use nigari_host::internal::source_request;
use tempfile::TempDir;

pub struct User {
    home: TempDir,
    pub environment: Vec<(String, String)>,
}

impl User {
    pub fn new() -> User {
        let user = User { home: TempDir::new().unwrap(), environment: Vec::new() };
        let home = user.home.path().display().to_string();
        user.with("PATH", std::env::var("PATH").unwrap()).with("HOME", home).with("GIT_CONFIG_NOSYSTEM", "1")
    }

    pub fn with(mut self, name: &str, value: impl Into<String>) -> User {
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn online_with(&self, change: impl FnOnce(Network) -> Network) -> Fetcher {
        let network = Network::new(self.environment.clone()).cli_configuration(self.path("cli.tfrc"));
        Fetcher::online(self.path("cache"), change(network))
    }

    pub fn online(&self) -> Fetcher {
        self.online_with(|network| network)
    }

    pub fn offline(&self) -> Fetcher {
        Fetcher::offline(self.path("cache"))
    }
}

/// A source may have a version constraint after a space.
pub async fn find(fetcher: &Fetcher, source: &str) -> Result<Option<PathBuf>, String> {
    let (source, version) =
        source.split_once(' ').map_or((source, None), |(it, rest)| (it, Some(rest.into())));
    fetcher.find(source_request(source.into(), version, Vec::new(), false)).await.map_err(|it| it.to_string())
}

/// The text of its `main.tf`, or else the error.
pub async fn read(fetcher: &Fetcher, source: &str) -> String {
    match find(fetcher, source).await {
        Ok(Some(directory)) => fs::read_to_string(directory.join("main.tf")).unwrap(),
        Ok(None) => "none".into(),
        Err(error) => error,
    }
}
