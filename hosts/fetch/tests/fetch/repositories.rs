use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::server::{Server, reply};
use crate::user::{User, find, read};

struct Repository<'a> {
    user: &'a User,
    name: &'a str,
}

impl<'a> Repository<'a> {
    fn new(user: &'a User, name: &'a str, flags: &str) -> Repository<'a> {
        fs::create_dir(user.path(name)).unwrap();
        let repository = Repository { user, name };
        repository.git(&format!("init --initial-branch=main {flags}"));
        repository
    }

    fn git(&self, arguments: &str) -> String {
        let mut command = Command::new("git");
        command.env_clear().envs(self.user.environment.clone()).current_dir(self.user.path(self.name));
        command.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        let output = command.args(arguments.split_whitespace()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// Gives the hash.
    fn commit(&self, main: &str) -> String {
        self.user.write(&format!("{}/main.tf", self.name), main);
        self.git("add --all");
        self.git("commit --message=change");
        self.git("rev-parse HEAD")
    }

    fn source(&self, query: &str) -> String {
        format!("git::file://{}{query}", self.user.path(self.name).display())
    }
}

#[tokio::test]
async fn every_kind_of_revision_is_found() {
    // The first protocol gives no commit that is not the tip of a branch or tag.
    for (flags, protocol) in [("", 2), ("", 0), ("--object-format=sha256", 2)] {
        let user = User::new();
        user.write(".gitconfig", format!("[protocol]\nversion = {protocol}\n"));
        let repository = Repository::new(&user, "r", flags);
        let first = repository.commit("first");
        repository.commit("second");
        repository.git("tag --annotate v1 --message=release");
        repository.commit("third");
        repository.git("branch topic/a");
        repository.commit("fourth");
        let short = first[..8].to_owned();
        let cases = [("", "fourth"), ("v1&depth=1", "second"), (&first, "first"), (&short, "first")];
        let others = [("topic%2Fa", "third"), ("refs/tags/v1", "second"), ("topic/a~2", "first")];
        for (revision, expected) in cases.into_iter().chain(others) {
            let source = repository.source(&format!("?ref={revision}"));
            assert_eq!(read(&user.online(), &source).await, expected, "{flags} {protocol} {revision}");
        }
        let error = read(&user.online(), &repository.source("?ref=v2")).await;
        assert!(error.ends_with("has no branch, tag or commit \"v2\"."), "{error}");
    }
}

#[tokio::test]
async fn a_branch_is_looked_up_again_and_a_hash_is_not() {
    let user = User::new();
    let repository = Repository::new(&user, "r", "");
    let (branch, pinned) =
        (repository.source(""), repository.source(&format!("?ref={}", repository.commit("old"))));
    assert_eq!(read(&user.online(), &branch).await, "old");
    repository.commit("new");
    assert_eq!(read(&user.offline(), &branch).await, "old");
    assert_eq!(read(&user.online(), &branch).await, "new");
    fs::remove_dir_all(user.path("r")).unwrap();
    assert_eq!(read(&user.online(), &pinned).await, "old");
    assert!(read(&user.online(), &branch).await.starts_with("Git failed"));
    assert!(
        read(&user.online_with(|it| it.local_repositories(false)), &pinned).await.contains("may not read")
    );
}

#[tokio::test]
async fn a_package_has_its_submodules_and_nothing_from_outside() {
    let user = User::new();
    user.write(".gitconfig", "[protocol \"file\"]\nallow = always\n");
    user.write("private", "secret");
    Repository::new(&user, "inner", "").commit("inner");
    let repository = Repository::new(&user, "r", "");
    repository.git("submodule add ../inner");
    symlink(user.path("private"), user.path("r/far")).unwrap();
    symlink("inner/main.tf", user.path("r/near")).unwrap();
    repository.commit("outer");
    let package = find(&user.online(), &repository.source("")).await.unwrap().unwrap();
    assert_eq!(fs::read_to_string(package.join("near")).unwrap(), "inner");
    assert_eq!(["far", ".git", "inner/.git"].map(|name| package.join(name).exists()), [false; 3]);
}

#[tokio::test]
async fn no_hook_runs_and_the_repository_of_a_calling_hook_is_left_alone() {
    let user = User::new();
    let (own, other) = (Repository::new(&user, "own", ""), Repository::new(&user, "other", ""));
    let head = own.commit("own");
    user.write("other/hooks/post-checkout", "#!/bin/sh\ntouch \"$HOME/ran\"\n");
    fs::set_permissions(user.path("other/hooks/post-checkout"), fs::Permissions::from_mode(0o755)).unwrap();
    other.commit("other");
    user.write(".gitconfig", "[core]\nhooksPath = hooks\n");
    let variables = [("GIT_DIR", "own/.git"), ("GIT_WORK_TREE", "own"), ("GIT_INDEX_FILE", "own/.git/index")];
    let mut environment = user.environment.clone();
    environment.extend(variables.map(|(name, path)| (name.into(), user.path(path).display().to_string())));
    let fetcher = user.online_with(|_| nigari_fetch::Network::new(environment));
    assert_eq!(read(&fetcher, &other.source("")).await, "other");
    assert_eq!((own.git("rev-parse HEAD"), own.git("status --porcelain")), (head, String::new()));
    assert!(!user.path("ran").exists());
}

#[tokio::test]
async fn no_program_of_the_package_is_found_by_a_relative_path() {
    let user = User::new().with("PATH", format!("bin:{}", std::env::var("PATH").unwrap()));
    let repository = Repository::new(&user, "r", "");
    user.write("r/.gitmodules", "");
    user.write("r/bin/git", "#!/bin/sh\ntouch \"$HOME/ran\"\n");
    repository.git("add .");
    repository.git("update-index --chmod=+x bin/git");
    repository.git("commit --message=program");
    let package = find(&user.online(), &repository.source("")).await.unwrap().unwrap();
    assert_ne!(package.join("bin/git").metadata().unwrap().permissions().mode() & 0o100, 0);
    assert!(!user.path("ran").exists());
}

#[tokio::test]
async fn what_git_says_is_shown_without_credentials() {
    let server = Server::plain(|_| reply("403 Forbidden\nContent-Type: text/plain", "not with hunter@2"));
    let source = format!("git::http://me:hunter%402@{}/r.git", server.host);
    let error = read(&User::new().online(), &source).await;
    assert!(error.contains("remote: not with ***") && !error.contains("hunter"), "{error}");
}
