//! Random expressions over variables that are not set, held against what they give once those are.

use fastrand::Rng;
use nigari::{Options, Value};

use crate::support::{ENGINE, side};

/// By kind: text, number, truth, list and map. A capital letter in brackets is a hole of that kind.
const FORMS: [(&str, &[&str]); 5] = [
    (
        "‹T›",
        &[
            "\"a\"",
            "\"b\"",
            "var.s",
            "var.t",
            "var.any",
            "\"${‹T›}-${‹T›}\"",
            "\"${‹N›}${‹T›}\"",
            "upper(‹T›)",
            "(‹B› ? ‹T› : ‹T›)",
            "join(\",\", ‹L›)",
            "try(‹L›[‹N›], ‹T›)",
            "try(‹M›[‹T›], ‹T›)",
            "try(‹M›.a, ‹T›)",
            "lookup(‹M›, ‹T›, ‹T›)",
            "coalesce(‹T›, \"z\")",
            "element(concat(‹L›, [‹T›]), ‹N›)",
            "[‹T›, ‹T›][1]",
            "\"%{for x in ‹L›}${x}${‹T›}%{endfor}\"",
            "\"%{if ‹B›}${‹T›}%{endif}\"",
            "jsonencode(‹M›)",
            "tostring(‹N›)",
            "one([‹T›])",
            "coalesce((‹B› ? null : ‹T›), \"y\")",
            "convert({ a = (‹B› ? null : ‹T›) }, object({ a = optional(string, \"d\") })).a",
            "convert({ a = (‹B› ? null : ‹T›) }, object({ a = optional(string, \"e\") })).a",
            "jsonencode(‹L›)",
            "substr(‹T›, 0, 1)",
            "templatestring(local.template, { x = ‹T›, l = ‹L› })",
            "zipmap([\"p\", \"q\"], [‹T›, ‹T›]).q",
            "format(\"%s%s\", [‹T›, ‹T›]...)",
            "merge({ a = ‹T› }, ‹M›).a",
            "nonsensitive(sensitive(‹T›))",
        ],
    ),
    (
        "‹N›",
        &[
            "0",
            "1",
            "var.n",
            "(‹N› + ‹N›)",
            "(‹N› * ‹N›)",
            "length(‹L›)",
            "max(‹N›, ‹N›)",
            "(‹B› ? ‹N› : ‹N›)",
        ],
    ),
    (
        "‹B›",
        &[
            "true",
            "false",
            "var.b",
            "(‹T› == ‹T›)",
            "(‹N› < ‹N›)",
            "(‹B› && ‹B›)",
            "(‹B› || ‹B›)",
            "!‹B›",
            "contains(‹L›, ‹T›)",
            "can(‹L›[‹N›])",
            "(length(toset(‹L›)) == ‹N›)",
            "(toset([‹T›, ‹T›]) == toset([‹T›]))",
            "([‹T›, ‹T›] == [‹T›, ‹T›])",
            "alltrue([‹B›, ‹B›])",
            "anytrue([‹B›, ‹B›])",
            "startswith(‹T›, ‹T›)",
        ],
    ),
    (
        "‹L›",
        &[
            "[\"b\", \"a\"]",
            "[]",
            "var.l",
            "[‹T›, ‹T›]",
            "concat(‹L›, ‹L›)",
            "sort(‹L›)",
            "reverse(‹L›)",
            "distinct(‹L›)",
            "compact(‹L›)",
            "sort(setunion(‹L›, [‹T›]))",
            "sort(setsubtract(concat(‹L›, [‹T›]), [‹T›]))",
            "sort(setintersection([‹T›, ‹T›], [‹T›]))",
            "flatten(setproduct(toset([‹T›, ‹T›]), [‹T›]))",
            "flatten(chunklist([‹T›, ‹T›], 1))",
            "formatlist(\"%s!\", [‹T›, ‹T›])",
            "slice([‹T›, ‹T›, ‹T›], 1, 3)",
            "coalescelist(‹L›, [‹T›])",
            "matchkeys([‹T›, ‹T›], [‹T›, \"b\"], [\"a\"])",
            "keys(transpose({ k = [‹T›, ‹T›] }))",
            "[for x in convert([‹T›, ‹T›], set(string)) : upper(x)]",
            "[for x in toset([{ a = ‹T›, b = \"p\" }, { a = ‹T›, b = \"q\" }]) : x.b]",
            "values({ for x in toset([{ a = ‹T›, b = \"p\" }, { a = ‹T›, b = \"q\" }]) : x.b => x.a })",
            "flatten([‹L›, ‹T›])",
            "flatten([toset(‹L›)])",
            "tolist(toset(‹L›))",
            "keys(‹M›)",
            "values(‹M›)",
            "[for x in ‹L› : \"${x}${‹T›}\"]",
            "[for x in ‹L› : x if x != ‹T›]",
            "[for x in toset(‹L›) : x]",
            "[for k, x in ‹M› : k if ‹B›]",
            "[for k, x in ‹M› : x]",
            "(‹B› ? ‹L› : ‹L›)",
            "flatten([for x in ‹L› : [for y in ‹L› : x]])",
            "flatten([for x in ‹L› : [for y in ‹L› : y]])",
            "(toset(‹L›)[*])",
            "([for x in ‹L› : { a = x, b = ‹T› }][*].b)",
            "split(\"-\", ‹T›)",
        ],
    ),
    (
        "‹M›",
        &[
            "{ a = \"b\" }",
            "{}",
            "var.m",
            "{ a = ‹T›, b = ‹T› }",
            "{ (‹T›) = ‹T› }",
            "merge(‹M›, ‹M›)",
            "tomap(‹M›)",
            "{ for x in distinct(‹L›) : x => ‹T› }",
            "{ for k, x in ‹M› : k => x if ‹B› }",
            "(‹B› ? ‹M› : ‹M›)",
        ],
    ),
];

