//! A secret is planted in random configurations, with and without mistakes, and looked for in all that people read.

use fastrand::Rng;

use crate::program::Folder;

const SECRET: &str = "hunter2";

/// Ways in, each with the reference that reads it. `LITERAL` is the secret, and `_N` keeps names apart.
const SOURCES: [(&str, &str); 14] = [
    ("variable \"v_N\" {\n default = LITERAL\n sensitive = true\n}", "var.v_N"),
    ("variable \"v_N\" {\n ephemeral = true\n type = string\n default = LITERAL\n}", "var.v_N"),
    ("variable \"v_N\" {\n sensitive = true\n type = number\n default = LITERAL\n}", "var.v_N"),
    ("locals { s_N = sensitive(LITERAL) }", "local.s_N"),
    ("locals { s_N = sensitive({ (LITERAL) = [LITERAL] }) }", "local.s_N"),
    ("resource \"a_db\" \"r_N\" { password = LITERAL }", "a_db.r_N.password"),
    ("resource \"a_db\" \"r_N\" {\n name = \"n\"\n private_key = [LITERAL]\n}", "a_db.r_N.private_key[0]"),
    ("resource \"a_db\" \"r_N\" { token = tonumber(var.plain) }", "a_db.r_N.token"),
    ("resource \"a_db\" \"r_N\" { password_wo = var.plain }", "a_db.r_N.password_wo"),
    ("resource \"a_db\" \"r_N\" {\n login {\n client_secret = \"x${var.plain}\"\n }\n}", "a_db.r_N"),
    ("resource \"a_secret\" \"r_N\" { data = { a = LITERAL } }", "a_secret.r_N.data.a"),
    ("provider \"p_N\" { api_key = LITERAL }\nresource \"p_N_x\" \"r\" { provider = p_N }", "p_N_x.r"),
    ("module \"m_N\" {\n source = \"./m\"\n given = LITERAL\n}", "module.m_N.back"),
    ("module \"m_N\" {\n source = \"./m\"\n givne = LITERAL\n}", "module.m_N.back"),
];

const MODULE: &str = r#"
variable "given" {
  sensitive = true
  validation {
    condition     = length(var.given) < 8
    error_message = "${var.given} is long."
  }
}
output "back" { value = var.given }
"#;

const LITERALS: [&str; 4] =
    ["\"hunter2\"", "\"hunter2 and more\"", "\"${\"a\"}hunter2\"", "<<-E\n  hunter2\n  E\n"];
const MISTAKEN_LITERALS: [&str; 7] = [
    "hunter2",
    "\"hunter2",
    "\"hunter2\" +",
    "\"hunter2\" + 1",
    "\"a\"hunter2",
    "tonumber(\"hunter2\")",
    "'hunter2'",
];

/// Some fail, depending on what `X` is.
const USES: [&str; 22] = [
    "\"a${X}b\"",
    "[X, 1]",
    "{ a = X, b = uuid() }",
    "{ (X) = 1 }",
    "jsonencode(X)",
    "toset([X])",
    "tomap({ a = X })",
    "keys(X)",
    "merge(X, {})",
    "format(\"%v\", X)",
    "coalesce(X)",
    "try(X, 1)",
    "(true ? X : null)",
    "[for k, v in X : k]",
    "{ for v in [X, X] : v => 1 }",
    "[for v in [X] : tonumber(v)]",
    "(X + 1)",
    "{ a = 1 }[X]",
    "X.missing",
    "jsondecode(X)",
    "file(X)",
    "cidrhost(X, 1)",
];

