//! Documents, and the values that their expressions take.

use nigari::{Cause, Evaluation};
use nigari_api::Sample;
use nigari_api::language::{Document, Excerpt};

use crate::support::{root, start, texts, tree};

/// The evaluation of a text, and its excerpt at the first bar.
fn at_mark(marked: &str) -> (Evaluation, Excerpt) {
    let (byte, text) = (marked.find('|').unwrap(), marked.replacen('|', "", 1));
    let excerpt = Document::parse("main.tf", &text).excerpt_at(byte).expect(marked);
    (start(root(&text).partial(true).hide_by_name(true)), excerpt)
}

fn line(sample: &Sample) -> String {
    let turns: String = sample.turns().map(|(name, key)| format!("{name}[{key}]")).collect();
    let error = sample.error().map(|error| format!(" {}", error.code())).unwrap_or_default();
    let reach = if sample.is_reached() { "" } else { " unreached" };
    format!("{}{turns}{}{reach}{error}", sample.instance(), sample.value())
}

#[track_caller]
fn check(marked: &str, expected: &str) {
    let (evaluation, excerpt) = at_mark(marked);
    let found = excerpt.samples(&evaluation.root(), 10).wait().unwrap();
    assert_eq!(Vec::from_iter(found.samples.iter().map(line)).join("; "), expected, "{marked}");
}

fn resource(body: &str) -> String {
    format!("resource \"a_b\" \"c\" {{\n{body}\n}}\n")
}

fn local(expression: &str) -> String {
    format!(
        "variable \"open\" {{}}\nlocals {{\n m = {{ a = {{ n = 1 }}, b = {{ n = 2 }} }}\n x = {expression}\n}}\n"
    )
}

#[test]
fn a_traversal_ends_with_the_step_at_the_place() {
    check(&local("lo|cal.m.a.n"), "{ a = { n = 1 }, b = { n = 2 } }");
    check(&local("local.m.|a.n"), "{ n = 1 }");
    check(&local("local.m[\"|b\"].n"), "{ n = 2 }");
    check(&local("local.m[lo|wer(\"B\")].n"), "\"b\"");
    check(&local("values(local.m)[|*].n"), "[{ n = 1 }, { n = 2 }]");
    check(&local("values(local.m)[*].|n"), "[1, 2]");
    check(&local("{ k|ey = 1 + 2 }"), "3");
    check(&local("local.abs|ent"), "(unknown) undeclared_local");
}

#[test]
fn each_instance_has_its_own_count_each_and_self() {
    check(&resource("count = 2\nx = count.index |+ 5"), "[0]5; [1]6");
    check(&resource("count = 2\nx = count.index + |5"), "5");
    check(&resource("for_each = { a = 1, b = 2 }\nx = each.|value"), "[\"a\"]1; [\"b\"]2");
    check(&resource("count = 0\nx = count.|index"), "(unknown) unreached");
    let condition = "lifecycle {\npostcondition {\ncondition = self.|x >= 0\nerror_message = \"no\"\n}\n}";
    check(&resource(&format!("count = 2\nx = count.index\n{condition}")), "[0]0; [1]1");
    check("module \"m\" {\nsource = \"a/b/c\"\nfor_each = { k = 7 }\nx = each.|value\n}", "[\"k\"]7");
    check(&(resource("") + "import {\nfor_each = [\"i\"]\nto = a_b.c\nid = each.|value\n}"), "each[0]\"i\"");
}

#[test]
fn loops_and_dynamic_blocks_bind_their_variables() {
    check(&local("[for k, v in local.m : \"|<${k}${v.n}\"]"), "v[\"a\"]\"<a1\"; v[\"b\"]\"<b2\"");
    check(&local("[for v in local.m : v.|n if v.n > 1]"), "v[\"b\"]2");
    check(&local("[for v in [[1], [2, 3]] : [for v in v : |v]]"), "v[0]v[0]1; v[1]v[0]2; v[1]v[1]3");
    check(&local("\"%{for v in [4]}${|v}%{endfor}\""), "v[0]4");
    check(&local("[for v in [] : |v]"), "v[(unknown)](unknown) unreached");
    check(&local("[for v in var.open : |v]"), "v[(unknown)](unknown)");
    let dynamic =
        "dynamic \"d\" {\nfor_each = range(count.index)\niterator = it\ncontent {\nx = it.|value\n}\n}";
    check(&resource(&format!("count = 3\n{dynamic}")), "[1]it[0]0; [2]it[0]0; [2]it[1]1");
}

#[test]
fn an_arm_counts_only_where_it_is_taken() {
    check(&resource("count = 3\nx = count.index == 1 ? 0 : count.|index"), "[0]0; [2]2");
    check(&local("true ? 1 : local.m.|c"), "(unknown) unreached unknown_attribute");
}

#[test]
fn samples_stop_at_their_limit() {
    let (evaluation, excerpt) = at_mark(&resource("count = 3\nx = [for v in range(2) : v |* count.index]"));
    for (limit, count, is_cut) in [(0, 0, true), (5, 5, true), (6, 6, false)] {
        let found = excerpt.samples(&evaluation.root(), limit).wait().unwrap();
        assert_eq!((found.samples.len(), found.is_cut), (count, is_cut));
    }
}

