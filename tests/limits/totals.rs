//! The totals grow with the job and no faster, and come out the same on any number of threads.

use nigari::{Engine, Limit, MemoryFiles, Options, Plan, Value};

const USERS: u64 = 400;

/// Each is 1 for the user `@k`, at position `@i` among `@names`, the keys of `@users`.
const IDIOMS: &[&str] = &[
    "keys(@users)[@i] == @k ? 1 : 0",
    "values(@users)[@i].id - @i + 1",
    "(values(@users)[*].id)[@i] - @i + 1",
    "[for user in @users : user.id][@i] - @i + 1",
    "{ for k, user in @users : user.email => \"${local.prefix}${k}\" }[\"u${@i}\"] == \"x${@k}\" ? 1 : 0",
    "jsondecode(file(\"users.json\"))[@k].id - @i + 1",
    "jsondecode(templatefile(\"users.tftpl\", { users = @users }))[@k].id - @i + 1",
    "length(@i % 2 == 0 ? @users : {}) % 400 + 1",
    "merge(@users, { other = local.prefix })[@k].id - @i + 1",
    "concat([local.prefix], @names)[@i + 1] == @k ? 1 : 0",
    "contains(@names, @k) && !contains(@names, \"${@k}x\") ? 1 : 0",
    "index(@names, @k) - @i - try(index(@names, @i), -1)",
    "coalesce(@i < 0 ? {} : null, @users)[@k].id - @i + 1",
    "[for n in [0] : [for user in @users : user.id + n]][0][@i] - @i + 1",
    "length(toset(@names)) - 399",
    "@i >= 0 && @names == keys(@users) ? 1 : 0",
    "length(sha256(jsonencode(@users))) - 63",
];

fn fill(idiom: &str, [users, names, key, position]: [&str; 4]) -> String {
    idiom.replace("@users", users).replace("@names", names).replace("@k", key).replace("@i", position)
}

const MODULE: &str = r#"
variable "users" {
  type = map(object({ id = number, email = string, role = optional(string, "x") }))
  validation {
    condition     = alltrue([for k, user in var.users : var.users[k].id >= 0])
    error_message = "No."
  }
}
variable "names" { type = list(string) }
variable "key" {}
variable "position" {}
locals { prefix = "x" }
"#;