/// Ways out, each with the address to ask about. `local.l_N` holds what was made from the secret.
const SINKS: [(&str, &str); 8] = [
    ("locals { j_N = jsonencode(local.l_N) }", "local.j_N"),
    ("output \"o_N\" { value = local.l_N }", "output.o_N"),
    ("resource \"terraform_data\" \"d_N\" { input = local.l_N }", "terraform_data.d_N.input"),
    ("resource \"a_vm\" \"d_N\" { user_data = local.l_N }", "a_vm.d_N.user_data"),
    ("resource \"a_vm\" \"d_N\" { count = local.l_N }", "a_vm.d_N"),
    ("locals { c_N = [local.l_N, local.c_N] }", "local.c_N"),
    ("module \"n_N\" {\n source = \"./m\"\n given = local.l_N\n}", "module.n_N.var.given"),
    (
        "check \"c_N\" {\n assert {\n condition = path.root == \"\"\n error_message = local.l_N\n }\n}",
        "local.l_N",
    ),
];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// One file's text, and what to ask about.
fn planted(random: &mut Rng, number: usize) -> (String, [String; 2]) {
    let (source, reference) = SOURCES[number % SOURCES.len()];
    let literal =
        if random.u8(..4) == 0 { pick(random, &MISTAKEN_LITERALS) } else { pick(random, &LITERALS) };
    let made = (0..random.usize(..3))
        .fold(reference.to_owned(), |inner, _| pick(random, &USES).replace('X', &inner));
    let (sink, address) = pick(random, &SINKS);
    let text = format!("{}\nlocals {{ l_N = {made} }}\n{sink}\n", source.replace("LITERAL", literal));
    let numbered = |text: &str| text.replace("_N", &format!("_{number}"));
    (numbered(&text), [reference, address].map(numbered))
}

#[test]
fn a_planted_secret_shows_nowhere() {
    let seeds = std::env::var("NIGARI_SEEDS").map_or(8, |count| count.parse().unwrap());
    let mut withheld = 0;
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let mut folder =
            Folder::new("variable \"plain\" {\n  default = \"hunter2\"\n}").with("m/main.tf", MODULE);
        let (mut all, mut asked) = (String::new(), Vec::new());
        for number in 0..SOURCES.len() {
            let (text, addresses) = planted(&mut random, number);
            folder = folder.with(&format!("{number}.tf"), &text);
            all += &text;
            asked.extend(addresses);
        }
        let mut commands = vec![vec!["plan", "-vv"], vec!["validate", "--json"], vec!["console"]];
        commands.extend(
            [pick(&mut random, &["dot", "mermaid", "json"]), "html"].map(|it| vec!["graph", "--format", it]),
        );
        for address in random.choose_multiple(&asked, 8) {
            commands.push(
                [&["why", address.as_str()][..], pick(&mut random, &[&[][..], &[], &["--json"]])].concat(),
            );
        }
        for command in commands {
            let ran = folder.pipe(&asked.join("\n"), &[&command[..], &["--trace", "trace.json"]].concat());
            let shown = ran.transcript() + &folder.read("trace.json");
            let leaks = Vec::from_iter(shown.lines().filter(|line| line.contains(SECRET)));
            assert!(leaks.is_empty() && ran.status < Some(2), "seed {seed}, {command:?}: {leaks:#?}\n{all}");
            withheld += shown.matches("(hidden)").count().min(shown.matches("(sensitive)").count());
        }
    }
    assert!(withheld > 10, "the secrets did not get as far as the output");
}

#[test]
fn a_planted_secret_that_changes_shows_in_no_diff() {
    let seeds = std::env::var("NIGARI_SEEDS").map_or(4, |count| count.parse().unwrap());
    let mut withheld = 0;
    for seed in 0..seeds {
        let (mut random, mut folder, mut all) = (Rng::with_seed(seed), Folder::empty(), String::new());
        // Each is a stack, so that one's mistake does not hide the others' changes.
        for number in 0..SOURCES.len() {
            let mut text = || {
                format!(
                    "variable \"plain\" {{\n  default = \"hunter2\"\n}}\n{}",
                    planted(&mut random, number).0
                )
            };
            let before = text();
            let after = if seed % 2 == 0 { before.clone() } else { text() }.replace(SECRET, "hunter2b");
            for (side, text) in [("old", before), ("new", after)] {
                folder = folder.with(&format!("{side}/{number}/main.tf"), &text);
                folder = folder.with(&format!("{side}/{number}/m/main.tf"), MODULE);
                all += &text;
            }
        }
        for format in ["text", "json", "markdown", "html"] {
            let shown = folder.run(&["diff", "--recursive", "old", "new", "--format", format]).transcript();
            let leaks = Vec::from_iter(shown.split(['\n', '{']).filter(|part| part.contains(SECRET)));
            assert!(leaks.is_empty(), "seed {seed}, {format}: {leaks:#?}\n{all}");
            withheld += shown.matches("(hidden)").count().min(shown.matches("(sensitive)").count());
        }
    }
    assert!(withheld > 10, "the secrets did not get as far as the output");
}
