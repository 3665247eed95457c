//! What is compiled depends on neither the order of the text, nor how it is read, nor the threads.

use std::fmt::Write;
use std::sync::Arc;

use nigari_config::{Crew, Options, Workers, compile};
use nigari_model::{Compiled, Outline, Owner, Series, SourceFile, Span, Symbol};

use crate::compiled;

const BLOCKS: [&str; 12] = [
    "variable \"v\" {\n  default = 1\n  validation {\n    condition = var.v > local.b\n    error_message = \"m\"\n  }\n}",
    "variable \"a\" { type = nubmer }",
    "locals {\n  z = var.v + local.b\n  y = local.nowhere\n}",
    "locals { b = x.one.id }",
    "resource \"x\" \"one\" {\n  name = \"${var.a}-é\"\n  rule { n = data.x.d.id }\n}",
    "resource \"x\" \"many\" {\n  count = local.z\n  provider = x.west\n  depends_on = [module.m]\n  n = x.many.id\n}",
    "data \"x\" \"d\" {}",
    "module \"m\" {\n  source = \"./m\"\n  for_each = x.many[0].tags\n  a = <<E\n${each.key}\nE\n}",
    "output \"o\" { value = module.m[\"k\"].o }",
    "provider \"x\" {\n  alias = \"west\"\n  region = var.a\n}",
    "provider \"w\" {}",
    "check \"c\" {\n  data \"x\" \"c\" { n = var.v }\n  assert {\n    condition = data.x.c.ok\n    error_message = \"m\"\n  }\n}",
];

fn compile_files(texts: &[String], series: Series, crew: Crew<'_>) -> Compiled {
    let file =
        |(text, at): (&String, u32)| (format!("{at}.tf").into(), Arc::new(SourceFile::new(text.clone())));
    compile(texts.iter().zip(0..).map(file).collect(), series, &Options::default(), crew)
}

fn owners(outline: &Outline) -> impl Iterator<Item = Owner> {
    let kinds = [
        (Owner::Variable as fn(u32) -> Owner, outline.variables.len()),
        (Owner::Local, outline.locals.len()),
        (Owner::Output, outline.outputs.len()),
        (Owner::Resource, outline.resources.len()),
        (Owner::Call, outline.calls.len()),
        (Owner::Provider, outline.providers.len()),
        (Owner::Check, outline.checks.len()),
    ];
    kinds.into_iter().flat_map(|(kind, count)| (0..count as u32).map(kind))
}

/// Every number and span that a compiled module shows.
fn described(Compiled { module, problems, .. }: &Compiled) -> String {
    let mut text =
        format!("{:#?}{problems:#?}", Outline { written: Default::default(), ..module.outline().clone() });
    owners(module.outline()).for_each(|owner| write!(text, "{:#?}", module.references(owner)).unwrap());
    text
}

fn text_at(compiled: &Compiled, span: Span) -> &str {
    let span = compiled.layout.in_file(span);
    let (_, file) = compiled.files.iter().find(|(_, file)| file.id == span.file).unwrap();
    &file.text[span.start as usize..span.end as usize]
}

fn references(compiled: &Compiled) -> Vec<&str> {
    let all = owners(compiled.module.outline()).flat_map(|owner| compiled.module.references(owner));
    all.map(|reference| text_at(compiled, reference.span)).collect()
}

#[test]
fn moving_blocks_and_adding_comments_changes_no_compiled_block() {
    let (series, mut random) = (Series::fresh(), fastrand::Rng::with_seed(13));
    let first = compile_files(&[BLOCKS.join("\n")], series, Crew::ALONE);
    assert_eq!(first.problems.len(), 3);
    assert_eq!(references(&first)[..4], ["local.b", "x.one.id", "var.v", "local.b"]);
    for _ in 0..50 {
        let (mut blocks, mut files) = (BLOCKS, vec![String::new(); 3]);
        random.shuffle(&mut blocks);
        for block in blocks {
            let (lead, file) =
                (random.choice(["", "\n\n", "# é\n", "  /* } */ "]).unwrap(), random.usize(..3));
            files[file] += &format!("{lead}{block}\n");
        }
        let moved = compile_files(&files, series, Crew::ALONE);
        assert_eq!(described(&moved), described(&first), "{files:#?}");
        assert_eq!(references(&moved), references(&first));
    }
}

