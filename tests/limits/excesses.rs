//! Input that is past a limit, however the limit is set within reason.

pub struct Excess {
    pub name: &'static str,
    /// What its diagnostic calls the limit.
    pub limit: &'static str,
    pub files: Vec<(String, String)>,
}

fn excess(name: &'static str, limit: &'static str, main: String) -> Excess {
    Excess { name, limit, files: vec![("main.tf".into(), main)] }
}

fn with(mut excess: Excess, path: &str, text: String) -> Excess {
    excess.files.push((path.into(), text));
    excess
}

fn output(expression: &str) -> String {
    format!("output \"o\" {{\n  value = {expression}\n}}\n")
}

fn instances(count: usize, input: &str) -> String {
    format!("resource \"terraform_data\" \"r\" {{\n  count = {count}\n  input = {input}\n}}\n")
}

/// Locals each of which is `step`, with `@` standing for the one before.
fn repeated(count: usize, first: &str, step: &str) -> String {
    let local = |at| format!("  l{at} = {}\n", step.replace('@', &format!("local.l{}", at - 1)));
    format!(
        "locals {{\n  l0 = {first}\n{}}}\n{}",
        (1..=count).map(local).collect::<String>(),
        output(&format!("length(local.l{count})"))
    )
}

fn nested(open: &str, inside: &str, close: &str) -> String {
    format!("{}{inside}{}", open.repeat(100_000), close.repeat(100_000))
}

/// The inputs that pass a limit on a total have `1 / shrink` of the instances, or of the text, that their names say.
pub fn all(shrink: usize) -> Vec<Excess> {
    let text = |start: &str| format!(r#"format("%s%{}s", {start}, "")"#, 50_000_000 / shrink);
    let (depth, size) = ("nesting depth", "value size");
    let reading = |function: &str| output(&format!("{function}(file(\"data\"))"));
    let loops = |body: &str| {
        output(&format!("[for a in range(1024) : [for b in range(1024) : [for c in range(1024) : {body}]]]"))
    };
    let aliases = (1..40).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}, *a{0}]\n", at - 1));
    let call = |name: &str, source: String| format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n");
    let tower = |name, limit, floors: usize, calls: &[&str]| {
        let floor = |at: usize| calls.iter().map(|name| call(name, format!("../m{}", at + 1))).collect();
        let top =
            with(excess(name, limit, call("a", "./m0".into())), &format!("m{floors}/main.tf"), String::new());
        (0..floors).fold(top, |excess, at| with(excess, &format!("m{at}/main.tf"), floor(at)))
    };
    vec![
        excess("`count = 1e9`", "node", "resource \"terraform_data\" \"r\" {\n  count = 1e9\n}\n".into()),
        with(
            excess(
                "`count = 1e5` inside `count = 1e5`",
                "node",
                call("a", "./m".into()).replace('}', "  count = 1e5\n}"),
            ),
            "m/main.tf",
            "resource \"terraform_data\" \"r\" {\n  count = 1e5\n}\n".into(),
        ),
        tower("modules that each call the next twice, 40 deep", "node", 40, &["a", "b"]),
        tower("modules 100 deep", "module depth", 100, &["a"]),
        excess("100,000 nested brackets", depth, output(&nested("[", "", "]"))),
        excess("100,000 nested templates", depth, output(&nested("\"${", "1", "}\""))),
        excess("100,000 operators in a chain", depth, output(&nested("1 + ", "1", ""))),
        excess(
            "a type 100,000 deep",
            depth,
            format!("variable \"v\" {{\n  default = null\n  type = {}\n}}\n", nested("list(", "any", ")")),
        ),
        excess("a value wrapped through 5,000 locals", depth, repeated(5000, "1", "[@]")),
        with(excess("JSON 100,000 deep", depth, reading("jsondecode")), "data", nested("[", "", "]")),
        with(excess("YAML 100,000 deep", depth, reading("yamldecode")), "data", nested("- ", "1", "")),
        with(
            excess("a template that includes itself", depth, output("templatefile(\"t\", {})")),
            "t",
            "${templatefile(\"t\", {})}x".into(),
        ),
        excess("a tuple doubled through 60 locals", size, repeated(60, "1", "[@, @]")),
        excess("a list doubled through 60 locals", size, repeated(60, "[1]", "concat(@, @)")),
        excess("a string doubled through 60 locals", size, repeated(60, "\"x\"", "\"${@}${@}\"")),
        excess(
            "`setproduct` of large ranges",
            size,
            output("setproduct(range(1024), range(1024), range(1024))"),
        ),
        excess("nested `for` over large ranges", size, loops("c")),
        excess("nested `for` that keeps nothing", "iteration", loops("c if a + b + c < 0")),
        excess("200 instances of 50 MB each", "total memory", instances(200, &text("count.index"))),
        excess(
            "a million instances that each take a million turns",
            "total work",
            instances(
                1_000_000 / shrink,
                "length([for a in range(1000) : length([for b in range(1000) : a + b + count.index])])",
            ),
        ),
        excess(
            "100,000 instances that each plan one text of 50 MB",
            "total work",
            instances(100_000 / shrink, &text("path.module")),
        ),
        with(
            excess("a YAML alias bomb", size, reading("yamldecode")),
            "data",
            "a0: &a0 [x]\n".to_owned() + &aliases.collect::<String>(),
        ),
        excess("`tostring(1e999999999)`", "number digits", output("tostring(1e999999999)")),
        excess("`file(\"/dev/zero\")`", "file size", output("file(\"/dev/zero\")")),
    ]
}