#[test]
fn no_part_of_any_expression_shows_a_secret() {
    let main = r#"
variable "key" {
  default   = { hunter = ["hunter"] }
  sensitive = true
}
variable "db_password" { default = "hunter" }
locals {
  api_token = "hunter"
  config    = { user = "me", password = "hunter" }
  text      = "${local.api_token}:${local.config.password}:${var.db_password}"
  encoded   = [upper(local.text), yamlencode({ password = "hunter" }), "{\"a\": ${jsonencode(local.config)}}"]
  again     = local.encoded
  loops     = [for k, v in var.key : [for w in v : "${k}${w}"]]
  wrapped   = sensitive(upper("hunter"))
  url       = "postgres://me:hunter@db"
  filed     = jsondecode(file("data.json")).password
}
resource "a_b" "c" {
  for_each = { a = { password = "hunter" } }
  password = lower("hunter")
  command  = "login ${each.value.password}"
  dynamic "d" {
    for_each = var.key
    content { x = [d.key, d.value] }
  }
}
module "m" {
  source   = "./m"
  for_each = { a = { token = "hunter" } }
  plain    = "hunter"
  other    = "-${each.value.token}"
}
output "back" { value = module.m["a"].back }
output "o" {
  value     = ["hunter"]
  sensitive = true
}
"#;
    let child = "variable \"plain\" { sensitive = true }\nvariable \"other\" {}\noutput \"back\" { value = var.other }";
    let files = [("main.tf", main), ("m/main.tf", child), ("data.json", r#"{"password": "hunter"}"#)];
    let (module, document) =
        (start(tree(&files).hide_by_name(true)).root(), Document::parse("main.tf", main));
    let named = (0..main.len()).filter_map(|byte| Some(document.name_at(byte)?.1.clone()));
    let mut excerpts =
        Vec::from_iter((0..main.len()).filter_map(|byte| document.excerpt_at(byte)).chain(named));
    excerpts.dedup_by_key(|excerpt| excerpt.bytes());
    let mut all = String::new();
    for excerpt in excerpts {
        let (found, why) =
            (excerpt.samples(&module, 10).wait().unwrap(), excerpt.why(&module, 0).wait().unwrap());
        let shown = format!("{found:?} {why:?}");
        assert!(!shown.to_lowercase().contains("hunter"), "{}: {shown}", &main[excerpt.bytes()]);
        all += &shown;
    }
    assert!(all.contains(r#"{ password = (hidden), user = "me" }"#));
}

#[test]
fn a_plan_hides_an_output_by_its_name_on_request() {
    let options = root("output \"password\" { value = 1 }\noutput \"user\" { value = 2 }");
    let plan = start(options.hide_by_name(true)).plan().wait().unwrap();
    assert_eq!(Vec::from_iter(plan.outputs().values().map(|it| it.is_hidden())), [true, false]);
}

#[test]
fn an_unknown_sample_leads_back_to_its_origin() {
    let text =
        local("[1, var.open]") + &resource("for_each = { k = local.x }\ny = [for v in each.value : |v]");
    let (evaluation, excerpt) = at_mark(&text);
    let why = excerpt.why(&evaluation.root(), 1).wait().unwrap();
    let (first, last) = (&why.reasons()[0], why.reasons().last().unwrap());
    assert_eq!((first.address(), first.cause()), ("v", Cause::Reads));
    assert_eq!((last.address(), last.cause()), ("var.open", Cause::Unset));
}

#[test]
fn a_document_lists_its_declarations_and_mentions_in_either_syntax() {
    let native = "variable \"v\" { type = string }\nmodule \"m\" {\n count = 1\n providers = { aws = aws.eu }\n \
                  a = [for x in data.a.b[0].c : x.y + count.index]\n}\noutput \"o\" { value = module.m[*].out }";
    let json = r#"{"variable": {"v": {"type": "string"}}, "module": {"m": {"count": 1, "providers": {"aws": "aws.eu"},
        "a": "${[for x in data.a.b[0].c : x.y + count.index]}"}}, "output": {"o": {"value": "${module.m[*].out}"}}}"#;
    for (name, text) in [("a.tf", native), ("a.tf.json", json)] {
        let document = Document::parse(name, text);
        let declared =
            document.declarations().iter().map(|it| format!("{} {}", it.address(), &text[it.name_bytes()]));
        assert_eq!(texts(declared), ["var.v v", "module.m m", "output.o o"]);
        let mentions = document.mentions().iter().map(|it| {
            let attribute = it.attribute().map_or("", |(_, bytes)| &text[bytes]);
            let binder = it.binder().map_or("", |bytes| text[bytes].trim_matches('"'));
            format!("{} {}/{attribute}/{binder}", &text[it.bytes()], it.address().unwrap_or_default())
        });
        let expected = [
            "aws.eu provider.aws.eu//",
            "data.a.b data.a.b/c/",
            "x /y/x",
            "count.index //count",
            "module.m module.m/out/",
        ];
        assert_eq!(texts(mentions), expected);
    }
}

#[test]
fn each_loaded_module_has_its_directory() {
    let calls = "module \"a\" {\nsource = \"./m\"\ncount = 0\n}\nmodule \"b\" { source = \"x/y/z\" }";
    let found = start(tree(&[("main.tf", calls), ("m/main.tf", "")])).module_directories().wait().unwrap();
    assert_eq!(texts(found.iter().map(|(address, path)| format!("{address}={path}"))), ["=.", "module.a=m"]);
}
