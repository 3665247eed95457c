//! What a caller is told about its use of a module.

use crate::support::*;

const MODULE: &str = r#"
variable "o" {
  type    = object({ mode = optional(string), all = optional(map(list(object({ n = number })))), free = optional(any) })
  default = {}
}
output "old" {
  value      = 1
  deprecated = "Use new."
}
output "new" { value = 2 }
"#;

async fn warnings(main: &str) -> Vec<String> {
    let plan = plan(tree(&[("main.tf", main), ("m/main.tf", MODULE)])).await;
    assert!(!plan.has_errors(), "{:?}", plan.diagnostics());
    texts(plan.diagnostics().iter().map(|warning| warning.detail()))
}

#[tokio::test]
async fn an_attribute_that_the_type_has_no_place_for_is_a_warning() {
    let dropped = |name: &str, hint: &str| {
        format!("The variable's type has no attribute {name:?}, so this value is dropped.{hint}")
    };
    let (moed, m) = (dropped("moed", " Did you mean \"mode\"?"), dropped("m", ""));
    for (argument, expected) in [
        ("{ moed = \"b\" }", vec![&*moed]),
        ("(true ? { moed = \"b\" } : null)", vec![&*moed]),
        ("{ all = { k = [{ n = 1 }, { n = 1, m = 2 }] } }", vec![&*m]),
        ("{ all = { for k in [\"a\"] : k => { n = 1, m = 2 }... } }", vec![&*m]),
        ("{ mode = \"a\", free = { m = 1 }, (lower(\"X\")) = 1 }", vec![]),
        ("local.more", vec![]),
    ] {
        let main = format!(
            "locals {{ more = {{ m = 1 }} }}\nmodule \"m\" {{\nsource = \"./m\"\ncount = 2\no = {argument}\n}}"
        );
        assert_eq!(warnings(&main).await, expected, "{argument}");
    }
    let variable =
        |more| format!("variable \"v\" {{\ntype = object({{}})\ndefault = {{ m = 1 }}\n{more}\n}}");
    assert_eq!(warnings(&variable("")).await, [m]);
    assert!(!warnings(&variable("sensitive = true")).await[0].contains("\"m\""));
    let json = r#"{"module": {"m": {"source": "./m", "o": {"moed": "b", "${\"mode\"}": "c"}}}}"#;
    assert_eq!(
        only(plan(tree(&[("main.tf.json", json), ("m/main.tf", MODULE)])).await.diagnostics()).detail(),
        moed
    );
}

#[tokio::test]
async fn a_deprecated_output_is_one_warning_however_it_is_read() {
    let reading = |value| {
        format!("module \"m\" {{\nsource = \"./m\"\ncount = 2\n}}\nlocals {{\ni = 0\nv = {value}\n}}")
    };
    for value in [
        "module.m[0].old",
        "module.m[local.i].old",
        "module.m[*].old",
        "module.m[0][\"old\"]",
        "[for m in module.m : m.old]",
        "lookup(module.m[1], \"old\")",
        "one(slice(module.m, 0, 1)).old",
        "module.m[0]",
        "jsonencode(module.m)",
    ] {
        assert_eq!(
            warnings(&reading(value)).await,
            ["The output \"old\" is deprecated: Use new."],
            "{value}"
        );
    }
    for value in ["module.m[*].new", "[for m in module.m : m.new]", "length(module.m)"] {
        assert_eq!(warnings(&reading(value)).await, NOTHING, "{value}");
    }
}
