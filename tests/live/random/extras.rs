//! What only a state, a `Glue` or a diff makes anything of: lifecycles, moves, imports, reads and remote modules.

use std::collections::BTreeMap;

use fastrand::Rng;

const FOLDERS: [&str; 2] = ["", "child/"];

/// For the blocks `x0` to `x2`, where `#` is another one's number.
const LIFECYCLES: [&str; 8] = [
    "",
    "create_before_destroy = true",
    "create_before_destroy = var.v0 == 1",
    "prevent_destroy = var.v0 == 1",
    "destroy = false",
    "ignore_changes = [input]",
    "replace_triggered_by = [terraform_data.r#]",
    "replace_triggered_by = [terraform_data.x#, terraform_data.r#[0].input]",
];

/// Each is in the text in one of its forms, where `#` is a small number.
const BLOCKS: [&[&str]; 7] = [
    &[
        "",
        "moved {\n  from = terraform_data.x#\n  to = terraform_data.r4\n}",
        "moved {\n  from = terraform_data.r4\n  to = terraform_data.x#[1]\n}",
    ],
    &["", "removed {\n  from = acme_thing.gone\n  lifecycle {\n    destroy = # > 0\n  }\n}"],
    &[
        "data \"acme_facts\" \"d\" {\n  input = terraform_data.x#\n}",
        "data \"acme_facts\" \"d\" {\n  input = local.l#\n}",
        "data \"acme_facts\" \"d\" {}",
    ],
    &["locals {\n  read = try(data.acme_facts.d.read, #)\n}"],
    &["", "module \"far\" {\n  source = \"a/b/c\"\n  version = \"1.#.0\"\n  given = local.l#\n}"],
    &["", "import {\n  to = terraform_data.x#\n  id = \"i${var.v0}\"\n}"],
    &["", "terraform {\n  backend \"local\" {\n    path = \"#\"\n  }\n}"],
];

/// The others stand only in the root module.
const IN_ANY_MODULE: usize = 4;

/// A file in the root module and one in its child, block by block.
pub struct Extras([Vec<String>; 2]);

fn numbered(text: &str, rng: &mut Rng) -> String {
    text.replace("# > 0", ["true", "false"][rng.usize(..2)]).replace('#', &rng.u8(..3).to_string())
}

fn block(at: usize, rng: &mut Rng) -> String {
    if let Some(forms) = at.checked_sub(3).map(|at| BLOCKS[at]) {
        return numbered(forms[rng.usize(..forms.len())], rng) + "\n";
    }
    let mut one_of = |texts: &[&str]| numbered(texts[rng.usize(..texts.len())], rng);
    let repeat =
        if at == 2 { one_of(&["count = #", "count = local.read", "count = var.v0"]) } else { String::new() };
    let input = one_of(&["#", "local.l#", "local.read", "terraform_data.r#"]);
    let (replaces, lifecycle) = (one_of(&["null", "null", "#", "terraform_data.x0.id"]), one_of(&LIFECYCLES));
    let replaces = if at == 0 && replaces.contains("x0") { "1" } else { &replaces };
    format!(
        "resource \"terraform_data\" \"x{at}\" {{\n  {repeat}\n  input = {input}\n  triggers_replace = {replaces}\n  \
         lifecycle {{\n    {lifecycle}\n  }}\n}}\n"
    )
}

impl Extras {
    pub fn random(rng: &mut Rng) -> Extras {
        Extras([BLOCKS.len(), IN_ANY_MODULE].map(|others| (0..3 + others).map(|at| block(at, rng)).collect()))
    }

    pub fn edit(&mut self, rng: &mut Rng) {
        let blocks = &mut self.0[rng.usize(..2)];
        let at = if rng.bool() { rng.usize(..3) } else { rng.usize(..blocks.len()) };
        blocks[at] = match rng.u8(..6) {
            0 => format!("# above\n{}", blocks[at]),
            1 => blocks[at].replacen(" {", "  {", 1),
            _ => block(at, rng),
        };
    }

    pub fn added_to(&self, mut files: BTreeMap<String, String>) -> BTreeMap<String, String> {
        files.extend(
            FOLDERS.iter().zip(&self.0).map(|(folder, blocks)| (format!("{folder}x.tf"), blocks.concat())),
        );
        files
    }
}