#[test]
fn the_same_holds_in_json_and_with_overrides() {
    let series = Series::fresh();
    let compile_with = |blocks: [&str; 2], overrides: [&str; 2]| {
        let json = format!(r#"{{"resource": {{"x": {{{}}}}}}}"#, blocks.join(",\n"));
        let files = [("a.tf.json", json), ("override.tf", overrides.join("\n"))];
        let files = files.map(|(name, text)| (name.into(), Arc::new(SourceFile::new(text))));
        compile(files.into(), series, &Options::default(), Crew::ALONE)
    };
    let (a, b) = (r#""a": {"n": "é${x.b.id}"}"#, r#""b": {"n": "${x.none.id}"}"#);
    let (over_a, over_b) = (r#"resource "x" "a" { m = x.b.arn }"#, r#"resource "x" "b" { m = 1 }"#);
    let (first, moved) = (compile_with([a, b], [over_a, over_b]), compile_with([b, a], [over_b, over_a]));
    assert_eq!(described(&moved), described(&first));
    for compiled in [first, moved] {
        assert_eq!(references(&compiled), ["x.b.id", "x.b.arn"]);
        assert_eq!(text_at(&compiled, compiled.problems[0].span.unwrap()), "x.none");
    }
}

#[test]
fn a_file_that_is_parsed_whole_gives_the_same_blocks() {
    let (series, text) = (Series::fresh(), BLOCKS.join("\n") + "\n");
    let skimmed = compile_files(std::slice::from_ref(&text), series, Crew::ALONE);
    for mistake in ["data \"x\" \"d\" {}", "locals {\n  y = 1\n}", "a = 1"] {
        let mut whole = compile_files(&[format!("{text}{mistake}")], series, Crew::ALONE);
        whole.problems.remove(0);
        assert_eq!(whole.problems, skimmed.problems);
        for owner in owners(skimmed.module.outline()) {
            assert_eq!(whole.module.references(owner), skimmed.module.references(owner));
        }
    }
}

#[test]
fn a_mistake_that_skimming_passes_over_is_reported_once_at_its_place() {
    let compiled = compiled(
        "locals {\n  a = local.b\n  b = 1 2\n}\noutput \"o\" { value = local.c }",
        &Options::default(),
    );
    let places: Vec<_> = compiled.problems.iter().map(|it| text_at(&compiled, it.span.unwrap())).collect();
    assert_eq!(places, ["2", "local.c"]);
}

#[test]
fn threads_change_nothing() {
    let file = |file: usize| {
        let block = |at| format!("resource \"x\" \"r{file}_{at}\" {{ n = x.r0_{}.id }}\n", at * 2);
        (0..200).map(block).collect::<String>()
    };
    let (files, series, workers) = ([0, 1, 2].map(file), Series::fresh(), Workers::new(3));
    let alone = compile_files(&files, series, Crew::ALONE);
    assert_eq!(alone.problems.len(), 300);
    assert_eq!(described(&compile_files(&files, series, workers.crew(usize::MAX))), described(&alone));
}

#[test]
fn numbers_follow_names_and_the_order_of_the_text_is_kept_beside_them() {
    let text = "locals {\n  c = 1\n  a = 2\n}\nlocals { d = 3 }\n-- z.tf\nlocals {\n  b = 4\n}";
    let module = compiled(text, &Options::default()).module;
    let names: Vec<_> = module.outline().locals.iter().map(|local| local.name.as_str()).collect();
    assert_eq!((names, &module.outline().written.locals), (vec!["a", "b", "c", "d"], &vec![2, 0, 3, 1]));
}

#[test]
fn only_what_every_pass_reads_is_certain() {
    let text = r#"variable "a" {}
        locals {
          a = 1
          b = 2
          c = {}
        }
        resource "x" "a" {}
        resource "x" "b" {}
        resource "x" "c" { for_each = {} }
        resource "x" "reader" {
          certain = { n = x.a.n + 1, text = "-${upper(var.a)}", arm = local.a > 0 ? local.b : x.b.n }
          moved   = merge(local.c, x.b.tags)
          unsure  = [try(x.b.n, 1), false && local.b, [for _ in [] : x.b.n], x.c["k"].n, length(x.b), x.b]
        }"#;
    let mut reads = Vec::new();
    compiled(text, &Options::default()).module.certain_reads(3, &mut |symbol, _| reads.push(symbol));
    reads.sort();
    assert_eq!(reads, [Symbol::Variable(0), Symbol::Local(0), Symbol::Local(2), Symbol::Resource(0)]);
}
