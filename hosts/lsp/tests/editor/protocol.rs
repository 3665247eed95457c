//! The life cycle, positions, cancellation and bad input.

use std::sync::atomic::{AtomicI64, Ordering};

use nigari_api::{Glue, HostError, Request, Response};
use serde_json::{Value as Json, json};

use crate::support::Editor;

const METHODS: [&str; 4] = ["hover", "definition", "references", "completion"];

#[test]
fn it_answers_only_between_initialize_and_shutdown() {
    let mut editor = Editor::uninitialized(&[], |options| options);
    assert_eq!(editor.error_of("textDocument/hover", json!({})), -32002);
    let mut editor = editor.initialized(json!({}));
    assert_eq!(editor.error_of("initialize", json!({})), -32600);
    assert_eq!(editor.error_of("textDocument/rename", json!({})), -32601);
    assert_eq!(editor.ask("shutdown", Json::Null), Json::Null);
    assert_eq!(editor.error_of("textDocument/hover", json!({})), -32600);
    assert!(editor.exit());
}

#[test]
fn leaving_without_shutdown_is_a_failure() {
    assert!(!Editor::editing(&[("main.tf", "")]).exit());
    assert!(!Editor::editing(&[("main.tf", "")]).leave());
    assert!(!Editor::uninitialized(&[], |options| options).exit());
}

#[test]
fn a_bad_message_is_refused_without_being_quoted() {
    let mut editor = Editor::editing(&[("main.tf", "locals { a = 1 }")]);
    editor.send_body("{\"hunter");
    editor.wait(|log| log.iter().any(|it| it["error"]["code"] == -32700 && it["id"].is_null()).then_some(()));
    assert_eq!(editor.error_of("textDocument/hover", json!({"position": "hunter"})), -32602);
    editor.notify("textDocument/didChange", json!(["hunter"]));
    editor.notify("$/cancelRequest", json!("hunter"));
    editor.notify("workspace/didChangeConfiguration", json!(1));
    let elsewhere =
        json!({"textDocument": {"uri": "untitled:a.tf"}, "position": {"line": 0, "character": 0}});
    assert_eq!(editor.ask("textDocument/hover", elsewhere), Json::Null);
    assert_eq!(editor.hover("main.tf", "|a ="), "1");
    assert!(!json!(editor.log).to_string().contains("hunter"));
}

#[test]
fn positions_count_what_was_agreed() {
    let text = "locals {\r\n  a = [\"😀é\", local.x]\r\n}\r\n";
    for (offered, agreed, start) in [
        (json!(null), "utf-16", 14),
        (json!(["utf-16", "utf-8"]), "utf-8", 17),
        (json!(["utf-7", "utf-32"]), "utf-32", 13),
    ] {
        let editor = Editor::uninitialized(&[], |options| options);
        let mut editor = editor.initialized(json!({"general": {"positionEncodings": offered}}));
        assert_eq!(editor.log[0]["result"]["capabilities"]["positionEncoding"], agreed);
        editor.set("main.tf", text);
        let range = |from: u32, to: u32| json!({"start": {"line": 1, "character": from}, "end": {"line": 1, "character": to}});
        assert_eq!(editor.diagnostics("main.tf", &["undeclared_local"])[0]["range"], range(start, start + 7));
        let changes = [(range(start, start + 7), "1 + 2"), (range(start + 4, start + 5), "4")];
        editor.change(
            "main.tf",
            2,
            changes.map(|(range, text)| json!({"range": range, "text": text})).into(),
        );
        assert_eq!(editor.hover("main.tf", "|a ="), "[\"😀é\", 5]");
    }
}

#[test]
fn a_byte_order_mark_on_the_disk_takes_no_column() {
    let mut editor =
        Editor::editing(&[("main.tf", "locals { a = var.v }"), ("v.tf", "\u{feff}variable \"v\" {}")]);
    let found = editor.ask("textDocument/definition", editor.place("main.tf", "var.|v"));
    assert_eq!(editor.name_of(&found[0]), "v.tf:1:10");
    editor.open("v.tf");
    assert!(editor.hover("v.tf", "\"|v\"").starts_with("(unknown)"));
}

