//! `--fetch`, from a git repository beside the user's own.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::program::Folder;

const SOURCE: &str = "git::https://example.invalid/m.git";

/// The stack is in `work`, and git's settings send the source to the folder `remote`.
fn folder() -> Folder {
    let main = format!("module \"m\" {{ source = \"{SOURCE}//a\" }}\noutput \"o\" {{ value = module.m.o }}");
    let folder = Folder::empty()
        .with("work/main.tf", main)
        .with("remote/a/main.tf", "module \"b\" { source = \"../b\" }\noutput \"o\" { value = module.b.o }")
        .with("remote/b/main.tf", "output \"o\" { value = file(\"${path.module}/../text\") }")
        .with("remote/text", "fetched")
        .env("PATH", &std::env::var("PATH").unwrap())
        .env("GIT_ALLOW_PROTOCOL", "file");
    let remote = folder.path.join("remote");
    for arguments in ["init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m first"]
    {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var("PATH").unwrap()).current_dir(&remote);
        assert!(git.args(arguments.split(' ')).output().unwrap().status.success());
    }
    folder
        .with(".gitconfig", format!("[url \"file://{}\"]\ninsteadOf = {}\n", remote.display(), &SOURCE[5..]))
}

fn value(folder: &Folder, flags: &[&str]) -> String {
    folder.run(&[&["-C", "work", "eval", "module.m.o"], flags].concat()).clean().trim().into()
}

#[test]
fn a_module_is_fetched_when_asked_for_and_then_found_in_the_cache() {
    let folder = folder();
    let missing = folder.run(&["plan", "work"]);
    assert!(missing.status == Some(1) && missing.stderr.contains("`--fetch`"), "{}", missing.stderr);
    assert_eq!(value(&folder, &["--fetch"]), "\"fetched\"");
    std::fs::remove_dir_all(folder.path.join("remote")).unwrap();
    assert_eq!(value(&folder, &[]), "\"fetched\"");
    assert_eq!(folder.path.join("work").read_dir().unwrap().count(), 1);
}

#[test]
fn the_copy_that_init_installed_wins() {
    let folder = folder();
    assert_eq!(value(&folder, &["--fetch"]), "\"fetched\"");
    let manifest = format!(
        r#"{{"Modules": [{{"Key": "m", "Source": "{SOURCE}//a", "Dir": ".terraform/modules/m/a"}}]}}"#
    );
    let folder = folder.with("work/.terraform/modules/modules.json", manifest);
    assert_eq!(value(&folder, &[]), "\"fetched\"");
    let folder = folder.with("work/.terraform/modules/m/a/main.tf", "output \"o\" { value = \"installed\" }");
    assert_eq!([value(&folder, &[]), value(&folder, &["--fetch"])], ["\"installed\""; 2]);
}

#[test]
fn a_confined_run_reads_the_cache_only_with_the_flag() {
    let folder = folder();
    assert_eq!(value(&folder, &["--confine", ".", "--fetch"]), "\"fetched\"");
    assert!(folder.run(&["-C", "work", "plan", "--confine", "."]).stderr.contains("Module not installed"));
    let outside = folder.run(&["-C", "work", "eval", "--confine", ".", "--fetch", "file(\"../.gitconfig\")"]);
    assert_eq!(outside.status, Some(1));
}

#[test]
fn no_credential_in_a_source_is_printed() {
    let main = "module \"m\" { source = \"git::https://hunter@example.invalid/other.git?token=hunter\" }";
    let folder = folder().with("work/main.tf", main);
    for arguments in
        [&["plan", "work"][..], &["plan", "--fetch", "-vv", "work"], &["validate", "--json", "work"]]
    {
        let shown = folder.run(arguments).transcript();
        assert!(shown.contains("example.invalid") && !shown.contains("hunter"), "{shown}");
    }
}

#[test]
fn only_its_flag_lets_the_language_server_fetch() {
    let folder = folder();
    let uri = format!("file://{}/work/main.tf", folder.path.display());
    let settings = json!({"nigari": {"fetch": true, "args": ["--fetch"]}});
    let document =
        json!({"uri": uri, "languageId": "terraform", "version": 1, "text": folder.read("work/main.tf")});
    let messages = [
        json!({"id": 1, "method": "initialize", "params": {"initializationOptions": settings}}),
        json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}),
        json!({"id": 2, "method": "textDocument/hover", "params": {"textDocument": document, "position": {"line": 1, "character": 8}}}),
    ];
    for (arguments, expected) in
        [(&["lsp"][..], "not installed"), (&["lsp", "--stdio", "--fetch"], "fetched")]
    {
        let mut server =
            folder.command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        for body in messages.iter().map(ToString::to_string) {
            write!(server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        }
        let pieces = BufReader::new(server.stdout.take().unwrap()).split(b'}');
        let hover =
            pieces.map(|it| String::from_utf8(it.unwrap()).unwrap()).find(|it| it.contains("plaintext"));
        assert!(hover.as_ref().is_some_and(|it| it.contains(expected)), "{hover:?}");
        // Its input closes with no `shutdown`.
        assert_eq!(server.wait().unwrap().code(), Some(1));
    }
}
