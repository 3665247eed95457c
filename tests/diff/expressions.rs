//! Unknowns are the same if they are made alike, and only then.

use crate::support::{ENGINE, check, diff, edited, listed, side, sides};

const WORLD: &str = r#"
    variable "u" {}
    variable "s" { type = string }
    variable "l" { type = list(string) }
    resource "t_a" "a" {
      name = "a"
      tags = { k = "v" }
      list = ["p", "q"]
    }
    resource "t_a" "b" {
      name = "a"
      tags = { k = "v" }
      list = ["p", "q"]
    }
    resource "t_a" "two" { count = 2 }
    resource "t_a" "some" { for_each = var.u }
    module "gone" { source = "example.test/a/b/c" }
"#;

/// Gives the expressions whose edits were taken in the wrong way.
fn misjudged<'a>(expressions: &[&'a str], should_differ: bool) -> Vec<&'a str> {
    let is_wrong = |expression: &&str| {
        let diff = edited(&format!("{WORLD}\noutput \"o\" {{\nvalue = {expression}\n}}"));
        listed(&diff) != if should_differ { vec!["changed output.o"] } else { Vec::new() }
    };
    expressions.iter().copied().filter(is_wrong).collect()
}

#[test]
fn an_edit_to_any_operand_of_an_unknown_is_a_change() {
    let edits = [
        "‹var.u›var.s»",
        "t_a.‹a›b».id",
        "t_a.a.‹id›arn»",
        "t_a.‹a›b»",
        "t_a.‹a›b».tags",
        "t_a.‹a›b».tags.other",
        "t_a.‹a›b».list[0]",
        "lookup(t_a.a, \"id\", ‹1›2»)",
        "t_a.two[‹0›1»].id",
        "t_a.two[*].‹id›arn»",
        "t_a.two[var.‹u›s»].id",
        "t_a.two[var.u].‹id›arn»",
        "element(t_a.two, var.u + ‹1›2»).id",
        "t_a.some[\"‹x›y»\"].id",
        "module.gone.‹x›y»",
        "\"${var.u}-‹a›b»\"",
        "\"%{if var.u}‹a›b»%{endif}\"",
        "\"%{for x in var.u}${x}‹,›;»%{endfor}\"",
        "\"%{for x in [1, ‹2›3»]}${x}${var.u}%{endfor}\"",
        "‹-›!»var.u",
        "var.u ‹&&›||» var.s",
        "var.u ‹==›!=» 1",
        "var.u ? ‹1›2» : 3",
        "var.u ? [var.s, ‹1›2»] : [\"a\", \"b\"]",
        "var.u ? ‹[][0]›1» : 3",
        "true ? var.u : ‹\"\"›null»",
        "{ (var.u) = ‹1›2» }",
        "{ (t_a.a.name) = ‹1›2» }",
        "[for x in var.u : x if ‹true›false»]",
        "[for k, x in var.u : ‹k›x»]",
        "[for x in var.u : [for y in var.u : [x, ‹x›y»]]]",
        "[for x in var.u : [for y in x : ‹x›y»]]",
        "[for x in [1, 2] : x if x > var.u + ‹1›2»]",
        "[for x in [1, 2] : x * ‹1›2» if var.u]",
        "{ for x in [\"a\"] : var.u => x‹›...» }",
        "[for k, x in t_a.a.tags : k == \"‹y›z»\" ? 1 : 2]",
        "[for x in t_a.a.list : x if x != \"‹y›z»\"]",
        "[for x in t_a.two : x.‹id›arn» if x.ready]",
        "[for x in ‹toset([var.s, t_a.a.id])›[var.s, t_a.a.id]» : x]",
        "[for x in toset([var.s, \"${var.u}‹a›b»\"]) : x][0]",
        "flatten([‹toset([var.s, t_a.a.id])›[var.s, t_a.a.id]»])[0]",
        "length(toset([‹\"a\", \"b\"›var.s, t_a.a.id»])[*])",
        "var.u[*].‹a›b»",
        "var.u[*].a[‹0›1»]",
        "‹var.l›reverse(var.l)»",
        "‹var.l›sort(var.l)»",
        "‹var.l›distinct(var.l)»",
        "‹tolist›sort»([var.s, \"${var.u}x\"])[0]",
        "‹var.s›coalesce(var.s, \"x\")»",
        "‹var.u›toset(var.u)»",
        "‹var.u›tonumber(var.u)»",
        "merge(t_a.‹a›b».tags, { x = 1 })",
        "merge(var.u, { x = ‹1›2» })",
        "max(‹1›2», var.u...)",
        "concat(‹var.u›var.u...»)",
        "try(var.u.a, ‹1›2»)",
        "try(var.u.a, try([‹1›2»][0], 0))",
        "try(t_a.a.id, ‹1›2»)",
        "try({ a = var.u, b = ‹1›2» }).b",
        "can(var.u.‹a›b»)",
        "length(t_a.‹a›b».list)",
        "sha256(‹t_a.a.name›\"${t_a.a.name}x\"»)",
        "templatestring(var.s, { a = ‹1›2» })",
        "convert(var.u, ‹list›set»(string))",
        "convert(var.u, object({ a = optional(number, ‹1›2») }))",
        "convert({ a = var.u }, object({ a = optional(number, ‹1›2») }))",
        "provider::terraform::encode_expr([var.u, ‹1›2»])",
    ];
    let needs = "terraform {\nrequired_providers {\nterraform = { source = \"terraform.io/builtin/terraform\" }\n}\n}";
    let (last, others) = edits.split_last().unwrap();
    assert_eq!(misjudged(others, true), [""; 0]);
    check(&format!("{needs}{WORLD}\noutput \"o\" {{ value = {last} }}"), &["changed output.o"]);
}

