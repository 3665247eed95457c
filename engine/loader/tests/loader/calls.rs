use nigari_model::BoundCall;

use crate::fixture::{check, module};

/// `arguments` start on line 3.
pub fn calling(arguments: &str, rest: &str, child: &str) -> String {
    format!("module \"m\" {{\nsource = \"./m\"\n{arguments}\n}}\n{rest}\n-- m/main.tf --\n{child}")
}

const VARIABLES: &str = "variable \"region\" {}\nvariable \"size\" { default = null }\nvariable \"zone\" {}";

#[test]
fn arguments_are_bound_by_name() {
    let loaded = check(&calling("zone = 1\nregion = 2", "", VARIABLES), &[]);
    let root = module(&loaded, &[]);
    let BoundCall::Loaded { arguments, .. } = &root.calls[0] else { panic!("the module is missing") };
    let names = arguments
        .iter()
        .map(|at| Some(root.module.outline().calls[0].arguments[(*at)? as usize].name.as_str()));
    assert_eq!(names.collect::<Vec<_>>(), [Some("region"), None, Some("zone")]);
}

#[test]
fn missing_arguments_are_listed_together() {
    let loaded = check(&calling("", "", VARIABLES), &["error main.tf:1 Missing module argument"]);
    assert!(loaded.problems[0].detail.contains("\"region\", \"zone\""));
}

#[test]
fn in_json_a_missing_argument_is_at_the_end_of_the_body() {
    for (open, close) in [("", ""), ("[", "]")] {
        let text = format!(
            "-- main.tf.json --\n{{\"module\": {{\"m\": {open}{{\n\"source\": \"./m\"\n}}\n{close}}}}}\n-- m/main.tf --\n{VARIABLES}"
        );
        check(&text, &["error main.tf.json:3 Missing module argument"]);
    }
}

#[test]
fn a_misspelt_argument_is_one_mistake() {
    let loaded = check(
        &calling("regoin = 1\nzone = 1", "", VARIABLES),
        &["error main.tf:3 Undeclared module argument"],
    );
    assert!(loaded.problems[0].detail.contains("Did you mean \"region\"?"));
}

#[test]
fn a_syntax_error_explains_an_argument_that_seems_wrong() {
    for text in
        [calling("size = 1", "", "variable \"size\" = {}"), calling("region 1\nzone = 1", "", VARIABLES)]
    {
        let loaded = crate::fixture::files(&text).load(&Default::default());
        assert!(
            matches!(&loaded.problems[..], [only] if !only.summary.contains("module argument")),
            "{:?}",
            loaded.problems
        );
    }
}

#[test]
fn deprecated_variables_and_outputs_are_warnings_where_they_are_used() {
    let child =
        "variable \"v\" { deprecated = \"Old.\" }\noutput \"o\" {\nvalue = 1\ndeprecated = \"Old.\"\n}";
    let text = calling("v = 1", "locals { a = module.m.o }", child);
    check(&text, &["warning main.tf:3 Deprecated variable", "warning main.tf:5 Deprecated output"]);
}
