use std::sync::Arc;

use nigari_loader::{Loader, ModuleCache};
use nigari_model::{Configuration, Given, Limit, Module, Outline, Scope};
use nigari_values::Value;

use crate::fixture::{check, files, module};

#[test]
fn a_root_without_files_is_one_error() {
    assert!(check("", &["error Unreadable directory"]).root.is_none());
    let empty = files("-- notes.md --\nNothing.");
    assert!(empty.flag("v", "1").check(&["error No configuration files"]).root.is_some());
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_rest_is_kept() {
    let loaded = files("locals { a = 1 }").file("locked.tf", None).check(&["error Unreadable file"]);
    assert!(loaded.problems[0].detail.contains("locked.tf"));
    assert_eq!(module(&loaded, &[]).module.outline().locals.len(), 1);
}

#[test]
fn a_byte_that_is_not_utf8_is_ignored_in_a_comment() {
    let text = b"# caf\xe9\nvariable \"v\" {} // \xff\xfe\nlocals { a = \"${[1, /* \xe9 */ 2][0]}\" }\n";
    let fixture = files("locals { b = [var.v, local.a] }").file("v.tf", Some(text));
    let loaded = fixture.file("terraform.tfvars", Some(b"v = 1 # \xe9")).check(&[]);
    let local = loaded.sources.place(module(&loaded, &[]).module.outline().locals[0].span).unwrap();
    assert!(text[local.span.start as usize..].starts_with(b"a = "));
}

#[test]
fn anywhere_else_it_is_an_error_at_its_place_and_the_rest_is_kept() {
    let cases: [(&str, &[u8]); 5] = [
        ("a.tf", b"locals {\na = \"caf\xe9 ${1}\"\n}"),
        ("a.tf", b"locals { a = (<<E\ncaf\xe9\nE\n) }"),
        ("a.tf", b"locals {\na = caf\xe9\n}"),
        ("a.tf", b"locals { a = 1 }\nvariable \"caf\xe9\" {}"),
        ("a.tf.json", b"{\"locals\":\n{\"a\": \"caf\xe9\"}}"),
    ];
    for (name, text) in cases {
        let fixture = files("locals { b = local.a }").file(name, Some(text));
        let loaded = fixture.check(&[&format!("error {name}:2 File is not UTF-8")]);
        let place = loaded.sources.place(loaded.problems[0].span.unwrap()).unwrap();
        assert_eq!(text[place.span.start as usize..place.span.end as usize], [0xe9]);
    }
}

#[test]
fn a_directory_with_the_name_of_a_file_is_passed_over() {
    check("locals {}\n-- old.tf/notes.md --\nNothing.", &[]);
}

#[test]
fn a_file_past_the_limit_is_named() {
    let fixture = files("locals { a = 1 }").with(|environment| environment.limits.set(Limit::FileSize, 4));
    assert!(fixture.check(&["error File size limit exceeded"]).problems[0].detail.contains("main.tf"));
}

const TWO_CALLS: &str = r#"
    module "a" { source = "./m" }
    module "b" { source = "./x/../m" }
    -- m/main.tf --
    terraform { required_version = "< 1" }"#;

fn is_shared(one: &Configuration, other: &Configuration, calls: &[&str]) -> bool {
    Arc::ptr_eq(&module(one, calls).module, &module(other, calls).module)
}

#[test]
fn a_directory_is_compiled_and_reported_once() {
    let loaded = check(TWO_CALLS, &["error m/main.tf:1 Unmet required_version"]);
    assert!(Arc::ptr_eq(&module(&loaded, &["a"]).module, &module(&loaded, &["b"]).module));
}

#[test]
fn evaluations_share_a_module_until_it_is_edited() {
    let cache = ModuleCache::default();
    let [one, other] = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| files(TWO_CALLS).load(&cache))).map(|thread| thread.join().unwrap())
    });
    assert!(is_shared(&one, &other, &["a"]));
    let edited = files(&TWO_CALLS.replace("< 1", "> 1")).load(&cache);
    assert!(is_shared(&one, &edited, &[]) && !is_shared(&one, &edited, &["a"]) && edited.problems.is_empty());
    assert!(!is_shared(&one, &files(TWO_CALLS).partial().load(&cache), &[]));
}

#[test]
fn each_copy_of_a_module_has_its_own_file_names() {
    let text =
        TWO_CALLS.replace("./x/../m", "./n") + "\n-- n/main.tf --\nterraform { required_version = \"< 1\" }";
    check(&text, &["error m/main.tf:1 Unmet required_version", "error n/main.tf:1 Unmet required_version"]);
}

struct Foreign(Outline);

impl Module for Foreign {
    fn outline(&self) -> &Outline {
        &self.0
    }

    fn variable(&self, _: u32, _: &Given, _: &mut dyn Scope) -> Value {
        Value::NULL
    }

    fn output(&self, _: u32, _: &mut dyn Scope) -> Value {
        Value::NULL
    }
}

#[test]
fn a_foreign_module_stands_in_for_its_directory() {
    let own: Arc<dyn Module> = Arc::new(Foreign(Outline::default()));
    let loader = Loader {
        workers: &nigari_loader::Workers::new(1),
        environment: &files(TWO_CALLS).environment(),
        cache: &ModuleCache::default(),
        inputs: &[],
        find_sources: &|_| Vec::new(),
        foreign: &|path| (path == "m").then(|| own.clone()),
    };
    let loaded = loader.load();
    assert!(loaded.problems.is_empty() && Arc::ptr_eq(&module(&loaded, &["b"]).module, &own));
}

#[test]
fn a_module_is_compiled_anew_once_all_its_files_can_be_read() {
    let (cache, text) =
        (ModuleCache::default(), "locals { a = [var.v, local.l, a_b.c, module.m, provider::p::f()] }");
    assert_eq!(files(text).file("locked.tf", None).load(&cache).problems.len(), 1);
    assert_eq!(files(text).load(&cache).problems.len(), 5);
}
