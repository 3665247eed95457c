//! Revisions of repositories that real git makes.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use nigari_git::{Repository, Revision};
use nigari_host::{Diagnostic, DiskFiles};
use nigari_model::Files;
use tempfile::TempDir;

struct Work {
    scratch: Arc<TempDir>,
    top: PathBuf,
}

fn environment() -> [(&'static str, String); 2] {
    [("PATH", std::env::var("PATH").unwrap()), ("GIT_CONFIG_NOSYSTEM", "1".into())]
}

impl Work {
    fn new(flags: &str) -> Work {
        let scratch = Arc::new(TempDir::new().unwrap());
        let work = Work { top: scratch.path().canonicalize().unwrap().join("work"), scratch };
        fs::create_dir(&work.top).unwrap();
        work.git(&format!("init -q -b main {flags}"));
        work
    }

    fn beside(&self, name: &str) -> Work {
        Work { scratch: self.scratch.clone(), top: self.top.with_file_name(name) }
    }

    fn cloned(&self, flags: &str) -> Work {
        self.git(&format!("clone -q {flags} file://{} ../clone", self.top.display()));
        self.beside("clone")
    }

    fn git(&self, line: &str) -> &Work {
        let settings = ["user.name=test", "user.email=test@example.com", "protocol.file.allow=always"];
        let mut command = Command::new("git");
        command.env_clear().envs(environment()).current_dir(&self.top);
        let output = command
            .args(settings.iter().flat_map(|it| ["-c", it]))
            .args(line.split_whitespace())
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        self
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> &Work {
        let path = self.top.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn commit(&self) -> &Work {
        self.git("add -A").git("commit -q -m change")
    }

    fn repository(&self) -> Repository {
        Repository::discover(self.top.join("not/there"), environment()).unwrap()
    }

    fn at(&self, name: &str) -> Revision {
        self.repository().revision(name).unwrap()
    }

    fn read(&self, revision: &str, name: &str) -> io::Result<String> {
        io::read_to_string(self.at(revision).open(&self.top.join(name))?)
    }

    fn list(&self, revision: &str, name: &str) -> io::Result<String> {
        let mut names = self.at(revision).list(&self.top.join(name))?;
        names.sort();
        Ok(names.join(" "))
    }
}

/// All that files say of a path, but for the wording of errors.
fn answers(files: &impl Files, path: &Path) -> String {
    let text = files.open(path).and_then(io::read_to_string).ok();
    let names = files.list(path).ok().map(std::collections::BTreeSet::from_iter);
    let kind = files.kind(path).map_err(|error| error.kind() == ErrorKind::NotFound);
    let real = kind.is_ok().then(|| files.real_path(path).unwrap());
    format!("{}: {kind:?} {text:?} {names:?} {real:?}", path.display())
}

#[test]
fn a_revision_answers_as_the_disk_did() {
    for flags in ["", "--object-format=sha256"] {
        let work = Work::new(flags);
        work.write("a/b/f", "1")
            .write("a/f", "2")
            .write("f", "3")
            .write("é \n\"", "4")
            .write("../f", "outside");
        let absolute = work.top.join("a/f");
        let links = [
            ("l", "a/b"),
            ("a/l", "../f"),
            ("a/b/l", "../../.."),
            ("b", "b"),
            ("a/b/a", absolute.to_str().unwrap()),
        ];
        links.iter().for_each(|(name, target)| symlink(target, work.top.join(name)).unwrap());
        symlink("work", work.top.with_file_name("l")).unwrap();
        work.commit();
        let names = ["a", "b", "f", "l", "..", "work", "é \n\""];
        let longer = |paths: &Vec<PathBuf>| {
            Some(paths.iter().flat_map(|it| names.map(|name| it.join(name))).collect())
        };
        let paths = std::iter::successors(Some(vec![work.top.clone()]), longer).take(5).flatten();
        // Others write above the scratch folder.
        let is_ours = |path: &PathBuf| {
            path.canonicalize().map_or(true, |it| it.starts_with(work.top.parent().unwrap()))
        };
        let paths = Vec::from_iter(paths.filter(is_ours));
        let expected = Vec::from_iter(paths.iter().map(|path| answers(&DiskFiles::default(), path)));
        work.git("rm -q -r .").write("l/f", "later").write("a", "later").commit().write("f", "untracked");
        let revision = work.at("HEAD~");
        paths
            .iter()
            .zip(expected)
            .for_each(|(path, expected)| assert_eq!(answers(&revision, path), expected));
    }
}

#[test]
fn only_what_git_ignores_comes_from_the_disk() {
    let work = Work::new("");
    work.write(".gitignore", "*.tfvars\n").write("s/main.tf", "").write("t/main.tf", "").commit();
    work.write("s/forced.tfvars", "").write("t/.terraform/planted", "").git("add -f .").commit();
    work.write("s/own.tfvars", "own")
        .write("s/.terraform/modules/m/main.tf", "installed")
        .write("s/new.tf", "");
    work.write("private/all.tfvars", "all").write("new/main.tf", "").write("new/.terraform/environment", "");
    assert_eq!(work.list("HEAD~", "s").unwrap(), ".terraform main.tf own.tfvars");
    assert_eq!(work.list("HEAD~", "t").unwrap(), "main.tf");
    assert_eq!(work.list("HEAD~", "").unwrap(), ".git .gitignore private s t");
    assert_eq!(work.read("HEAD~", "s/.terraform/modules/m/main.tf").unwrap(), "installed");
    assert_eq!(work.read("HEAD~", "private/all.tfvars").unwrap(), "all");
    assert_eq!(work.read("HEAD~", "s/new.tf").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn no_name_is_an_option() {
    let work = Work::new("");
    work.write("f", "").commit().git("tag -a -m tag v1");
    assert_eq!(work.at("v1").commit(), work.at("main").commit());
    for name in ["--all", "-h", "--output=x", "", "^main", "main..main", "main:f", "a\0b", "main\nmain"] {
        assert_eq!(
            Diagnostic::from(work.repository().revision(name).unwrap_err()).code(),
            "unknown_revision"
        );
        assert!(work.repository().merge_base("main", name).is_err());
    }
    let outside = [("GIT_CEILING_DIRECTORIES", work.scratch.path().parent().unwrap())];
    let error = Repository::discover(work.scratch.path(), outside).unwrap_err();
    assert_eq!(Diagnostic::from(error).code(), "unreadable_repository");
}

#[test]
fn a_shallow_clone_says_how_to_deepen_it() {
    let work = Work::new("");
    work.write("f", "1").commit().write("f", "2").commit();
    assert!(!work.repository().revision("HEAD~2").unwrap_err().to_string().contains("shallow"));
    let error = work.cloned("--depth=1").repository().revision("HEAD~").unwrap_err();
    assert!(error.to_string().contains("git fetch --unshallow"));
}

fn snapshot(folder: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let mut all = BTreeMap::from([(folder.to_owned(), folder.metadata().unwrap().modified().unwrap())]);
    fs::read_dir(folder).into_iter().flatten().for_each(|entry| all.extend(snapshot(&entry.unwrap().path())));
    all
}

#[test]
fn nothing_is_written_fetched_or_run() {
    let origin = Work::new("");
    origin.git("config uploadpack.allowFilter true").write(".gitattributes", "* filter=spy diff=spy\n");
    origin.write("old", "1").write("same", "same").commit().write("old", "2").commit();
    let work = origin.cloned("--filter=blob:none");
    let spy = work.top.with_file_name("spy");
    work.write("../spy", format!("#!/bin/sh\ntouch {}.ran\n", spy.display())).write("same", "edit");
    fs::set_permissions(&spy, fs::Permissions::from_mode(0o755)).unwrap();
    let names = "core.fsmonitor core.pager filter.spy.clean filter.spy.smudge diff.spy.textconv remote.origin.uploadpack";
    names.split(' ').for_each(|name| _ = work.git(&format!("config {name} {}", spy.display())));

    let before = snapshot(work.scratch.path());
    let revision = work.at("HEAD~");
    let read = |name| revision.open(&work.top.join(name)).and_then(io::read_to_string);
    assert!(read("old").unwrap_err().to_string().contains("fetches nothing"));
    assert_eq!(read("same").unwrap(), "same");
    assert_eq!(read("absent").unwrap_err().kind(), ErrorKind::NotFound);
    work.repository().check_whole(&work.top).unwrap();
    assert_eq!(snapshot(work.scratch.path()), before);
}

#[test]
fn line_ends_are_those_of_a_checkout() {
    let origin = Work::new("");
    origin
        .write(".gitattributes", "raw -text\n")
        .write("same", "a\n")
        .write("raw", "a\n")
        .write("edited", "a\n");
    let work = origin.commit().cloned("-c core.autocrlf=true");
    work.write("same", "a\r\n").write("edited", "b\r\n").write("raw", "a\r\n");
    assert_eq!(
        ["same", "edited", "raw"].map(|name| work.read("HEAD", name).unwrap()),
        ["a\r\n", "a\r\n", "a\n"]
    );
    // Where git converts nothing, new line ends are a change.
    assert_eq!(origin.write("same", "a\r\n").read("HEAD", "same").unwrap(), "a\n");
    assert_eq!(origin.write(".gitattributes", "same eol=crlf\n").read("HEAD", "same").unwrap(), "a\r\n");
}

#[test]
fn a_filtered_file_that_is_unchanged_is_read_from_the_work_tree() {
    let work = Work::new("");
    work.git("config filter.seal.clean base64")
        .write(".gitattributes", "sealed filter=seal\n")
        .write("sealed", "abc");
    let earlier = SystemTime::now() - Duration::from_secs(60);
    fs::File::open(work.top.join("sealed")).unwrap().set_modified(earlier).unwrap();
    assert_eq!(work.commit().read("HEAD", "sealed").unwrap(), "abc");
    assert_eq!(work.write("sealed", "xyz").read("HEAD", "sealed").unwrap(), "YWJj\n");
}

#[test]
fn a_submodule_is_at_the_commit_that_the_revision_names() {
    let (work, inner) = (Work::new(""), Work::new(""));
    inner.write("f", "1").commit();
    work.git(&format!("submodule -q add {} sub", inner.top.display())).commit();
    work.write("sub/f", "2").git("-C sub commit -q -a -m change").commit();
    assert_eq!(["HEAD~", "HEAD"].map(|revision| work.read(revision, "sub/f").unwrap()), ["1", "2"]);
    let clone = work.cloned("");
    assert_eq!(clone.list("HEAD", "sub").unwrap(), "");
    assert!(clone.list("HEAD~", "sub").unwrap_err().to_string().contains("git submodule update"));
    assert_eq!(clone.read("HEAD~", "sub/f").unwrap_err().kind(), ErrorKind::Other);
}

#[test]
fn a_linked_work_tree_has_its_own_head() {
    let work = Work::new("");
    work.write("f", "1").commit().git("worktree add -q ../linked").write("f", "2").commit();
    let linked = work.beside("linked");
    assert_eq!(linked.write("f", "3").commit().read("HEAD", "f").unwrap(), "3");
    let as_in_a_hook = environment().into_iter().chain([("GIT_DIR", format!("{}/.git", work.top.display()))]);
    let repository = Repository::discover(&linked.top, as_in_a_hook).unwrap();
    assert_eq!(repository.merge_base("main", "HEAD").unwrap().commit(), work.at("HEAD~").commit());
}

#[test]
fn a_sparse_checkout_is_whole_only_inside_its_folders() {
    let work = Work::new("");
    work.write("a/f", "").write("b/f", "").commit().git("sparse-checkout set a");
    work.repository().check_whole(work.top.join("a")).unwrap();
    assert!(work.repository().check_whole(&work.top).unwrap_err().to_string().contains("b/f"));
}

#[test]
fn a_reader_may_stop_in_a_large_file() {
    let work = Work::new("");
    work.write("large", vec![b'x'; 17 << 20]).write("small", "1").commit().git("rm -q large small");
    let revision = work.at("HEAD");
    let length =
        |name, most| io::copy(&mut revision.open(&work.top.join(name)).unwrap().take(most), &mut io::sink());
    let lengths =
        [("large", 9), ("small", 9), ("large", u64::MAX)].map(|(name, most)| length(name, most).unwrap());
    assert_eq!(lengths, [9, 1, 17 << 20]);
}
