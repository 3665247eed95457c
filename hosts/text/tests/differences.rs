//! The text of a difference.

use nigari_api::language::decode_json;
use nigari_api::{PathStep, Type, Value};
use nigari_text::{Difference, Palette};

fn plain() -> Difference<'static> {
    Difference::new(Palette { has_color: false })
}

fn json(text: &str) -> Value {
    decode_json(text).unwrap()
}

fn shown(style: Difference, before: &Value, after: &Value) -> String {
    let mut text = b"\n".to_vec();
    style.write_attributes(&mut text, before, after).unwrap();
    String::from_utf8(text).unwrap()
}

fn of_one(before: impl Into<Value>, after: impl Into<Value>) -> String {
    shown(plain(), &Value::object([("a", before)]), &Value::object([("a", after)]))
}

#[test]
fn only_what_changes_is_shown() {
    let before =
        json(r#"{"id": "i", "ami": "a", "size": 1, "old": 1, "new": null, "tags": {"A": 1, "B": 2}}"#);
    let after =
        json(r#"{"id": "i", "ami": "b", "size": 1, "old": null, "new": [1], "tags": {"A": 1, "C d": 3}}"#);
    let paths = [vec!["ami".into()], vec!["tags".into(), "B".into()], vec!["new".into(), PathStep::Index(0)]];
    let style = plain().without_nulls().context(&["id"]).forcing_replacement(&paths);
    let expected = r#"
~ ami  = "a" -> "b" # forces replacement
  id   = "i"
+ new  = [1] # forces replacement
- old  = 1 -> null
~ tags = {
    - B     = 2 -> null # forces replacement
    + "C d" = 3
      # (1 unchanged attribute hidden)
  }
  # (1 unchanged attribute hidden)
"#;
    assert_eq!(shown(style, &before, &after), expected);
}

#[test]
fn a_list_is_aligned_and_a_set_is_compared_by_members() {
    let (before, after) = (json("[1, 2, 3, 4, 5, 6]"), json("[1, 2, 4, 5, 6, 7]"));
    let expected = "
~ a = [
      # (1 unchanged element hidden)
      2,
    - 3,
      4,
      # (1 unchanged element hidden)
      6,
    + 7,
  ]
";
    assert_eq!(of_one(before.clone(), after.clone()), expected);
    let [before, after] = [before, after].map(|it| it.convert(&Type::set(Type::NUMBER)).unwrap());
    assert_eq!(
        of_one(before, after),
        "\n~ a = [\n    - 3,\n    + 7,\n      # (5 unchanged elements hidden)\n  ]\n"
    );
}

#[test]
fn text_is_compared_by_lines_and_json_by_parts() {
    let expected = "
~ a = <<-EOT
      # (1 unchanged line hidden)
      2
      3
    - 4
    + \\u001b[2J
      5
  EOT
";
    assert_eq!(of_one("1\n2\n3\n4\n5\n", "1\n2\n3\n\u{1b}[2J\n5\n"), expected);
    let expected = r#"
~ a = jsonencode({
    ~ Effect = "Allow" -> "Deny"
    ~ token  = (hidden)
      # (1 unchanged attribute hidden)
  })
"#;
    let (before, after) =
        (r#"{"Effect":"Allow","V":1,"token":"x"}"#, r#"{"Effect":"Deny","V":1,"token":"y"}"#);
    assert_eq!(of_one(before, after), expected);
    assert_eq!(of_one("[1,2]", "[1, 2]"), "\n~ a = jsonencode(…) # only its layout changes\n");
}

#[test]
fn neither_side_of_a_secret_shows() {
    let values =
        ["hunter2".into(), "hunter2\nb\n".into(), r#"{"hunter2": 1}"#.into(), json(r#"{"hunter2": [1]}"#)];
    for (secret, other) in values.iter().flat_map(|a| values.iter().map(move |b| (a.clone().sensitive(), b)))
    {
        for (before, after) in [(&secret, other), (other, &secret), (&secret, &Value::null())] {
            let in_lists = of_one(Value::tuple([before.clone()]), Value::tuple([after.clone(), 1.into()]));
            let text = of_one(before.clone(), after.clone()) + &in_lists + &shown(plain(), before, after);
            assert!(text.contains("(sensitive)") && !text.contains("hunter2"), "{text}");
        }
    }
    assert_eq!(
        of_one("x", Value::from("x").sensitive()),
        "\n~ a = (sensitive) # only its sensitivity changes\n"
    );
}

#[test]
fn an_unknown_has_the_text_that_it_is_given() {
    let style = plain().unknowns(&|_| "(known after apply)".to_owned()).signs_first().indent(2);
    let (mut text, long) = (Vec::new(), Value::tuple(["x".repeat(60)]));
    style.write(&mut text, "a.b", Some(&long), Some(&Value::unknown(Type::ANY))).unwrap();
    let expected = format!("~   a.b = [\n-       \"{}\",\n    ] -> (known after apply)\n", "x".repeat(60));
    assert_eq!(String::from_utf8(text).unwrap(), expected);
}

#[test]
fn data_differs_but_types_and_marks_do_not() {
    let list = json("[1]").convert(&Type::list(Type::NUMBER)).unwrap();
    assert!(!plain().differs(&list.sensitive(), &json("[1.0]")));
    assert!(plain().differs(&json("[1]"), &json(r#"["1"]"#)));
    assert!(plain().differs(&Value::from("a").sensitive(), &Value::from("b").sensitive()));
}

/// Its secrets, and only they, say "hunter".
fn random_value(random: &mut fastrand::Rng, depth: usize, word: &str) -> Value {
    let text = format!("{word}{}", random.u8(..3));
    let count = random.usize(..4);
    match random.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => Value::null(),
        1 => Value::unknown(Type::ANY),
        2 => text.into(),
        3 => format!("{text}\n\u{1b}\n{}", "long ".repeat(count * 9)).into(),
        4 => format!(r#"{{"{text}": [{count}]}}"#).into(),
        5 => random_value(random, depth - 1, "hunter").sensitive(),
        6 => Value::tuple((0..count).map(|_| random_value(random, depth - 1, word))),
        _ => {
            Value::object((0..count).map(|at| (format!("{word}{at}"), random_value(random, depth - 1, word))))
        }
    }
}

#[test]
fn any_difference_has_a_sign_and_shows_no_secret() {
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..3000 {
        let [before, after] = [(); 2].map(|()| Value::object([("a", random_value(&mut random, 3, "plain"))]));
        let text = shown(plain().signs_first(), &before, &after);
        assert!(!text.contains("hunter") && !text.contains('\u{1b}'), "{text}");
        assert!(
            !plain().differs(&before, &after) || text.lines().any(|it| it.starts_with(['+', '-', '~'])),
            "{text}"
        );
        assert_eq!(shown(plain(), &before, &before), "\n  # (1 unchanged attribute hidden)\n");
    }
}
