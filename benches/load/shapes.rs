//! Workloads of about `n` nodes. All use only `terraform_data`, so that the peers can plan them too.

use std::fmt::Write;

use tempfile::TempDir;

pub struct Workload {
    pub files: Vec<(String, String)>,
    /// What the output `check` must be; `None` if the answer is one cycle.
    pub answer: Option<usize>,
}

pub struct Shape {
    pub name: &'static str,
    pub build: fn(usize) -> Workload,
}

pub const SHAPES: [Shape; 11] = [
    Shape { name: "pairs", build: pairs },
    Shape { name: "chain", build: chain },
    Shape { name: "blocks", build: blocks },
    Shape { name: "modules", build: modules },
    Shape { name: "lookup", build: lookup },
    Shape { name: "splat", build: splat },
    Shape { name: "barrier", build: barrier },
    Shape { name: "variables", build: variables },
    Shape { name: "layers", build: layers },
    Shape { name: "siblings", build: siblings },
    Shape { name: "ring", build: ring },
];

pub fn named(names: &[&str]) -> impl Iterator<Item = &'static Shape> {
    SHAPES.iter().filter(|shape| names.contains(&shape.name))
}

impl Workload {
    fn new(main: String, check: &str, answer: usize) -> Workload {
        let main = format!("{main}output \"check\" {{\n  value = {check}\n}}\n");
        Workload { files: vec![("main.tf".into(), main)], answer: Some(answer) }
    }

    fn with(mut self, path: impl Into<String>, text: String) -> Workload {
        self.files.push((path.into(), text));
        self
    }