#[test]
fn another_way_to_write_the_same_thing_is_none() {
    let refactorings = [
        "‹var.u›(var.u)»",
        "‹var.u.a›var.u[\"a\"]»",
        "‹var.u›[var.u][0]»",
        "‹t_a.a.id›{ x = t_a.a }.x.id»",
        "‹t_a.a.id›merge({ x = t_a.a.id }, { y = var.u }).x»",
        "‹t_a.a.id›lookup({ x = t_a.a.id }, \"x\", var.u)»",
        "‹t_a.two[*].id›[for x in t_a.two : x.id]»",
        "‹t_a.two[1].id›element(t_a.two, 1).id»",
        "‹t_a.two[1].id›(t_a.two[*].id)[1]»",
        "‹\"a-${var.u}-1\"›\"${\"a\"}-${\"${var.u}-\"}${1}\"»",
        "‹\"${var.u}${var.u}\"›\"%{for x in [1, 2]}${var.u}%{endfor}\"»",
        "‹\"${var.u}-\"›\"${tostring(var.u)}-\"»",
        "upper(‹var.u›tostring(var.u)»)",
        "var.u + ‹0›0.0»",
        "var.u + ‹6›2 * 3»",
        "[for ‹x›_, y» in var.u : ‹x›y».a]",
        "[for x in var.u : ‹x›true ? x : var.u»]",
        "[for x in [1, 2‹›, 0»] : x if ‹var.u›x == 0 ? false : var.u»]",
        "true ? var.u : var.u.‹a›b»",
        "toset([‹var.s, t_a.a.id›t_a.a.id, var.s»])",
        "jsonencode({ a = var.u, b = ‹[\"x\"]›tolist([\"x\"])» })",
        "max(‹var.u, 1›[var.u, 1]...»)",
        "try(‹›{}.a, »var.u.a, 1)",
        "try({ a = var.u, b = ‹1›2» }, {}).a",
        "try(t_a.a.id, ‹›t_a.two[5].id, »null)",
        "var.u ? [][‹0›1»].a : 1",
    ];
    assert_eq!(misjudged(&refactorings, false), [""; 0]);
}

#[test]
fn a_loop_can_be_moved_out_of_another() {
    let text = r#"
        variable "u" {}
        locals { inner = [for y in var.u : upper(y)] }
        output "o" { value = [for x in var.u : [x, ‹[for y in var.u : upper(y)]›local.inner»]] }
    "#;
    check(text, &[]);
    check(&text.replace("[for y in var.u : upper(y)]", "var.u[*].a"), &[]);
}

#[test]
fn what_terms_hold_counts_towards_the_limit_on_memory() {
    let text = "variable \"u\" {}\noutput \"o\" { value = [for i in range(500) : format(var.u, format(\"%20000d\", i))] }";
    let limited = || side(text).limit(nigari::Limit::TotalMemory, 4 << 20);
    assert!(!ENGINE.evaluate(limited()).plan().wait().unwrap().has_errors());
    let diff = ENGINE.diff(limited(), limited()).wait().unwrap();
    assert!(diff.has_errors() && diff.entries().is_empty());
}

