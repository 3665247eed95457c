//! Work must grow in step with the nodes. It is counted in messages and passes, which no machine changes.

use crate::support::{Case, ONE_THREAD};

const PAIR: &str =
    "resource \"t\" \"a\" {\n count = N\n x = count.index\n}\nresource \"t\" \"b\" {\n count = N\n";

const CALL: &str = "\n-- m/main.tf --\nvariable \"v\" {}\nresource \"t\" \"r\" {}\n\
                    output \"o\" { value = var.v }\noutput \"name\" { value = \"n\" }";

fn work(template: &str, size: usize) -> (usize, usize) {
    let evaluation = Case::new(&template.replace('N', &size.to_string())).start(&ONE_THREAD);
    assert_eq!(evaluation.plan().wait().unwrap().diagnostics(), []);
    (evaluation.progress().messages, evaluation.progress().passes)
}

#[test]
fn four_times_the_instances_take_four_times_the_work() {
    let reads = [
        "x = t.a[count.index].x",
        "x = element(t.a[*].x, count.index)",
        "x = sum(t.a[*].x)",
        "x = [for a in t.a : a.x][count.index]",
        "x = length(t.a)",
        "x = t.a[t.a[count.index].unknown].x",
        "depends_on = [t.a]",
        "x = count.index == 0 ? 0 : t.b[count.index - 1].x + 1",
    ];
    let calls =
        ["v = join(\"\", [for m in module.m : m.name])", "v = module.m[*].name", "v = module.m[0].name"];
    let calls = calls
        .map(|argument| format!("module \"m\" {{\n source = \"./m\"\n count = N\n {argument}\n}}{CALL}"));
    for template in reads.map(|read| format!("{PAIR}{read}\n}}")).into_iter().chain(calls) {
        let (small, large) = (work(&template, 50), work(&template, 200));
        assert!(
            large.0 <= small.0 * 4 && large.1 <= small.1 * 4,
            "{small:?} grew to {large:?} in {template}"
        );
        assert!(small.0 > 50 && small.1 > 50, "nothing was counted in {template}");
    }
}