/// Tells how many were made before it.
struct Numbered(i64);

impl Glue for Numbered {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        Ok(request.config().with("id", self.0).into())
    }
}

#[test]
fn options_are_made_again_only_for_another_lock_file() {
    static MADE: AtomicI64 = AtomicI64::new(0);
    let editor =
        Editor::uninitialized(&[], |options| options.glue(Numbered(MADE.fetch_add(1, Ordering::SeqCst))));
    let mut editor = editor.initialized(json!({}));
    let id = |editor: &mut Editor, number: usize| {
        editor.set("main.tf", &format!("resource \"a_b\" \"c\" {{ n = {number} }}"));
        editor.diagnostics("main.tf", &[]);
        editor.hover("main.tf", "\"|c").replace(&format!("n = {number}"), "")
    };
    let first = id(&mut editor, 1);
    assert_eq!(id(&mut editor, 2), first);
    editor.store(".terraform.lock.hcl", "# Another.");
    assert_ne!(id(&mut editor, 3), first);
}

struct Stalled;

impl Glue for Stalled {
    async fn resolve(&self, _: Request) -> Result<Response, HostError> {
        std::future::pending().await
    }
}

#[test]
fn an_evaluation_that_never_ends_holds_nothing_up() {
    let text = "resource \"a_b\" \"c\" {}\nlocals {\n slow = a_b.c.id\n quick = 1\n}";
    let mut editor = Editor::uninitialized(&[], |options| options.glue(Stalled)).initialized(json!({}));
    editor.set("main.tf", text);
    let [cancelled, outdated] =
        [(); 2].map(|()| editor.start("textDocument/hover", editor.place("main.tf", "|slow")));
    assert_eq!(editor.hover("main.tf", "|quick"), "1");
    editor.notify("$/cancelRequest", json!({"id": cancelled}));
    assert_eq!(editor.response(cancelled)["error"]["code"], -32800);
    editor.set("main.tf", "locals { a = b }");
    assert_eq!(editor.response(outdated)["error"]["code"], -32801);
    editor.diagnostics("main.tf", &["incomplete_reference"]);

    editor.set("main.tf", text);
    let open = editor.start("textDocument/hover", editor.place("main.tf", "|slow"));
    editor.ask("shutdown", Json::Null);
    assert_eq!(editor.response(open)["error"]["code"], -32800);
    assert!(editor.exit());
}

#[test]
fn every_request_has_an_answer_at_any_place_of_a_damaged_file() {
    let whole = "variable \"v\" { default = { \"é😀\" = [1] } }\r\nresource \"a_b\" \"c\" {\n  for_each = var.v\n  \
                 dynamic \"d\" {\n    for_each = each.value\n    content { e = \"${d.value}%{for x in var.v}${x[0]}%{endfor}\" }\n  }\n}\n\
                 module \"m\" {\n  source = \"./\"\n  v = a_b.c[*].d\n}\noutput \"o\" { value = [for k, v in module.m : k if v] }\n";
    let (mut editor, mut random) = (Editor::new(&[]), fastrand::Rng::with_seed(1));
    for _ in 0..30 {
        let start = whole.floor_char_boundary(random.usize(..whole.len()));
        editor.set(
            "main.tf",
            &[&whole[..start], &whole[whole.ceil_char_boundary(start + random.usize(..6))..]].concat(),
        );
        editor.hints("main.tf");
        for method in METHODS.repeat(4) {
            let mut params = editor.place("main.tf", "|");
            let character = if random.u8(..10) == 0 { u32::MAX } else { random.u32(..70) };
            params["position"] = json!({"line": random.u32(..16), "character": character});
            editor.ask(&format!("textDocument/{method}"), params);
        }
    }
    assert!(editor.log.iter().filter(|it| it["result"]["contents"].is_object()).count() > 5);
}