#[test]
fn the_defaults_of_a_variable_count_for_what_may_be_null() {
    let call = "variable \"u\" {}\nmodule \"m\" {\nsource = \"./m\"\nv = var.u\n}\noutput \"o\" { value = module.m.o }";
    let edits = [
        "type = object({ a = optional(string, \"‹x›y»\") })",
        "nullable = false\ndefault = ‹1›2»",
        "type = ‹list›set»(any)",
    ];
    for edit in edits {
        let module = format!("variable \"v\" {{\n{edit}\n}}\noutput \"o\" {{ value = var.v }}");
        check(&format!("{call}\n-- m/main.tf --\n{module}"), &["changed output.o"]);
    }
}

#[test]
fn a_provider_converts_its_arguments_so_a_typed_variable_changes_none() {
    let text = r#"
        resource "t_a" "x" {}
        module "m" {
          source = "./m"
          id     = t_a.x.id
          ids    = [t_a.x.id]
          port   = 80
        }
        -- m/main.tf --
        variable "id" { ‹›type = string» }
        variable "ids" { ‹›type = list(string)» }
        variable "port" { ‹›type = string» }
        resource "t_a" "r" {
          id   = var.id
          ids  = var.ids
          port = var.port
          ‹›unset = null»
        }
        resource "terraform_data" "any_type" { input = var.ids }
    "#;
    check(text, &["changed module.m.terraform_data.any_type"]);
}

#[test]
fn a_dynamic_block_over_an_unknown_is_told_by_its_collection_and_content() {
    let edits = [
        ("var.‹u›w»", "a = d.value", true),
        ("var.u", "a = d.‹key›value»", true),
        ("var.u", "‹a›b» = 1", true),
        ("var.u", "inner { a = ‹1›2» }", true),
        ("var.u", "dynamic \"e\" {\nfor_each = d.value\ncontent { a = ‹d›e».value }\n}", true),
        ("t_a.x.list", "a = ‹1›2»", true),
        ("‹toset([var.u, var.w])›[var.u, var.w]»", "a = d.value", true),
        ("var.u", "a = ‹d.value›[d.value][0]»", false),
    ];
    for (collection, content, differs) in edits {
        let text = format!(
            "variable \"u\" {{}}\nvariable \"w\" {{}}\nresource \"t_a\" \"x\" {{ list = [\"a\"] }}\n\
             resource \"t_a\" \"r\" {{\ndynamic \"d\" {{\nfor_each = {collection}\ncontent {{\n{content}\n}}\n}}\n}}"
        );
        check(&text, if differs { &["changed t_a.r"] } else { &[] });
    }
}

#[test]
fn a_file_counts_even_if_it_cannot_be_told_which_is_read() {
    let reading = |call: &str| {
        format!(
            "variable \"u\" {{}}\noutput \"o\" {{ value = {call} }}\n-- data/a.txt --\n‹one›two»\n-- other/b.txt --\nsame"
        )
    };
    for call in ["file(\"data/${var.u}\")", "file(var.u)", "templatefile(\"data/a.txt\", var.u)"] {
        check(&reading(call), &["changed output.o"]);
    }
    check(&reading("file(\"other/${var.u}\")"), &[]);
    let inlined = "variable \"u\" {}\noutput \"o\" { value = ‹\"a ${var.u}\\n\"›templatefile(\"t\", { x = var.u })» }\n-- t --\na ${x}";
    check(inlined, &[]);
}

#[test]
fn what_differs_in_every_run_is_listed_unless_it_is_ignored() {
    for call in ["timestamp()", "plantimestamp()", "\"a-${uuid()}\""] {
        let text = format!(
            "resource \"t_a\" \"r\" {{ a = {call} }}\n\
             resource \"t_a\" \"ignoring\" {{\ntags = {{ at = {call} }}\nlifecycle {{ ignore_changes = [tags[\"at\"]] }}\n}}"
        );
        let diff = diff(&text, &text);
        assert_eq!(listed(&diff), ["changed t_a.r"]);
        assert!(diff.entries()[0].changes()[0].is_volatile());
    }
}

#[test]
fn a_long_chain_of_locals_needs_no_deep_stack() {
    let locals: String =
        (1..5000).map(|at| format!("l{at} = upper(\"${{local.l{0}}}${{local.l{0}}}\")\n", at - 1)).collect();
    let text = format!(
        "variable \"u\" {{}}\nlocals {{\nl0 = var.u + ‹1›2»\n{locals}}}\noutput \"o\" {{ value = local.l4999 }}"
    );
    let [before, after] = sides(&text);
    assert_eq!(listed(&diff(&before, &after)), ["changed output.o"]);
    assert!(diff(&after, &after).is_unchanged());
}
