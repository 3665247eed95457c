//! Random declarations that mostly refer to one another.

use fastrand::Rng;

/// Ends the line of a `count` or `for_each`.
pub const KEYS: &str = "# keys";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Variable,
    Local,
    Resource,
    Call,
    Output,
    Provider,
    Check,
    /// `terraform`, `moved` and `import` blocks.
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Once,
    Count,
    ForEach,
}

pub struct Declaration {
    pub kind: Kind,
    pub number: usize,
    pub repeat: Repeat,
    /// Those that come earlier are the ones that it mostly reads, so that cycles come and go.
    pub rank: u32,
    pub text: String,
    pub file: &'static str,
}

pub fn one_of<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn rarely(rng: &mut Rng, odds: u8, text: impl FnOnce(&mut Rng) -> String) -> String {
    if rng.u8(..odds) == 0 { text(rng) } else { String::new() }
}

/// Some are of a provider that is not built in.
fn resource(number: usize) -> String {
    format!("{}.r{number}", if matches!(number, 3 | 6) { "acme_thing" } else { "terraform_data" })
}

fn provider(rng: &mut Rng) -> &'static str {
    one_of(rng, &["acme", "acme.a", "acme.b[0]", "acme.b[try(each.key, 1)]"])
}

pub struct Writer<'a> {
    pub all: &'a [Declaration],
    pub own: &'a Declaration,
    pub module: usize,
}

