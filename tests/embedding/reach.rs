//! Which files on the disk a configuration can read.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use nigari::{ConfinedFiles, DiskFiles, HostError, ModuleSources, Options, Phase, SourceRequest};
use tempfile::TempDir;

use crate::support::start;

const UNKNOWN: &str = "(unknown), File outside the repository";

/// A root module in `repo/stack`, beside a folder `home` that holds a secret.
struct Disk(TempDir);

impl Disk {
    fn new() -> Disk {
        let disk = Disk(TempDir::new().unwrap());
        disk.write("home/key", "secret").write("repo/shared/a", "shared").write("repo/stack/own", "own");
        disk
    }

    fn in_git() -> Disk {
        let disk = Disk::new();
        disk.write("repo/.git/HEAD", "main").write("repo/.git/config", "token");
        disk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> &Disk {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    fn link(&self, name: &str, target: &str) -> &Disk {
        symlink(self.path(target), self.path(name)).unwrap();
        self
    }

    fn options(&self) -> Options {
        Options::new(self.path("repo/stack")).home_directory(self.path("home"))
    }

    /// The value of an expression, and the summary of each diagnostic.
    fn outcome(&self, options: Options, expression: &str) -> String {
        self.write("repo/stack/main.tf", &format!("output \"o\" {{ value = {expression} }}"));
        let evaluation = start(options);
        let plan = evaluation.plan().wait().unwrap();
        let value = plan.outputs().get("o").filter(|_| !plan.has_errors()).map(ToString::to_string);
        let summaries = plan.diagnostics().iter().map(|it| it.summary().to_owned());
        value.into_iter().chain(summaries).collect::<Vec<_>>().join(", ")
    }

    #[track_caller]
    fn check(&self, options: Options, cases: &[(&str, &str)]) {
        for (expression, expected) in cases {
            assert_eq!(self.outcome(options.clone(), expression), *expected, "{expression}");
        }
    }
}

#[test]
fn no_function_tells_of_a_file_outside_the_work_tree() {
    let disk = Disk::in_git();
    disk.link("repo/stack/out", "home").link("repo/stack/dangling", "home/absent");
    let absolute = format!("file({:?})", disk.path("home/key"));
    let outside = [
        &absolute,
        r#"file("~/key")"#,
        r#"file("../../home/key")"#,
        r#"file("out/key")"#,
        r#"file("../.git/config")"#,
        r#"filebase64("~/key")"#,
        r#"filesha256("~/key")"#,
        r#"templatefile("~/key", {})"#,
        r#"templatefile("template", {})"#,
        r#"fileexists("~/key")"#,
        r#"fileexists("~/absent")"#,
        r#"fileexists("dangling")"#,
        r#"try(file("~/absent"), "fallback")"#,
        r#"can(file("~/key"))"#,
        r#"fileset("../../home", "*")"#,
        r#"fileset(".", "**")"#,
        r#"fileset(".", "{own,out/key}")"#,
    ];
    disk.write("repo/stack/template", r#"${file("~/key")}"#);
    disk.check(disk.options().working_directory(disk.path("")), &outside.map(|it| (it, UNKNOWN)));
}

#[test]
fn a_path_that_is_too_long_to_resolve_is_not_trusted() {
    let (disk, mut place) = (Disk::in_git(), "repo/stack".to_owned());
    let stretch = vec!["d".repeat(200); 4].join("/");
    for _ in 0..6 {
        fs::create_dir_all(disk.path(&place).join(&stretch)).unwrap();
        symlink(&stretch, disk.path(&place).join("next")).unwrap();
        place += "/next";
    }
    disk.link(&format!("{place}/out"), "home");
    let long_name = format!("can(file({:?}))", "n".repeat(300));
    disk.check(
        disk.options(),
        &[(&format!(r#"file("../../{place}/out/key")"#), UNKNOWN), (&long_name, "false")],
    );
}

#[test]
fn all_of_the_work_tree_is_read() {
    let disk = Disk::in_git();
    disk.link("repo/stack/beside", "repo/shared").link("alias", "repo");
    let cases = [
        (r#"file("../shared/a")"#, r#""shared""#),
        (r#"file("beside/a")"#, r#""shared""#),
        (r#"file("../.git/HEAD")"#, r#""main""#),
        (r#"fileexists("../shared/no/such")"#, "false"),
        (r#"join(" ", fileset("..", "**/a"))"#, r#""shared/a stack/beside/a""#),
        (r#"true ? 1 : length(file("~/key"))"#, "1"),
    ];
    disk.check(disk.options(), &cases);
    disk.check(Options::new(disk.path("alias/stack")), &cases);
}

#[test]
fn with_no_work_tree_the_working_directory_and_the_modules_are_read() {
    let disk = Disk::new();
    let shared = r#"file("../shared/a")"#;
    disk.check(disk.options(), &[(r#"file("own")"#, r#""own""#), (shared, UNKNOWN)]);
    disk.check(disk.options().working_directory(disk.path("repo")), &[(shared, r#""shared""#)]);
    disk.write("repo/stack/call.tf", r#"module "m" { source = "../shared" }"#);
    disk.check(disk.options(), &[(shared, UNKNOWN)]);
    disk.write("repo/shared/main.tf", "").check(disk.options(), &[(shared, r#""shared""#)]);
}

#[test]
fn only_the_host_can_add_a_package_from_elsewhere() {
    struct Fixed(PathBuf);
    impl ModuleSources for Fixed {
        async fn find(&self, _: SourceRequest) -> Result<Option<PathBuf>, HostError> {
            Ok(Some(self.0.clone()))
        }
    }
    let (disk, key) = (Disk::in_git(), r#"file("~/key")"#);
    disk.write("home/main.tf", "").write("home/part/main.tf", "");
    let manifest =
        r#"{"Modules": [{"Key": "m", "Source": "git::https://example.com/m", "Dir": "../../home"}]}"#;
    disk.write("repo/stack/.terraform/modules/modules.json", manifest);
    for source in ["../../home", disk.path("home").to_str().unwrap(), "git::https://example.com/m"] {
        disk.write("repo/stack/call.tf", &format!("module \"m\" {{ source = {source:?} }}"));
        disk.check(disk.options(), &[(key, UNKNOWN)]);
    }
    disk.write("repo/stack/call.tf", r#"module "m" { source = "git::https://example.com/m//part" }"#);
    disk.check(disk.options().module_sources(Fixed(disk.path("home"))), &[(key, r#""secret""#)]);
    disk.link("repo/vendor", "home");
    disk.check(disk.options().module_sources(Fixed(disk.path("repo/vendor"))), &[(key, UNKNOWN)]);
}

#[test]
fn files_that_the_host_gives_replace_the_bound() {
    let (disk, key) = (Disk::in_git(), r#"file("~/key")"#);
    disk.check(disk.options().files(DiskFiles::default()), &[(key, r#""secret""#)]);
    disk.link("repo/stack/out", "home").link("repo/stack/dangling", "home/absent");
    let refused =
        [key, r#"fileset("../../home", "*")"#, r#"fileset(".", "**")"#, r#"fileexists("dangling")"#];
    let confined = disk.options().files(ConfinedFiles::new(disk.path("repo")).unwrap());
    disk.check(confined.clone(), &refused.map(|it| (it, "Invalid function argument")));
    disk.check(confined, &[(r#"length(fileset("absent", "*"))"#, "0"), (r#"file("/dev/null")"#, r#""""#)]);
}

#[test]
fn a_link_cannot_pass_a_file_from_outside_off_as_code_or_variables() {
    for (name, target, text, expected) in [
        ("x.tf", "home/credentials", "v = \"secret\"", "Unreadable file"),
        ("x.auto.tfvars", "home/credentials", "v = \"secret\"", "Unreadable file"),
        ("x.auto.tfvars.json", "home/credentials.json", r#"{"v": "secret"}"#, "Unreadable file"),
        ("x.auto.tfvars", "home/mine.tfvars", "v = 2", "2"),
        ("x.auto.tfvars", "repo/shared/values", "v = 3", "3"),
    ] {
        let disk = Disk::in_git();
        disk.write("repo/stack/v.tf", "variable \"v\" { default = 1 }").write(target, text);
        disk.link(&format!("repo/stack/{name}"), target).check(disk.options(), &[("var.v", expected)]);
    }
}

#[test]
fn apply_does_not_go_on_without_the_file() {
    let disk = Disk::in_git();
    let options = disk.options().phase(Phase::Apply).clock(std::time::UNIX_EPOCH);
    disk.write("repo/stack/template", r#"${file("~/key")}"#);
    let cases = [
        (r#"try(file("~/key"), "fallback")"#, "File outside the repository"),
        (r#"try(templatefile("template", {}), "fallback")"#, "File outside the repository"),
        (r#"true ? 1 : length(file("~/key"))"#, "1"),
    ];
    disk.check(options, &cases);
}

#[test]
fn the_null_device_is_an_empty_file() {
    let disk = Disk::in_git();
    symlink("/dev/null", disk.path("repo/stack/nothing")).unwrap();
    let empty = [r#"file("/dev/null")"#, r#"filebase64("/dev/./null")"#, r#"templatefile("nothing", {})"#];
    disk.check(disk.options().variable_file("/dev/null"), &empty.map(|it| (it, r#""""#)));
}

#[test]
fn a_loop_of_links_ends_the_search() {
    let disk = Disk::in_git();
    disk.link("repo/shared/x", "repo/shared").link("repo/shared/y", "repo/shared");
    disk.link("repo/stack/itself", "repo/stack/itself");
    let cases = [
        (r#"fileset("../shared", "**")"#, "Invalid function argument"),
        (r#"fileset("../shared", "**/a")"#, "(unknown), Loop of symbolic links"),
        (r#"join(" ", fileset("../shared", "*/a"))"#, r#""x/a y/a""#),
        (r#"file("itself")"#, "Invalid function argument"),
    ];
    disk.check(disk.options(), &cases);
    disk.check(disk.options().files(ConfinedFiles::new(disk.path("repo")).unwrap()), &cases);
}

#[test]
fn a_module_behind_a_link_is_where_the_link_leads() {
    let disk = Disk::in_git();
    let linked = "module \"n\" { source = \"../n\" }\n\
                  output \"o\" { value = \"${path.module} ${module.n.o} ${file(\"${path.module}/../a\")}\" }";
    disk.write("repo/shared/m/main.tf", linked)
        .write("repo/shared/n/main.tf", "output \"o\" { value = path.module }");
    disk.write("repo/stack/call.tf", "module \"m\" { source = \"./link\" }");
    symlink("../shared/m", disk.path("repo/stack/link")).unwrap();
    disk.check(disk.options(), &[("module.m.o", r#""../shared/m ../shared/n shared""#)]);
}
