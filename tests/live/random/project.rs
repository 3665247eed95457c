//! A root module, a child and a grandchild, and random edits of them.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::text::{Declaration, KEYS, Kind, Repeat, Writer, one_of, rarely};

const FOLDERS: [&str; 3] = ["", "child/", "child/inner/"];

const USUAL: [(Kind, usize); 5] =
    [(Kind::Variable, 2), (Kind::Local, 4), (Kind::Resource, 4), (Kind::Call, 2), (Kind::Output, 2)];

pub struct Project {
    modules: [Vec<Declaration>; 3],
    others: BTreeMap<String, String>,
}

impl Project {
    pub fn random(rng: &mut Rng) -> Project {
        let mut project =
            Project { modules: Default::default(), others: [("note.txt".into(), "1".into())].into() };
        for module in 0..3 {
            for (kind, count) in USUAL.into_iter().filter(|(kind, _)| *kind != Kind::Call || module < 2) {
                (0..count - usize::from(kind == Kind::Call && module == 1))
                    .for_each(|it| project.add(module, kind, it, rng));
            }
            (0..project.modules[module].len()).for_each(|at| project.rewrite(module, at, rng));
        }
        project
    }

    pub fn files(&self) -> BTreeMap<String, String> {
        let mut files = self.others.clone();
        for (folder, declarations) in FOLDERS.iter().zip(&self.modules) {
            for it in declarations {
                *files.entry(format!("{folder}{}", it.file)).or_default() += &it.text;
            }
        }
        files
    }

    pub fn edit(&mut self, rng: &mut Rng) {
        let module = one_of(rng, &[0, 0, 1, 1, 2]);
        let count = self.modules[module].len();
        let at = rng.usize(..count);
        let Declaration { kind, number, ref mut text, .. } = self.modules[module][at];
        match rng.u8(..54) {
            0..3 => text.insert_str(0, "# above\n"),
            3..6 => *text = text.replacen(" = ", " = /* within */ ", 1),
            6..9 => {
                self.modules[module][at].file = one_of(rng, &["a.tf", "b.tf"]);
                self.modules[module].swap(at, rng.usize(..count));
            }
            9..12 | 40..45 => {
                let kinds = [
                    Kind::Variable,
                    Kind::Local,
                    Kind::Resource,
                    Kind::Output,
                    Kind::Provider,
                    Kind::Check,
                    Kind::Other,
                    Kind::Call,
                ];
                let kind = one_of(rng, &kinds[..if module < 2 { 8 } else { 7 }]);
                let number = rng.usize(..if kind == Kind::Provider { 3 } else { 7 });
                if !self.modules[module].iter().any(|it| (it.kind, it.number) == (kind, number)) {
                    self.add(module, kind, number, rng);
                    self.rewrite(module, count, rng);
                }
            }
            12 | 45..48 if count > 8 && (kind != Kind::Variable || number > 1) => {
                _ = self.modules[module].remove(at)
            }
            48 if kind != Kind::Variable => {
                let number = rng.usize(..7);
                if !self.modules[module].iter().any(|it| (it.kind, it.number) == (kind, number)) {
                    self.modules[module][at].number = number;
                    self.rewrite(module, at, rng);
                }
            }
            49..54 => {
                let all = &self.modules[module];
                let Some(at) =
                    rng.choice(Vec::from_iter((0..count).filter(|at| all[*at].text.contains(KEYS))))
                else {
                    return;
                };
                let line = Writer { all, own: &all[at], module }.repeat(rng);
                let lines = all[at].text.split_inclusive('\n');
                self.modules[module][at].text =
                    lines.map(|it| if it.contains(KEYS) { &line } else { it }).collect();
            }
            13 => {
                self.modules[module][at].repeat =
                    one_of(rng, &[Repeat::Once, Repeat::Count, Repeat::ForEach]);
                self.rewrite(module, at, rng);
            }
            14..18 => {
                let digit = rng.u8(..3);
                let (path, text) = match rng.u8(..6) {
                    0 | 1 => (
                        "terraform.tfvars",
                        format!("{}v1 = {}\n", "\n".repeat(digit.into()), one_of(rng, &["1", "[]"])),
                    ),
                    2 => ("child/override.tf", format!("locals {{\n  l0 = {digit}\n}}\n")),
                    3 => {
                        ("c.tf.json", format!(r#"{{"output": {{"j": {{"value": "${{local.l{digit}}}"}}}}}}"#))
                    }
                    _ => ("note.txt", digit.to_string()),
                };
                match rng.u8(..4) {
                    0 => self.others.remove(path),
                    _ => self.others.insert(path.into(), text),
                };
            }
            18 if rng.bool() => *text = text.replacen(" = ", " = * ", 1),
            19..22 => {
                let is_broken = |it: &Declaration| it.text.contains(" * ") && it.text.contains("= ");
                for module in 0..3 {
                    let broken = self.modules[module].iter().position(is_broken);
                    broken.into_iter().for_each(|at| self.rewrite(module, at, rng));
                }
            }
            22..36 if kind == Kind::Call => {
                let all = &self.modules[module];
                let value = Writer { all, own: &all[at], module }.expression(rng, 1);
                let line = rarely(rng, 2, |_| format!("  v1 = {value}\n"));
                let lines = all[at].text.split_inclusive('\n').filter(|it| !it.starts_with("  v1 = "));
                self.modules[module][at].text =
                    String::from_iter(lines).replacen("{\n", &format!("{{\n{line}"), 1);
            }
            22..27 => *text = text.replacen(" 1", " 2", 1).replacen(" 0", " 1", 1),
            _ => self.rewrite(module, at, rng),
        }
    }

    fn add(&mut self, module: usize, kind: Kind, number: usize, rng: &mut Rng) {
        let repeat = one_of(rng, &[Repeat::Once, Repeat::Once, Repeat::Count, Repeat::ForEach]);
        let rank = match kind {
            Kind::Variable => 0,
            Kind::Output | Kind::Check => u32::MAX,
            _ => rng.u32(1..),
        };
        let file = one_of(rng, &["a.tf", "b.tf"]);
        self.modules[module].push(Declaration { kind, number, repeat, rank, text: String::new(), file });
    }

    fn rewrite(&mut self, module: usize, at: usize, rng: &mut Rng) {
        let all = &self.modules[module];
        self.modules[module][at].text = Writer { all, own: &all[at], module }.declaration(rng);
    }
}
