//! Promises that hold for any expression, tried on random ones over the inputs `local.s0` to `local.m1`.
//!
//! OpenTofu itself breaks the first promise in two ways, so those forms are left out:
//! - a conditional converts its result to a type that an unknown arm can hide, as in `true ? 1 : try(s, "")`;
//! - an operand that excuses an error stops doing so once it is unknown, as in `{}.a || b`.

use nigari_values::{Flags, Type, Value, convert};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::world::{World, literal_value, origin};
use crate::{origins, show};

/// For each sort (string, number, bool, list, map): its sample values, and the forms that give one.
/// In a form, `@s` stands for an expression of sort `s`.
const SORTS: [(char, &[&str], &[&str]); 5] = [
    (
        's',
        &[r#""""#, r#""a""#, r#""b-1""#, r#""7""#],
        &[
            r#""${@s}-${@n}""#,
            r#""b-${@s}""#,
            r#""%{ if @b }${@s}%{ else }no%{ endif }""#,
            r#""%{ for v in @l }${v}${@s}%{ endfor }""#,
            "(@b ? tostring(@s) : tonumber(@n))",
            "upper(@s)",
            "join(@s, @l)",
            "substr(@s, 0, 2)",
            r#"replace(@s, "a", @s)"#,
            r#"format("%s/%v", @s, @n)"#,
            r#"coalesce(@s, "none")"#,
            "jsonencode(@m)",
            "md5(@s)",
            "lookup(@m, @s, @s)",
            "try(@l[@n], @s)",
            "try(@m[@s], @m.a, @s)",
            "{ a = @s, b = @n }.a",
            "element(concat(@l, [@s]), 3)",
        ],
    ),
    (
        'n',
        &["0", "1", "-2", "7"],
        &[
            "(@n + @n)",
            "(@n * @n)",
            "(-@n)",
            "(@b ? tonumber(@n) : tonumber(@n))",
            "(@b ? 1 : 7)",
            "length(@s)",
            "length(@l)",
            "length(toset(@l))",
            "length(toset([@s, @s]))",
            "length({ for v in @l : v => 1... })",
            "max(@n, [@n, @n]...)",
            "abs(@n)",
            "sum([@n, @n])",
            "try(tonumber(@s), @n)",
            "try(index(@l, @s), -1)",
        ],
    ),
    (
        'b',
        &["true", "false"],
        &[
            "(@b && @b)",
            "(@b || @b)",
            "(!@b)",
            "(@n < @n)",
            "(@n >= @n)",
            "(@n == @n)",
            "(@s == @s)",
            "(@l != @l)",
            "([@s, @n] == [@s, @n])",
            "(@m == null)",
            "contains(@l, @s)",
            "startswith(@s, @s)",
            "alltrue([@b, @b])",
            "anytrue([@b, @b])",
            "can(@m[@s])",
        ],
    ),
    (
        'l',
        &["[]", r#"["a"]"#, r#"["b-1", "a", "a"]"#],
        &[
            "tolist([tostring(@s), tostring(@s)])",
            "(@b ? compact(@l) : compact(@l))",
            r#"concat(split(",", "a"), [for v in @l : "${v}${@s}" if v != @s])"#,
            "concat(@l, @l)",
            "@l[*]",
            "sort(@l)",
            "distinct(@l)",
            "reverse(@l)",
            "keys(@m)",
            "values(@m)",
            r#"split("-", @s)"#,
            "sort(setunion(@l, @l))",
            "sort(flatten([@l, [@s]]))",
        ],
    ),
    (
        'm',
        &["{}", r#"{ a = "7" }"#, r#"{ a = "", "7" = "a" }"#],
        &[
            "tomap({ a = @s, (@s) = @s })",
            "merge(@m, @m)",
            r#"tomap(merge({ z = "z" }, { for k, v in @m : "k${k}" => @s if @b }))"#,
        ],
    ),
];

/// Reads its choices one after another, so that shrinking them shrinks the expression.
struct Choices<'a>(std::slice::Iter<'a, usize>);

impl Choices<'_> {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.0.next().unwrap_or(&0) % options.len()]
    }

    fn expression(&mut self, sort: char, depth: u32) -> String {
        if depth == 0 || self.pick(&[true, false, false, false]) {
            return format!("local.{sort}{}", self.pick(&[0, 1]));
        }
        let forms = SORTS.iter().find(|(name, ..)| *name == sort).unwrap().2;
        let mut pieces = self.pick(forms).split('@');
        let first = pieces.next().unwrap().to_owned();
        pieces
            .fold(first, |text, it| text + &self.expression(it.chars().next().unwrap(), depth - 1) + &it[1..])
    }

    fn inputs(&mut self) -> Vec<(String, Value)> {
        let types =
            [Type::String, Type::Number, Type::Bool, Type::list(Type::String), Type::map(Type::String)];
        let sorts = SORTS.iter().zip(&types).flat_map(|sort| [(sort, 0), (sort, 1)]);
        let input = |(((sort, samples, _), ty), copy): ((&(char, &[&str], _), &Type), u32)| {
            let name = format!("{sort}{copy}");
            let value = convert(&literal_value(self.pick(samples)), ty).unwrap().marked(&origin(&name));
            (name, value)
        };
        sorts.map(input).collect()
    }
}

