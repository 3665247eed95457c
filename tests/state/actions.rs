//! What becomes of `terraform_data`, which needs no provider.

use nigari::{Action, PathStep};
use serde_json::json;

use crate::support::{address, applied, clean, codes, config, document, edited, lines, plan, stored};

#[test]
fn each_action_has_its_reason() {
    let earlier = r#"
        resource "td" "kept" { input = 1 }
        resource "td" "updated" { input = 1 }
        resource "td" "replaced" { triggers_replace = 1 }
        resource "td" "counted" { count = 2 }
        resource "td" "keyed" { for_each = toset(["a"]) }
        resource "td" "dropped" {}
        resource "td" "forgotten" {}"#;
    let later = r#"
        resource "td" "kept" { input = 1 }
        resource "td" "updated" { input = "1" }
        resource "td" "replaced" { triggers_replace = 2 }
        resource "td" "counted" { count = 1 }
        resource "td" "keyed" { for_each = toset(["b"]) }
        removed {
          from = td.forgotten
          lifecycle { destroy = false }
        }"#;
    let plan = edited(earlier, later);
    let expected = [
        "td.counted[0] no-op",
        "td.counted[1] delete CountIndex",
        "td.dropped delete NoResourceConfig",
        "td.forgotten forget NoResourceConfig",
        "td.kept no-op",
        "td.keyed[\"a\"] delete EachKey",
        "td.keyed[\"b\"] create",
        "td.replaced delete,create CannotUpdate",
        "td.updated update",
    ];
    assert_eq!(lines(plan.changes()), expected);
    assert_eq!(plan.changes()[7].replace_paths(), [[PathStep::from("triggers_replace")]]);
    assert!(plan.has_changes() && !edited(earlier, earlier).has_changes());
}

#[test]
fn moves_chain_and_follow_modules_and_count_implies_one() {
    let earlier = "resource \"td\" \"a\" {}\nresource \"td\" \"n\" {}\nmodule \"old\" { source = \"./m\" }\n\
                   -- m/main.tf --\nresource \"td\" \"r\" {}";
    let later = r#"
        resource "td" "c" {}
        resource "td" "n" { count = 1 }
        module "new" { source = "./m" }
        moved {
          from = td.b
          to   = td.c
        }
        moved {
          from = td.a
          to   = td.b
        }
        moved {
          from = module.old
          to   = module.new
        }
-- m/main.tf --
        resource "td" "s" {}
        moved {
          from = td.r
          to   = td.s
        }"#;
    let expected =
        ["td.c no-op from td.a", "td.n[0] no-op from td.n", "module.new.td.s no-op from module.old.td.r"];
    assert_eq!(lines(edited(earlier, later).changes()), expected);
}

#[test]
fn a_move_is_implied_for_a_module_only_where_opentofu_implies_it() {
    let moved = |from, to| format!("moved {{\n from = {from}\n to = {to}\n}}");
    let (own, nested) = ("resource \"td\" \"r\" {}", "module \"n\" { source = \"../n\" }");
    for (in_root, in_module, is_moved) in [
        (String::new(), own.to_owned(), true),
        (String::new(), nested.to_owned(), false),
        (String::new(), format!("{own}\n{}", moved("td.x", "td.y")), false),
        (moved("td.x", "module.m.td.y"), own.to_owned(), false),
        (moved("td.x", "module.m[0].td.y"), own.to_owned(), true),
        (moved("module.m[5]", "module.z"), own.to_owned(), true),
        (moved("module.old", "module.m"), own.to_owned(), false),
    ] {
        let text = format!(
            "module \"m\" {{\n source = \"./m\"\n COUNT\n}}\n{in_root}\n-- m/main.tf --\n{in_module}\n-- n/main.tf --\n{own}"
        );
        let plan = edited(&text.replace("COUNT", ""), &text.replace("COUNT", "count = 1"));
        assert_eq!(plan.changes()[0].previous_address().is_some(), is_moved, "{text}");
    }
}