const VARIABLES: &str = r#"
    variable "s" { type = string }
    variable "t" { type = string }
    variable "any" {}
    locals { template = "%%{for y in l}$${y}$${x}%%{endfor}" }
    variable "n" { type = number }
    variable "b" { type = bool }
    variable "l" { type = list(string) }
    variable "m" { type = map(string) }
"#;

#[derive(Clone)]
struct Tree {
    kind: usize,
    form: &'static str,
    parts: Vec<Tree>,
}

impl Tree {
    fn random(kind: usize, depth: usize, rng: &mut Rng) -> Tree {
        let form =
            rng.choice(FORMS[kind].1.iter().filter(|it| depth > 0 || !it.contains('‹')).collect::<Vec<_>>());
        let form = *form.unwrap();
        let kinds =
            form.match_indices('‹').map(|(at, _)| FORMS.iter().position(|it| form[at..].starts_with(it.0)));
        Tree { kind, form, parts: kinds.map(|kind| Tree::random(kind.unwrap(), depth - 1, rng)).collect() }
    }

    /// Replaces one part, with a new one or with one of its own parts, or swaps two.
    fn edit(&mut self, rng: &mut Rng) {
        let (kind, count) = (self.kind, self.parts.len());
        let (one, other) = (rng.usize(..count.max(1)), rng.usize(..count.max(1)));
        match rng.u8(..8) {
            0 | 1 if self.parts.get(one).is_some_and(|it| it.kind == kind) => {
                *self = self.parts.swap_remove(one)
            }
            2 if one != other && self.parts[one].kind == self.parts[other].kind => {
                self.parts.swap(one, other)
            }
            _ if count > 0 => self.parts[one].edit(rng),
            _ => *self = Tree::random(kind, rng.usize(..2), rng),
        }
    }

    /// `wrap` is given the text of each part.
    fn text(&self, wrap: &mut impl FnMut(String) -> String) -> String {
        let mut pieces = self.form.split('‹');
        let start = pieces.next().unwrap().to_owned();
        let text = pieces
            .zip(&self.parts)
            .fold(start, |text, (piece, part)| text + &part.text(wrap) + piece.split_once('›').unwrap().1);
        wrap(text)
    }
}