/// The idiom in each turn of a loop, in each instance of a resource, and in each instance of a module.
fn settings(idiom: &str) -> [Options; 3] {
    let users = (0..USERS).map(|at| format!(r#""user{at:03}": {{"id": {at}, "email": "u{at}"}}"#));
    let locals =
        "locals {\nusers = jsondecode(file(\"users.json\"))\nnames = keys(local.users)\nprefix = \"x\"\n}\n";
    let inner = fill(idiom, ["var.users", "var.names", "var.key", "var.position"]);
    let files = MemoryFiles::new()
        .with("users.json", format!("{{{}}}", users.collect::<Vec<_>>().join(", ")))
        .with("users.tftpl", "${jsonencode(users)}")
        .with("m/main.tf", format!("{MODULE}output \"n\" {{ value = {inner} }}"));
    let in_loop = fill(idiom, ["local.users", "local.names", "k", "i"]);
    let in_resource = fill(idiom, ["local.users", "local.names", "each.key", "each.value.id"]);
    let arguments = "users = local.users\nnames = local.names\nkey = each.key\nposition = each.value.id";
    [
        (String::new(), format!("i, k in local.names : {in_loop}")),
        (
            format!("resource \"x\" \"r\" {{\nfor_each = local.users\nn = {in_resource}\n}}"),
            "r in x.r : r.n".into(),
        ),
        (
            format!("module \"m\" {{\nsource = \"./m\"\nfor_each = local.users\n{arguments}\n}}"),
            "m in module.m : m.n".into(),
        ),
    ]
    .map(|(block, each)| {
        let main = format!("{locals}{block}\noutput \"sum\" {{ value = sum([for {each}]) }}");
        Options::new(".").files(files.clone().with("main.tf", main))
    })
}

fn plan(engine: &Engine, options: &Options, limit: Limit, most: u64) -> Plan {
    engine.evaluate(options.clone().limit(limit, most)).plan().wait().unwrap()
}

#[test]
fn what_is_the_same_for_every_user_is_paid_for_once() {
    let engine = Engine::with_threads(2).unwrap();
    for idiom in IDIOMS {
        for (setting, options) in settings(idiom).into_iter().enumerate() {
            // Going over the users again takes each of them 100 steps, and usually many more.
            let plan = plan(&engine, &options, Limit::TotalWork, 90 * USERS);
            assert_eq!(plan.diagnostics(), [], "{idiom}, in setting {setting}");
            assert_eq!(plan.outputs()["sum"], Value::from(USERS as i64), "{idiom}, in setting {setting}");
        }
    }
}

#[test]
fn a_limit_on_a_total_is_passed_at_the_same_point_on_any_number_of_threads() {
    let (one, many) = (Engine::with_threads(1).unwrap(), Engine::with_threads(4).unwrap());
    let [.., options] = settings(IDIOMS[4]);
    for (limit, name) in [(Limit::TotalWork, "total work limit"), (Limit::TotalMemory, "total memory limit")]
    {
        let (mut refused, mut enough) = (0, 1 << 21);
        while enough - refused > 1 {
            let middle = refused + (enough - refused) / 2;
            *(if plan(&one, &options, limit, middle).has_errors() { &mut refused } else { &mut enough }) =
                middle;
        }
        assert_eq!(plan(&many, &options, limit, enough).diagnostics(), []);
        let refusal = plan(&many, &options, limit, refused);
        let [error] = refusal.diagnostics() else { panic!("{refusal:#?}") };
        assert!(error.detail().contains(name) && refusal.outputs().is_empty(), "{refusal:#?}");
    }
}

#[test]
fn only_what_is_kept_counts_as_memory_and_what_is_shared_counts_once() {
    let engine = Engine::with_threads(1).unwrap();
    let fits = |input: &str| {
        let main = format!(
            "locals {{ text = format(\"%10000s\", \"\") }}\nresource \"x\" \"a\" {{ count = 100 }}\nresource \"x\" \"r\" {{\ncount = 100\nn = {input}\n}}"
        );
        let options = Options::new(".").files(MemoryFiles::new().with("main.tf", main));
        !plan(&engine, &options, Limit::TotalMemory, 200_000).has_errors()
    };
    assert!(fits("length(x.a[*].id)") && !fits("x.a[*].id"), "each result has its own copy of these");
    assert!(fits("[count.index, local.text]") && fits("length(\"${count.index}${local.text}\")"));
    assert!(
        !fits("\"${count.index}${local.text}\"")
            && !fits("[for s in [\"${count.index}${local.text}\"] : [s, s]]")
    );
}

#[test]
fn instances_with_other_inputs_get_other_results() {
    let module = "variable \"all\" {}\nvariable \"step\" {}\nvariable \"unread\" {}\nlocals {\n\
                  sum = sum([for n in var.all : n < 0 ? 0 : try(n * var.step, var.unread)])\n}\n\
                  output \"sum\" { value = local.sum }\noutput \"text\" { value = length(join(var.step, var.all)) }";
    let main = "locals { all = range(100) }\nmodule \"m\" {\nsource = \"./m\"\ncount = 4\nall = local.all\n\
                step = [1, 10, 1, sensitive(1)][count.index]\nunread = module.m[count.index].sum\n}\n\
                output \"o\" { value = [for m in module.m : [nonsensitive(m.sum), nonsensitive(m.text), issensitive(m.sum)]] }";
    let options = Options::new(".").files(MemoryFiles::new().with("main.tf", main).with("m/main.tf", module));
    let plan = Engine::with_threads(1).unwrap().evaluate(options).plan().wait().unwrap();
    assert_eq!(plan.diagnostics(), []);
    let expected = "[[4950, 289, false], [49500, 388, false], [4950, 289, false], [4950, 289, true]]";
    assert_eq!(plan.outputs()["o"].to_string(), expected);
}
