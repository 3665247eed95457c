//! What a reviewer is warned of.

use nigari::diff::Status;

use crate::support::{diff, edited, sides};

fn warnings(text: &str) -> Vec<String> {
    edited(text).warnings().iter().map(|it| format!("{} {}", it.kind(), it.addresses().join(" "))).collect()
}

/// With the blocks that it suggests, nothing is left but moves.
#[track_caller]
fn check_moves(text: &str, expected: &[&str]) {
    assert_eq!(warnings(text), expected.iter().map(|it| format!("missing_move {it}")).collect::<Vec<_>>());
    let [before, after] = sides(text);
    let blocks: String = edited(text).warnings().iter().filter_map(|it| it.moved_block()).collect();
    let mended = diff(&before, &(blocks + &after));
    assert!(mended.entries().iter().all(|entry| entry.status() == Status::Moved), "{mended:#?}");
}

#[test]
fn a_rename_gets_the_widest_moved_block_that_fits() {
    let pair = "resource \"t_a\" \"‹a›b»\" { n = 1 }\nresource \"t_a\" \"‹c›d»\" { parent = t_a.‹a›b».id }";
    check_moves(pair, &["t_a.a t_a.b", "t_a.c t_a.d"]);
    check_moves("resource \"t_a\" \"‹a›b»\" { count = 3 }", &["t_a.a t_a.b"]);
    let keyed =
        "resource \"t_a\" \"a\" {\n‹count = 2›for_each = { x = 0, y = 1 }»\nn = ‹count.index›each.value»\n}";
    check_moves(keyed, &["t_a.a[0] t_a.a[\"x\"]", "t_a.a[1] t_a.a[\"y\"]"]);
    let module = "\n-- m/main.tf --\nresource \"t_a\" \"x\" {}\nresource \"t_a\" \"y\" {}";
    check_moves(
        &format!("module \"‹a›b»\" {{\nsource = \"./m\"\ncount = 2\n}}{module}"),
        &["module.a module.b"],
    );
    let inside = "‹resource \"t_a\" \"x\" {}\nresource \"t_a\" \"y\" {}›module \"m\" { source = \"./m\" }»";
    check_moves(&format!("{inside}{module}"), &["t_a.x module.m.t_a.x", "t_a.y module.m.t_a.y"]);
    let key = "module \"m\" {\nsource = \"./m\"\nfor_each = toset([\"same\", \"‹a›b»\"])\n}";
    check_moves(&format!("{key}{module}"), &["module.m[\"a\"] module.m[\"b\"]"]);
}

#[test]
fn what_differs_in_more_than_its_name_gets_none() {
    assert_eq!(warnings("resource \"t_a\" \"‹a›b»\" { n = ‹1›2» }"), [""; 0]);
    assert_eq!(warnings("resource \"t_‹a›b»\" \"a\" {}"), [""; 0]);
}

#[test]
fn indexes_that_shift_are_named() {
    let counted = |list: &str| {
        format!(
            "locals {{ l = {list} }}\nresource \"t_a\" \"r\" {{\ncount = length(local.l)\nn = local.l[count.index]\n}}"
        )
    };
    assert_eq!(warnings(&counted("[‹1, ›»2, 3]")), ["shifted_indexes t_a.r[0] t_a.r[1]"]);
    assert_eq!(warnings(&counted("[‹›0, »1]")), ["shifted_indexes t_a.r[1]"]);
    assert_eq!(warnings(&counted("[1, 2‹, 3›»]")), [""; 0]);
    assert_eq!(warnings(&counted("[‹1›4», 2, 3]")), [""; 0]);
}

#[test]
fn the_removal_of_what_was_protected_is_named() {
    let protected = "resource \"t_a\" \"r\" {\nlifecycle { prevent_destroy = true }\n}";
    assert_eq!(warnings(&format!("locals {{}}\n‹{protected}›»")), ["protected_removal t_a.r"]);
    let forgetting = "removed {\nfrom = t_a.r\nlifecycle { destroy = false }\n}";
    assert_eq!(warnings(&format!("‹{protected}›{forgetting}»")), [""; 0]);
}