fn outputs(expressions: impl Iterator<Item = String>) -> String {
    expressions.enumerate().map(|(at, it)| format!("output \"o{at}\" {{\nvalue = [{it}]\n}}\n")).collect()
}

fn with_values(options: Options, rng: &mut Rng) -> Options {
    let mut word = || Value::from(["a", "b", "", "A", "a-b"][rng.usize(..5)]);
    let options = options.variable("s", word()).variable("t", word()).variable("any", word());
    let (list, map) = (Value::tuple([word(), word(), word()]), Value::object([("b", word()), ("c", word())]));
    options.variable("l", list).variable("m", map).variable("n", rng.i64(0..3)).variable("b", rng.bool())
}

fn trees(rng: &mut Rng) -> Vec<Tree> {
    (0..250).map(|_| Tree::random(rng.usize(..FORMS.len()), rng.usize(1..4), rng)).collect()
}

#[test]
fn an_edit_that_changes_a_value_for_some_input_is_listed() {
    let mut differences = 0;
    for seed in 0..4 {
        let rng = &mut Rng::with_seed(seed);
        let before = trees(rng);
        let mut after = before.clone();
        after.iter_mut().for_each(|tree| tree.edit(rng));
        let texts =
            [&before, &after].map(|all| all.iter().map(|it| it.text(&mut |it| it)).collect::<Vec<_>>());
        let sides = texts.each_ref().map(|all| side(&(outputs(all.iter().cloned()) + VARIABLES)));
        let diff = ENGINE.diff(sides[0].clone(), sides[1].clone()).wait().unwrap();
        for _ in 0..4 {
            let inputs = rng.fork();
            let plan = |side| ENGINE.evaluate(with_values(side, &mut inputs.clone())).plan().wait().unwrap();
            let [earlier, later] = sides.clone().map(plan);
            for (name, value) in earlier.outputs() {
                let other = &later.outputs()[name];
                let data = |it: &Value| it.to_string();
                if value.is_wholly_known() && other.is_wholly_known() && data(value) != data(other) {
                    let at: usize = name[1..].parse().unwrap();
                    let is_listed = diff.entries().iter().any(|it| it.address() == format!("output.{name}"));
                    assert!(
                        is_listed,
                        "seed {seed}: {} is {value}, and {} is {other}",
                        texts[0][at], texts[1][at]
                    );
                    differences += 1;
                }
            }
        }
    }
    assert!(differences > 600, "{differences}");
}

#[test]
fn moving_parts_into_locals_and_through_a_module_lists_nothing() {
    for seed in 0..4 {
        let rng = &mut Rng::with_seed(seed);
        let (trees, mut blocks) = (trees(rng), String::new());
        let before = outputs(trees.iter().map(|it| it.text(&mut |it| it)));
        let mut wrap = |text: String| {
            let name = format!("n{}", blocks.len());
            match rng.u8(..12) {
                0 | 1 => {
                    blocks += &format!("locals {{\n{name} = {text}\n}}\n");
                    format!("local.{name}")
                }
                2 => {
                    blocks += &format!("module \"{name}\" {{\nsource = \"./m\"\nv = {text}\n}}\n");
                    format!("module.{name}.v")
                }
                3 => format!("{{ k = {text} }}.k"),
                _ => text,
            }
        };
        let after = outputs(trees.iter().map(|it| it.text(&mut wrap)));
        let module = "-- m/main.tf --\nvariable \"v\" {}\noutput \"v\" { value = var.v }";
        let diff = ENGINE.diff(side(&(before + VARIABLES)), side(&(after + &blocks + VARIABLES + module)));
        let diff = diff.wait().unwrap();
        assert!(
            diff.is_unchanged(),
            "seed {seed}: {:#?} {:#?}",
            diff.entries(),
            diff.diagnostics().iter().find(|it| it.1.is_error())
        );
    }
}