#[test]
fn of_two_removed_blocks_the_narrower_holds() {
    let earlier = "module \"m\" { source = \"./m\" }\n-- m/main.tf --\nresource \"td\" \"a\" {}\nresource \"td\" \"b\" {}";
    let removed =
        |from, destroy| format!("removed {{\n from = {from}\n lifecycle {{ destroy = {destroy} }}\n}}\n");
    for (destroy, expected) in
        [(true, [Action::Forget, Action::Delete]), (false, [Action::Delete, Action::Forget])]
    {
        let plan = edited(earlier, &(removed("module.m.td.b", destroy) + &removed("module.m", !destroy)));
        assert!(plan.changes().iter().map(|it| it.action()).eq(expected));
    }
}

#[test]
fn a_null_that_changes_its_type_replaces_nothing() {
    let plan =
        edited("resource \"td\" \"a\" {}", "resource \"td\" \"a\" { triggers_replace = tostring(null) }");
    assert_eq!(lines(plan.changes()), ["td.a update"]);
}

#[test]
fn what_is_destroyed_is_held_to_no_condition() {
    let text = "resource \"td\" \"a\" {\n lifecycle {\n precondition {\n condition = terraform.workspace == \"x\"\n error_message = \"No.\"\n}\n}\n}";
    let plan = clean(config(text).state(applied("resource \"td\" \"a\" {}")).destroy(true));
    assert_eq!(lines(plan.changes()), ["td.a delete"]);
}

#[test]
fn a_move_onto_an_object_is_a_warning_and_is_not_made() {
    let later = "resource \"td\" \"b\" {}\nmoved {\n from = td.a\n to = td.b\n}";
    let plan = edited("resource \"td\" \"a\" {}\nresource \"td\" \"b\" {}", later);
    assert_eq!(lines(plan.changes()), ["td.a delete NoResourceConfig", "td.b no-op"]);
    assert_eq!(codes(&plan), ["move_blocked"]);
}