    pub fn write(&self) -> TempDir {
        let directory = tempfile::tempdir().unwrap();
        for (name, text) in &self.files {
            let path = directory.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        directory
    }
}

fn block(header: &str, lines: &[&str]) -> String {
    lines.iter().fold(format!("{header} {{\n"), |text, line| text + "  " + line + "\n") + "}\n"
}

fn data(name: &str, lines: &[&str]) -> String {
    block(&format!("resource \"terraform_data\" \"{name}\""), lines)
}

/// Half the nodes, each holding its own index.
fn sources(n: usize) -> (usize, String) {
    (n / 2, data("source", &[&format!("count = {}", n / 2), "input = count.index"]))
}

fn locals(n: usize, value: impl Fn(usize) -> String) -> String {
    (0..n).fold("locals {\n".to_owned(), |mut text, at| {
        writeln!(text, "  l{at} = {}", value(at)).unwrap();
        text
    }) + "}\n"
}

/// Each reader takes the source with its own index.
pub fn pairs(n: usize) -> Workload {
    let (half, main) = sources(n);
    let reader =
        data("reader", &[&format!("count = {half}"), "input = terraform_data.source[count.index].input + 2"]);
    Workload::new(main + &reader, "sum(terraform_data.reader[*].input)", half * (half + 3) / 2)
}

/// One long line of locals, in one large file.
pub fn chain(n: usize) -> Workload {
    let main = locals(n, |at| if at == 0 { "2".into() } else { format!("local.l{} + 2", at - 1) });
    Workload::new(main, &format!("local.l{}", n - 1), 2 * n)
}

/// Generated code: a block for each resource, 500 to a file, that form a binary tree.
pub fn blocks(n: usize) -> Workload {
    let node = |at: usize| {
        let level = if at == 1 { "0".into() } else { format!("terraform_data.n{}.input.level + 1", at / 2) };
        let (level, label) =
            (format!("  level  = {level}"), format!("  label  = format(\"%s/%06d\", local.site, {at})"));
        let labels = format!("  labels = merge(local.labels, {{ Number = \"{at}\" }})");
        data(&format!("n{at}"), &["input = {", &level, &label, &labels, "}"])
    };
    let main = block("locals", &["site = \"north\"", "labels = { Owner = \"ops\", Tier = \"gold\" }"]);
    let workload = Workload::new(main, &format!("terraform_data.n{n}.input.level"), n.ilog2() as usize);
    let file = |first: usize| (first..=n.min(first + 499)).map(node).collect();
    (1..=n).step_by(500).fold(workload, |workload, first| workload.with(format!("n{first}.tf"), file(first)))
}

/// Two calls of a module of ten nodes, of which the second reads the first by key.
pub fn modules(n: usize) -> Workload {
    let count = (n / 20).max(1);
    let keys: Vec<_> = (0..count).map(|at| format!("k{at}")).collect();
    let call = |name: &str, offset: &str| {
        let lines = [
            "source = \"./zone\"",
            "for_each = local.keys",
            "label = each.key",
            &format!("offset = {offset}"),
        ];
        block(&format!("module \"{name}\""), &lines)
    };
    let main = block("locals", &[&format!("keys = toset(split(\" \", \"{}\"))", keys.join(" "))]);
    let main = main + &call("near", "1") + &call("far", "module.near[each.key].size");
    let zone = [
        block("variable \"label\"", &["type = string"]),
        block("variable \"offset\"", &["type = number"]),
        block(
            "locals",
            &[
                "labels = { Label = upper(var.label), Digest = substr(sha1(var.label), 0, 6) }",
                "ranges = [for at in range(3) : cidrsubnet(\"172.16.0.0/12\", 8, at)]",
            ],
        ),
        data("hub", &["input = local.labels"]),
        data(
            "spoke",
            &[
                "count = length(local.ranges)",
                "input = { hub = terraform_data.hub.id, range = local.ranges[count.index] }",
            ],
        ),
        block("output \"size\"", &["value = var.offset + length(terraform_data.spoke)"]),
        block("output \"spokes\"", &["value = terraform_data.spoke[*].id"]),
    ];
    Workload::new(main, "sum([for zone in module.far : zone.size])", count * 7)
        .with("zone/main.tf", zone.concat())
}

/// Each reader looks itself up in two locals that hold all the sources.
fn lookup(n: usize) -> Workload {
    let (half, main) = sources(n);
    let tables = block(
        "locals",
        &[
            "table = { for at, it in terraform_data.source : \"row${at}\" => { id = it.id, at = it.input } }",
            "column = terraform_data.source[*].id",
        ],
    );
    let input =
        "input = { at = lookup(local.table, each.key).at, id = element(local.column, each.value.at) }";
    let main = main + &tables + &data("reader", &["for_each = local.table", input]);
    Workload::new(main, "sum([for it in terraform_data.reader : it.input.at])", half * (half - 1) / 2)
}

/// Each reader takes one element of a splat over all the sources.
fn splat(n: usize) -> Workload {
    let (half, main) = sources(n);
    let reader = data(
        "reader",
        &[&format!("count = {half}"), "input = element(terraform_data.source[*].input, count.index)"],
    );
    Workload::new(main + &reader, "sum(terraform_data.reader[*].input)", half * (half - 1) / 2)
}

/// Each reader depends on all the sources.
fn barrier(n: usize) -> Workload {
    let count = format!("count = {}", n / 2);
    let reader = [&count, "input = length(terraform_data.source)", "depends_on = [terraform_data.source]"];
    Workload::new(
        data("source", &[&count]) + &data("reader", &reader),
        "terraform_data.reader[0].input",
        n / 2,
    )
}

/// A block for each call of a module with 60 variables, nearly all left at their defaults.
fn variables(n: usize) -> Workload {
    let count = (n / 62).max(1);
    let call = |at| block(&format!("module \"c{at}\""), &["source = \"./options\"", &format!("o1 = {at}")]);
    let declared: String = (1..=60).map(|at| format!("variable \"o{at}\" {{ default = {at} }}\n")).collect();
    Workload::new((1..=count).map(call).collect(), &format!("module.c{count}.ends"), count + 60)
        .with("options/main.tf", declared + &block("output \"ends\"", &["value = var.o1 + var.o60"]))
}

/// Modules of 50 instances, each of which depends on the module before.
fn layers(n: usize) -> Workload {
    let count = (n / 52).max(1);
    let call = |at: usize| {
        let before = if at == 1 { String::new() } else { format!("module.t{}", at - 1) };
        block(&format!("module \"t{at}\""), &["source = \"./tier\"", &format!("depends_on = [{before}]")])
    };
    let tier = data("member", &["count = 50"])
        + &block("output \"members\"", &["value = length(terraform_data.member)"]);
    Workload::new((1..=count).map(call).collect(), &format!("module.t{count}.members"), 50)
        .with("tier/main.tf", tier)
}

/// Each instance reads the one before it, which the peers refuse.
fn siblings(n: usize) -> Workload {
    let input = "input = count.index == 0 ? 2 : terraform_data.link[count.index - 1].input + 2";
    Workload::new(
        data("link", &[&format!("count = {n}"), input]),
        &format!("terraform_data.link[{}].input", n - 1),
        2 * n,
    )
}

/// One cycle through all the locals.
fn ring(n: usize) -> Workload {
    Workload {
        files: vec![("main.tf".into(), locals(n, |at| format!("local.l{}", (at + 1) % n)))],
        answer: None,
    }
}
