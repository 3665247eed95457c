//! How a change is shown.

use crate::support::{changes, edited, json};

fn shown(expression: &str) -> Vec<String> {
    let text = format!(
        "variable \"u\" {{}}\nresource \"t_a\" \"x\" {{}}\nresource \"t_a\" \"r\" {{\na = {expression}\n}}"
    );
    changes(&edited(&text), "t_a.r")
}

#[test]
fn an_unknown_is_shown_as_it_is_made() {
    let cases = [
        (r#""${t_a.x.id}-‹a›b»""#, r#"a: "${t_a.x.id}-a" -> "${t_a.x.id}-b""#),
        ("{ k = [1, (var.u + 1) * ‹2›3»] }", "a.k[1]: (var.u + 1) * 2 -> (var.u + 1) * 3"),
        ("var.u[*].‹a›b»[0]", "a: var.u[*].a[0] -> var.u[*].b[0]"),
        (
            "[for x in var.u : x if x.‹a›b»]",
            "a: [for k, v in var.u : v if v.a] -> [for k, v in var.u : v if v.b]",
        ),
        ("‹var.u›tonumber(var.u)»", "a: var.u -> tonumber(var.u)"),
        ("[for x in [1] : x + ‹0›1» if true && var.u]", "a: [1 if var.u] -> [2 if var.u]"),
        ("{ for x in [‹1›2»] : var.u => x }", "a: { var.u => 1 } -> { var.u => 2 }"),
        ("[‹1, 2›0, 1»]", "a: [1, 2] -> [0, 1]"),
        (
            "1\ndynamic \"d\" {\nfor_each = var.u\ncontent { b = d.value.‹x›y» }\n}",
            "d: [for k, v in var.u : { b = v.x }] -> [for k, v in var.u : { b = v.y }]",
        ),
        ("{ ‹›k = 1» }", "a.k: (absent) -> 1"),
    ];
    for (expression, expected) in cases {
        assert_eq!(shown(expression), [expected]);
    }
}

#[test]
fn a_long_one_leaves_out_what_both_sides_have() {
    let names: String = (0..500).map(|at| format!("\"name-{at}\", ")).collect();
    let expected = r#"a: concat([…], var.u) -> concat([…, "new", …], var.u)"#;
    assert_eq!(shown(&format!("concat([{names}‹›\"new\", »\"last\"], var.u)")), [expected]);
    let wrapped = format!("‹›distinct(»concat([{names}‹›\"new\", »\"last\"], var.u)‹›)»");
    assert_eq!(shown(&wrapped), [r#"a: concat([…], var.u) -> distinct(concat([…, "new", …], var.u))"#]);
    let passed =
        wrapped.replace("concat(", "concat(try(").replace("],", "]),").replace("try([", "try([var.u, ");
    assert!(shown(&passed)[0].ends_with(r#"[…, "new", …], var.u))"#), "{:?}", shown(&passed));
    let text = "é".repeat(5000);
    let [change] = &shown(&format!("\"{text}‹old›new»{text}${{var.u}}\""))[..] else { panic!() };
    assert!(change.len() < 200 && change.contains("éoldé") && change.contains("énewé"), "{change}");
}

#[test]
fn a_changed_secret_is_listed_and_shows_nowhere() {
    let arguments = [
        "a = var.secret",
        "a = \"${var.u}:${var.secret}\"",
        "a = try(format(var.u, var.secret))",
        "a = [for x in sensitive([nonsensitive(var.secret)]) : x if var.u]",
        "a = try([for x in sensitive([nonsensitive(var.secret)]) : upper(\"${x}${var.u}\")])",
        "a = var.u[var.secret]",
        "a = { for x in [\"token\"] : x => \"hunter‹1›2»\" if var.u }",
        "a = try({ (var.secret) = var.u })",
        "a = try(templatestring(local.template, { x = var.secret, y = var.u }))",
        "a = ‹var.secret›\"hunter1\"»",
        "password = \"hunter‹1›2»\"",
        "password = \"${var.u}hunter‹1›2»\"",
        "a = { token = \"${var.u}hunter‹1›2»\" }",
        "a = jsonencode({ token = \"hunter‹1›2»\", b = var.u })",
        "a = jsonencode([{ name = \"DB_PASSWORD\", value = \"hunter‹1›2»\" }, var.u])",
        "dynamic \"d\" {\nfor_each = var.u\ncontent { password = \"hunter‹1›2»\" }\n}",
    ];
    for argument in arguments {
        let diff = edited(&format!(
            "variable \"u\" {{}}\nvariable \"secret\" {{\nsensitive = true\ndefault = \"hunter‹1›2»\"\n}}\n\
             locals {{ template = \"$${{x}} $${{y}}\" }}\nresource \"t_a\" \"r\" {{\n{argument}\n}}\n\
             ‹›resource \"t_a\" \"new\" {{ a = var.secret }}»"
        ));
        let all = format!("{} {diff:?}", json(&diff));
        assert!(!changes(&diff, "t_a.r").is_empty() && !all.contains("hunter"), "{argument}\n{all}");
    }
}

#[test]
fn the_document_has_each_kind_of_entry() {
    let diff = edited(
        "resource \"t_a\" \"x\" { a = [‹1›2»] }\nresource \"t_a\" \"r\" { a = t_a.x.id }\n‹›output \"o\" { value = 1 }»",
    );
    let expected = serde_json::json!({
        "format_version": "1.0", "unchanged": false, "errored": false,
        "instances": [
            {"address": "t_a.r", "mode": "managed", "status": "affected", "chain": ["t_a.x"], "chain_length": 1,
             "changes": [{"path": ["a"], "before_text": "t_a.x.id", "after_text": "t_a.x.id"}]},
            {"address": "t_a.x", "mode": "managed", "status": "changed",
             "changes": [{"path": ["a", 0], "before": 1, "before_text": "1", "after": 2, "after_text": "2"}]},
        ],
        "outputs": [{"address": "output.o", "status": "added", "changes": [{"path": [], "after": 1, "after_text": "1"}]}],
        "modules": [], "providers": [], "provider_versions": [], "backends": [], "warnings": [], "diagnostics": [],
    });
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json(&diff)).unwrap(), expected);
}