/// `None` if it fails.
fn evaluate(input: &str, locals: &[(String, Value)]) -> Option<Value> {
    let mut world = World::of_locals(locals.to_vec());
    let value = world.run(input, false);
    assert_eq!(value.deep_flags().has(Flags::ERROR), !world.problems.is_empty(), "{input}");
    world.problems.is_empty().then_some(value)
}

fn could_become(vague: &Value, exact: &Value) -> bool {
    match (vague.elements(), exact.elements()) {
        _ if !vague.is_known() => vague.equality(exact) != Some(false),
        _ if vague.has(Flags::AS_WRITTEN) => {
            !exact.is_null() && (!vague.is_surely_filled() || exact.is_surely_filled())
        }
        (Some(vague), Some(exact)) => {
            vague.len() == exact.len()
                && vague.iter().zip(exact).all(|(vague, exact)| could_become(vague, exact))
        }
        _ => vague.same(exact),
    }
}

/// What a provider might make of a value: another spelling of text, and a collection with one more element.
fn respelled(value: &Value) -> Value {
    let parts = || value.elements().unwrap().iter().map(respelled);
    match (value.as_str(), value.as_entries(), value.as_sequence()) {
        (Some("7"), ..) => Value::string("07"),
        (Some(text), ..) => Value::string(text.to_uppercase() + "."),
        (_, Some(entries), _) => {
            let added = ("b-1".into(), Value::string("a"));
            Value::map(Type::String, entries.keys.iter().cloned().zip(parts()).chain([added]))
        }
        (.., Some(_)) => Value::list(Type::String, parts().chain([Value::string("7")]).collect()),
        _ => value.clone(),
    }
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn knowing_less_never_changes_an_answer(choices in prop::collection::vec(0..720usize, 120)) {
        let mut choices = Choices(choices.iter());
        let mut locals = choices.inputs();
        let hidden: Vec<bool> = locals.iter().map(|_| choices.pick(&[false, false, true])).collect();
        let sort = choices.pick(&SORTS).0;
        let input = choices.expression(sort, 3);
        let Some(exact) = evaluate(&input, &locals) else { return Ok(()) };
        for ((_, value), _) in locals.iter_mut().zip(hidden).filter(|(_, is_hidden)| *is_hidden) {
            *value = Value::unknown(value.ty());
        }
        let vague = evaluate(&input, &locals);
        prop_assert!(
            vague.as_ref().is_some_and(|vague| could_become(vague, &exact)),
            "{input} is {}, but {:?} with {locals:?}", show(&exact), vague.as_ref().map(show),
        );
    }

    #[test]
    fn no_answer_rests_on_how_a_value_is_written(choices in prop::collection::vec(0..720usize, 120)) {
        let mut choices = Choices(choices.iter());
        let mut locals = choices.inputs();
        let mut planned = locals.clone();
        for ((name, written), (_, real)) in locals.iter_mut().zip(&mut planned) {
            let config = Value::object([(name.as_str().into(), written.clone())]);
            let resource = match choices.pick(&[0, 0, 1, 2]) {
                0 => continue,
                1 => config.read_back_with_schema(),
                _ => config.read_back_without_schema(&[]),
            };
            *written = resource.elements().unwrap()[0].clone();
            *real = respelled(real);
        }
        let sort = choices.pick(&SORTS).0;
        let input = choices.expression(sort, 3);
        let Some(exact) = evaluate(&input, &planned) else { return Ok(()) };
        let vague = evaluate(&input, &locals);
        prop_assert!(
            vague.as_ref().is_some_and(|vague| could_become(vague, &exact)),
            "{input} is {}, but {:?} with {locals:?}", show(&exact), vague.as_ref().map(show),
        );
    }

    #[test]
    fn a_result_depends_only_on_its_provenance(choices in prop::collection::vec(0..720usize, 120)) {
        let mut choices = Choices(choices.iter());
        let (mut locals, others) = (choices.inputs(), choices.inputs());
        for (_, value) in &mut locals {
            if choices.pick(&[false, false, false, true]) {
                *value = Value::unknown(value.ty()).marked(value.marks());
            }
        }
        let sort = choices.pick(&SORTS).0;
        let input = choices.expression(sort, 3);
        let Some(result) = evaluate(&input, &locals) else { return Ok(()) };
        let sources = origins(&result);
        let changed: Vec<_> =
            locals.iter().zip(others).map(|(own, other)| if sources.contains(&own.0) { own.clone() } else { other }).collect();
        let Some(again) = evaluate(&input, &changed) else { return Ok(()) };
        prop_assert!(result.same(&again), "{input} is {} from {sources:?}, then {}", show(&result), show(&again));
    }
}
