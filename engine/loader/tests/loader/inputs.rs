use nigari_loader::Input;
use nigari_model::{Configuration, Given};
use nigari_values::{Flags, Value};

use crate::fixture::{check, files};

fn given(configuration: &Configuration) -> Vec<String> {
    let show = |given: &Given| match given {
        Given::Nothing => "nothing".into(),
        Given::Anything => "anything".into(),
        Given::Value(value, _) if value.deep_flags().has(Flags::ERROR) => "error".into(),
        Given::Value(value, _) => value.to_string(),
    };
    configuration.inputs.iter().map(show).collect()
}

fn environment(name: &str, text: &str) -> Input {
    Input::Environment { name: name.into(), text: text.into() }
}

#[test]
fn later_sources_win() {
    let variables: String =
        ('a'..='g').map(|name| format!("variable \"{name}\" {{ default = 0 }}\n")).collect();
    let sources = r#"
        -- terraform.tfvars --
        b = 2
        c = 2
        -- terraform.tfvars.json --
        {"c": 3, "d": 3}
        -- a.auto.tfvars --
        d = 4
        e = 4
        -- named.conf --
        e = 5
        f = 5"#;
    let fixture = files(&(variables + sources))
        .flag("e", "early")
        .input(Input::File("named.conf".into()))
        .input(Input::Value { name: "f".into(), value: Value::number(6) })
        .input(environment("a", "1"))
        .input(environment("b", "1"))
        .input(environment("undeclared", "1"));
    assert_eq!(given(&fixture.check(&[])), ["\"1\"", "2", "3", "4", "5", "6", "nothing"]);
}

#[test]
fn text_is_an_expression_only_for_a_type_that_is_not_primitive() {
    let text = "variable \"a\" {}\nvariable \"b\" { type = any }";
    assert_eq!(given(&files(text).flag("a", "1+1").flag("b", "1+1").check(&[])), ["\"1+1\"", "2"]);
}

#[test]
fn only_the_value_that_wins_is_evaluated() {
    let text = "variable \"l\" { type = any }\n-- terraform.tfvars --\nl = [word]";
    assert_eq!(given(&files(text).flag("l", "[").flag("l", "1").check(&[])), ["1"]);
}

#[test]
fn an_undeclared_name_is_an_error_in_a_flag_and_a_warning_in_a_file() {
    let fixture = files("variable \"region\" { default = 1 }\n-- terraform.tfvars --\nstray = max(1)")
        .flag("regoin", "x");
    let loaded = fixture.check(&[
        "error Value for an undeclared variable",
        "warning terraform.tfvars:1 Value for an undeclared variable",
    ]);
    assert!(loaded.problems[0].detail.contains("Did you mean \"region\"?"));
}

#[test]
fn an_unset_variable_depends_on_the_mode() {
    let fixture = || files("variable \"a\" {}\nvariable \"b\" { default = 1 }");
    assert_eq!(given(&fixture().check(&["error main.tf:1 Variable not set"])), ["error", "nothing"]);
    assert_eq!(
        given(&fixture().partial().check(&["warning main.tf:1 Variable not set"])),
        ["anything", "nothing"]
    );
    assert_eq!(given(&fixture().validating().check(&[])), ["anything", "anything"]);
}

#[test]
fn what_a_broken_file_may_set_is_neither_unset_nor_defaulted() {
    let declared = "variable \"one\" {}\nvariable \"two\" { default = 1 }\n";
    let loaded = files(declared).input(Input::File("absent.tfvars".into())).check(&["error Unreadable file"]);
    assert_eq!(given(&loaded), ["error", "error"]);
    let loaded = check(
        &format!("{declared}-- terraform.tfvars --\none {{\n}}"),
        &["error terraform.tfvars:1 Block in a variable file"],
    );
    assert_eq!(given(&loaded), ["error", "nothing"]);
    let array = format!("{declared}-- terraform.tfvars.json --\n[{{\"one\": 1}}]");
    assert_eq!(
        given(&check(&array, &["error terraform.tfvars.json:1 Expected a JSON object"])),
        ["error", "nothing"]
    );
}

/// All that a diagnostic could show.
fn shown(configuration: &Configuration) -> String {
    let places =
        configuration.problems.iter().filter_map(|problem| configuration.sources.place(problem.span?));
    let texts: String = places.map(|place| place.masks.shown(0, place.file.whole().end)).collect();
    format!("{texts} {:?}", configuration.problems)
}

#[test]
fn no_mistake_shows_a_secret() {
    let declared = "variable \"plain\" { default = 1 }\nvariable \"key\" {\ntype = any\nsensitive = true\n}";
    let with_file = |name, text: &[u8]| files(declared).file(name, Some(text));
    for fixture in [
        with_file("terraform.tfvars", b"key = hunter2"),
        with_file("terraform.tfvars", b"key = hunter2()"),
        with_file("terraform.tfvars", b"key = \"hunter2\" + 1"),
        with_file("terraform.tfvars", b"key = \"a\"hunter2\""),
        with_file("terraform.tfvars", b"key \"hunter2\" {}"),
        with_file("terraform.tfvars", b"key = \"hunter2\xe9\""),
        with_file("terraform.tfvars", b"key = 1\nkey = \"hunter2\""),
        with_file("terraform.tfvars.json", b"{\"key\": hunter2}"),
        with_file("terraform.tfvars.json", b"{\"key\": \"hunter2\", \"kye\": \"hunter2\"}"),
        files(declared).flag("key", "hunter2"),
        files(declared).input(environment("key", "[1 hunter2")),
    ] {
        let loaded = fixture.load(&Default::default());
        assert!(loaded.problems.len() == 1 && !shown(&loaded).contains("hunter2"), "{}", shown(&loaded));
    }
    let loaded = with_file("terraform.tfvars", b"key = 1\nplain = visible").load(&Default::default());
    assert!(shown(&loaded).contains("key = *\nplain = visible"));
}