impl Writer<'_> {
    pub fn declaration(&self, rng: &mut Rng) -> String {
        let (number, value) = (self.own.number, self.expression(rng, 2));
        let rule = |rng: &mut Rng, kind: &str, subject: &str| {
            format!(
                "  {kind} {{\n    condition = {subject} != {}\n    error_message = \"Not that.\"\n  }}\n",
                rng.u8(..3)
            )
        };
        match self.own.kind {
            Kind::Variable => {
                let extras = rarely(rng, 8, |_| "  sensitive = true\n".into())
                    + &rarely(rng, 3, |rng| {
                        format!("  type = {}\n", one_of(rng, &["number", "string", "any"]))
                    })
                    + &rarely(rng, 5, |rng| rule(rng, "validation", &format!("var.v{number}")));
                format!("variable \"v{number}\" {{\n  default = {}\n{extras}}}\n", rng.u8(..3))
            }
            Kind::Local => format!("locals {{\n  l{number} = {value}\n}}\n"),
            Kind::Output => {
                let extras = rarely(rng, 3, |_| "  sensitive = true\n".into())
                    + &rarely(rng, 30, |_| "  deprecated = \"Gone.\"\n".into());
                format!("output \"o{number}\" {{\n  value = {value}\n{extras}{}}}\n", self.depends_on(rng))
            }
            Kind::Resource => {
                let (header, subject) = (resource(number).replace('.', "\" \""), self.expression(rng, 0));
                let extras = rarely(rng, 6, |rng| {
                    format!("  lifecycle {{\n{}}}\n", rule(rng, "precondition", &subject))
                }) + &rarely(rng, 8, |_| {
                    format!("  provisioner \"local-exec\" {{\n    command = \"x${{{subject}}}\"\n  }}\n")
                });
                let extras = extras
                    + &rarely(rng, if header.starts_with("acme") { 3 } else { 99 }, |rng| {
                        format!("  provider = {}\n", provider(rng))
                    });
                let (repeat, input) = (self.repeat(rng), self.of_instance(value, rng));
                format!(
                    "resource \"{header}\" {{\n  input = {input}\n{repeat}{}{extras}}}\n",
                    self.depends_on(rng)
                )
            }
            Kind::Call => {
                let source = match rng.u8(..20) {
                    0 => "./nowhere",
                    1 | 2 => ["./child/inner", "./inner"][self.module],
                    _ => ["./child", "./inner"][self.module],
                };
                let second = rarely(rng, 2, |rng| format!("  v1 = {}\n", self.expression(rng, 1)))
                    + &rarely(rng, 12, |_| "  v2 = 1\n".into())
                    + &rarely(rng, 8, |rng| format!("  providers = {{ acme = {} }}\n", provider(rng)));
                let (repeat, first, waits) =
                    (self.repeat(rng), self.of_instance(value, rng), self.depends_on(rng));
                format!(
                    "module \"m{number}\" {{\n  source = \"{source}\"\n  v0 = {first}\n{second}{repeat}{waits}}}\n"
                )
            }
            Kind::Provider => {
                let alias =
                    ["", "  alias = \"a\"\n", "  alias = \"b\"\n  for_each = { 0 = 0, 1 = 1 }\n"][number % 3];
                format!("provider \"acme\" {{\n  region = {value}\n{alias}}}\n")
            }
            Kind::Check => {
                format!("check \"c{number}\" {{\n{}}}\n", rule(rng, "assert", &format!("({value})")))
            }
            Kind::Other => match number {
                0 => {
                    let entry = one_of(
                        rng,
                        &["source = \"hashicorp/acme\"", "source = \"other/acme\"", "version = \">= 1\""],
                    );
                    format!("terraform {{\n  required_providers {{\n    acme = {{ {entry} }}\n  }}\n}}\n")
                }
                5 => format!("import {{\n  to = module.m0.{}\n  id = \"i\"\n}}\n", resource(rng.usize(..7))),
                6 => format!("removed {{\n  from = {}\n}}\n", resource(rng.usize(..7))),
                1 | 2 => format!(
                    "moved {{\n  from = {}[0]\n  to = terraform_data.new{number}\n}}\n",
                    resource(number)
                ),
                _ => format!(
                    "import {{\n  to = {}[1]\n  id = \"i${{{value}}}\"\n}}\n",
                    resource(rng.usize(..3))
                ),
            },
        }
    }

    pub fn repeat(&self, rng: &mut Rng) -> String {
        let count =
            if rng.bool() { rng.u8(..4).to_string() } else { format!("({}) % 3", self.expression(rng, 0)) };
        match self.own.repeat {
            Repeat::Once => String::new(),
            Repeat::Count => format!("  count = {count} {KEYS}\n"),
            Repeat::ForEach => {
                let (skipped, odd, value) = (rng.u8(..6), rng.u8(..4), self.expression(rng, 0));
                format!(
                    "  for_each = {{ for n in range({count} + 1) : n => (n == {odd} ? {value} : 1) if n != {skipped} }} {KEYS}\n"
                )
            }
        }
    }

    fn of_instance(&self, value: String, rng: &mut Rng) -> String {
        match self.own.repeat {
            Repeat::Count if rng.bool() => format!("({value}) + count.index"),
            Repeat::ForEach if rng.bool() => format!("({value}) + each.value"),
            _ => value,
        }
    }

    fn depends_on(&self, rng: &mut Rng) -> String {
        rarely(rng, 5, |rng| {
            let Some(other) = self.other(rng).filter(|it| matches!(it.kind, Kind::Resource | Kind::Call))
            else {
                return String::new();
            };
            let key = if other.repeat == Repeat::Count && rng.bool() { "[1]" } else { "" };
            format!("  depends_on = [{}{key}]\n", other.name())
        })
    }

    fn other(&self, rng: &mut Rng) -> Option<&Declaration> {
        let may_loop = rng.u8(..10) == 0;
        let is_readable = |it: &&Declaration| {
            matches!(it.kind, Kind::Variable | Kind::Local | Kind::Resource | Kind::Call)
                && (may_loop || it.rank < self.own.rank)
        };
        rng.choice(Vec::from_iter(self.all.iter().filter(is_readable)))
    }

    /// Mostly a small number.
    pub fn expression(&self, rng: &mut Rng, depth: u8) -> String {
        let part = |rng: &mut Rng| self.expression(rng, depth - 1);
        match rng.u8(if depth == 0 { 0..12 } else { 0..24 }) {
            0 => rng.u8(..3).to_string(),
            1 if rng.bool() => {
                one_of(rng, &["tonumber(file(\"note.txt\"))", "length(fileset(\".\", \"*.txt\"))"]).into()
            }
            1 if rng.bool() => {
                one_of(rng, &["try(local.l5, 0)", "var.v2", "terraform_data.r4.input", "module.m2.o0"]).into()
            }
            1..12 => self.other(rng).map_or("1".into(), |other| other.reference(rng)),
            12..15 => format!("{} + {}", part(rng), part(rng)),
            15..18 => format!("({} > 1 ? {} : {})", part(rng), part(rng), part(rng)),
            18..20 => format!("min({}, 1)", part(rng)),
            20 => format!("sensitive({})", part(rng)),
            21 => format!("try({}, 0)", part(rng)),
            22 => format!("[1, 2][{}]", part(rng)),
            _ => format!("length([{}])", part(rng)),
        }
    }
}

impl Declaration {
    fn name(&self) -> String {
        match self.kind {
            Kind::Variable => format!("var.v{}", self.number),
            Kind::Local => format!("local.l{}", self.number),
            Kind::Call => format!("module.m{}", self.number),
            _ => resource(self.number),
        }
    }

    fn reference(&self, rng: &mut Rng) -> String {
        let (name, attribute) = match self.kind {
            Kind::Resource => {
                (self.name(), one_of(rng, &["input", "input", "input", "input", "input", "id", "nothing"]))
            }
            Kind::Call => (self.name(), one_of(rng, &["o0", "o0", "o1", "o1", "o2"])),
            _ => return self.name(),
        };
        match (self.repeat, rng.u8(..4)) {
            (_, 0) => format!("length({name})"),
            (Repeat::Once, _) => format!("{name}.{attribute}"),
            (Repeat::Count, 1) => format!("sum(concat([0], {name}[*].{attribute}))"),
            (_, 2) => format!("length([for it in {name} : it.{attribute}])"),
            _ => format!("try({name}[0].{attribute}, 0)"),
        }
    }
}