#[test]
fn an_ignored_path_is_read_as_opentofu_reads_it() {
    for (input, path, action) in [
        ("tomap({ a = V, b = 0 })", r#"input["a"]"#, Action::NoOp),
        ("tomap({ a = V, b = V })", r#"input["a"]"#, Action::Update),
        ("V == 1 || uuid() == \"\" ? tomap({ a = 1 }) : tomap({ a = 2 })", r#"input["a"]"#, Action::Update),
        ("V == 1 ? null : tomap({ a = 1 })", r#"input["a"]"#, Action::Update),
        ("tomap({ a = V })", "input.a", Action::Update),
        ("{ a = V, b = 0 }", "input.a", Action::NoOp),
        ("{ a = V, b = V }", r#"input["a"]"#, Action::NoOp),
        ("{ o = { a = V } }", r#"input["o"].a"#, Action::Update),
        ("[0, V]", "input[1]", Action::NoOp),
        ("[V, V]", "input[1]", Action::Update),
    ] {
        let text = format!(
            "resource \"td\" \"a\" {{\n input = {input}\n lifecycle {{ ignore_changes = [{path}] }}\n}}"
        );
        assert_eq!(
            edited(&text.replace('V', "1"), &text.replace('V', "2")).changes()[0].action(),
            action,
            "{text}"
        );
    }
}

#[test]
fn triggers_follow_updates_and_creating_first_spreads_upstream() {
    let text = r#"
        resource "td" "a" { input = V }
        resource "td" "by_id" {
          lifecycle { replace_triggered_by = [td.a.id] }
        }
        resource "td" "by_whole" {
          lifecycle { replace_triggered_by = [td.a] }
        }
        resource "td" "far" { triggers_replace = V }
        resource "td" "none" {
          count = 0
          input = td.far.id
          lifecycle { create_before_destroy = true }
        }"#;
    let plan = edited(&text.replace('V', "1"), &text.replace('V', "2"));
    let expected = [
        "td.a update",
        "td.by_id no-op",
        "td.by_whole delete,create Triggered",
        "td.far create,delete CannotUpdate",
    ];
    assert_eq!(lines(plan.changes()), expected);
    assert_eq!(plan.changes()[2].triggered_by(), Some(&address("td.a")));
}

#[test]
fn prevent_destroy_refuses_each_way_to_lose_an_object() {
    let text = |count, trigger| {
        format!(
            "resource \"td\" \"a\" {{\n count = {count}\n triggers_replace = {trigger}\n lifecycle {{ prevent_destroy = true }}\n}}"
        )
    };
    let against = |text: &str| {
        config(text).state(applied(&text.replace("count = 0", "count = 1").replace("= 2", "= 1")))
    };
    let same = text(1, 1);
    for options in [
        against(&text(0, 1)),
        against(&text(1, 2)),
        against(&same).destroy(true),
        against(&same).replace(address("td.a[0]")),
    ] {
        let plan = plan(options);
        assert_eq!(codes(&plan), ["destruction_prevented"]);
        assert!(plan.steps().is_empty());
    }
}

#[test]
fn a_block_that_destroys_nothing_forgets() {
    let text =
        "resource \"td\" \"a\" {\n count = N\n triggers_replace = N\n lifecycle { destroy = false }\n}";
    let plan = edited(&text.replace('N', "2"), &text.replace('N', "1"));
    assert_eq!(lines(plan.changes()), ["td.a[0] forget,create CannotUpdate", "td.a[1] forget CountIndex"]);
}

#[test]
fn a_replacement_of_no_instance_is_a_warning() {
    let text = "resource \"td\" \"a\" { count = 1 }";
    let plan = plan(config(text).state(applied(text)).replace(address("td.a")));
    assert_eq!((codes(&plan), plan.has_changes()), (vec!["replacement_matches_nothing"], false));
    assert!(plan.diagnostics()[0].detail().contains("terraform_data.a[0]"));
}

#[test]
fn gzip_with_the_stored_content_keeps_the_stored_bytes() {
    // "hello", as a compressor that flushes before it ends gives it.
    let theirs = "H4sIAAAAAAAA/8pIzcnJBwAAAP//AQAA//+GphA2BQAAAA==";
    let typed = json!({"value": theirs, "type": "string"});
    let state =
        stored(&[("terraform_data.a", json!({"attributes": {"id": "i", "triggers_replace": typed}}))]);
    let with = |text| {
        clean(
            config(&format!("resource \"td\" \"a\" {{ triggers_replace = base64gzip({text:?}) }}"))
                .state(state.clone()),
        )
    };
    assert_eq!(lines(with("hello").changes()), ["td.a no-op"]);
    assert_eq!(with("hello").resources()[0].value().get("triggers_replace").unwrap().as_str(), Some(theirs));
    assert_eq!(lines(with("other").changes()), ["td.a delete,create CannotUpdate"]);
}

#[test]
fn the_document_has_both_sides_and_the_prior_state() {
    let attributes = json!({"id": "i", "input": {"value": {"k": "old"}, "type": ["map", "string"]}});
    let path = json!([[{"type": "get_attr", "value": "input"}, {"type": "index", "value": {"value": "k", "type": "string"}}]]);
    let mut state = stored(&[
        ("terraform_data.a", json!({"attributes": attributes, "sensitive_attributes": path})),
        ("terraform_data.b", json!({"attributes": {"id": "j"}, "deposed": "0a1b2c3d"})),
    ]);
    state.set_output("gone", "x".into());
    let text =
        "resource \"td\" \"a\" { input = 1 }\nresource \"td\" \"c\" {}\nimport {\n to = td.c\n id = \"k\"\n}";
    let document = document(&clean(config(text).state(state)));
    let [a, b, c] = &document["resource_changes"].as_array().unwrap()[..] else { panic!("{document}") };
    assert_eq!(
        (&a["change"]["before"]["input"], &a["change"]["after"]["input"]),
        (&json!({"k": "old"}), &json!(1))
    );
    assert_eq!(a["change"]["before_sensitive"], json!({"input": {"k": true}}));
    assert_eq!((&b["deposed"], &b["change"]["actions"]), (&json!("0a1b2c3d"), &json!(["delete"])));
    assert_eq!(
        (&c["change"]["importing"], &c["change"]["actions"]),
        (&json!({"id": "k"}), &json!(["no-op"]))
    );
    assert_eq!(document["output_changes"]["gone"]["actions"], json!(["delete"]));
    let listed = |key: &str| {
        document.pointer(&format!("{key}/root_module/resources")).unwrap().as_array().unwrap().len()
    };
    assert_eq!((listed("/planned_values"), listed("/prior_state/values")), (2, 3));
}

#[test]
fn a_mark_inside_a_sensitive_value_is_a_change_too() {
    let text = |inner| format!("resource \"td\" \"a\" {{ input = sensitive({{ k = {inner} }}) }}");
    let (plain, marked) = (text("\"x\""), text("sensitive(\"x\")"));
    assert_eq!(lines(edited(&plain, &marked).changes()), ["td.a update"]);
    assert_eq!(lines(edited(&marked, &plain).changes()), ["td.a update"]);
    assert_eq!(lines(edited(&marked, &marked).changes()), ["td.a no-op"]);

    let typed = json!({"value": {"k": "x"}, "type": ["object", {"k": "string"}]});
    let paths = json!([[{"value": "input"}], [{"value": "input"}, {"value": "k"}]]);
    let object =
        json!({"attributes": {"id": "i", "input": typed, "output": typed}, "sensitive_attributes": paths});
    let against =
        |text| lines(clean(config(text).state(stored(&[("terraform_data.a", object.clone())]))).changes());
    assert_eq!([against(&marked), against(&plain)], [["td.a no-op"], ["td.a update"]]);
}

#[test]
fn an_ignored_part_of_a_sensitive_value_gains_no_mark() {
    let text = |value: &str, path: &str| {
        format!(
            "resource \"td\" \"a\" {{\n input = sensitive({value})\n lifecycle {{ ignore_changes = [{path}] }}\n}}"
        )
    };
    let object = text("{ k = 1 }", "input.k");
    assert_eq!(lines(edited(&object, &object).changes()), ["td.a no-op"]);
    let [earlier, later] = ["tomap({ k = 1 })", "tomap({ k = 2 })"].map(|map| text(map, "input[\"k\"]"));
    assert_eq!(lines(edited(&earlier, &later).changes()), ["td.a no-op"]);
}

#[test]
fn a_null_trigger_of_another_type_gives_a_new_id_in_place() {
    let plan =
        edited("resource \"td\" \"a\" {}", "resource \"td\" \"a\" { triggers_replace = tostring(null) }");
    assert_eq!(lines(plan.changes()), ["td.a update"]);
    assert!(!plan.changes()[0].after().unwrap().get("id").unwrap().is_known());
}

#[test]
fn the_precondition_of_an_output_does_not_stop_its_destruction() {
    let text = r#"
        resource "td" "a" {}
        output "o" {
          value = 1
          precondition {
            condition     = td.a.id == ""
            error_message = "Never."
          }
        }"#;
    let options = config(text).state(applied("resource \"td\" \"a\" {}"));
    assert_eq!(codes(&plan(options.clone())), ["precondition_failed"]);
    assert_eq!(lines(clean(options.destroy(true)).changes()), ["td.a delete"]);
}

#[test]
fn a_trigger_follows_a_map_by_brackets_and_an_object_by_dots() {
    for (input, step, action) in [
        ("{ k = V }", ".k", "delete,create Triggered"),
        ("{ k = V }", "[\"k\"]", "no-op"),
        ("tomap({ k = V })", ".k", "no-op"),
        ("tomap({ k = V })", "[\"k\"]", "delete,create Triggered"),
    ] {
        let text = format!(
            "resource \"td\" \"s\" {{ input = {input} }}\nresource \"td\" \"a\" {{\n lifecycle {{ replace_triggered_by = [td.s.input{step}] }}\n}}"
        );
        let plan = edited(&text.replace('V', "1"), &text.replace('V', "2"));
        assert_eq!(lines(plan.changes())[0], format!("td.a {action}"), "{text}");
    }
}
