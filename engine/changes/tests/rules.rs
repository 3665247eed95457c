//! Each rule, at every kind of nesting.

use std::sync::Arc;

use fastrand::Rng;
use nigari_changes::{
    first_breach, placed_steps, secrets_of, shown, stored, stored_ephemerals, unread_value,
};
use nigari_model::{AttributeSchema, BlockSchema, Nesting, Schema};
use nigari_values::{Flags, PathStep, Type, Value};

const NESTINGS: [Nesting; 5] = [Nesting::Single, Nesting::Group, Nesting::List, Nesting::Set, Nesting::Map];

/// Bodies inside one another, each called `inner`, with one of every kind of attribute at the bottom.
struct Tower {
    /// From the inside out.
    floors: Vec<Nesting>,
    schema: Arc<Schema>,
}

impl Tower {
    fn random(rng: &mut Rng) -> Tower {
        let mut bottom = Schema::default();
        let text = || AttributeSchema { optional: true, ..AttributeSchema::new(Type::String) };
        bottom.attributes.insert("name".into(), text());
        bottom.attributes.insert("id".into(), AttributeSchema { computed: true, ..text() });
        bottom.attributes.insert("secret".into(), AttributeSchema { sensitive: true, ..text() });
        bottom.attributes.insert("password".into(), AttributeSchema { write_only: true, ..text() });
        let floors: Vec<_> = (0..rng.usize(..5)).map(|_| NESTINGS[rng.usize(..5)]).collect();
        // An attribute holds no blocks, so the attributes are the innermost.
        let attributes = rng.usize(..=floors.len());
        let schema = floors.iter().enumerate().fold(Arc::new(bottom), |body, (at, &nesting)| {
            let mut around = Schema::default();
            if at < attributes {
                around.attributes.insert("inner".into(), AttributeSchema::nested(nesting, body));
            } else {
                around
                    .blocks
                    .insert("inner".into(), BlockSchema { nesting, body, min_items: 0, max_items: 0 });
            }
            Arc::new(around)
        });
        Tower { floors, schema }
    }

    /// Its usual value, but for one attribute.
    fn with(&self, name: &str, value: Value) -> Value {
        let usual = [("name", "a-name"), ("secret", "a-secret"), ("password", "a-password")];
        let usual = usual.map(|(key, text)| (key, Value::string(text))).into_iter();
        let bottom = usual.chain([("id", Value::null(Type::String))]);
        let bottom = bottom.map(|(key, usual)| (key.into(), if key == name { value.clone() } else { usual }));
        self.floors.iter().fold(Value::object(bottom), |body, nesting| {
            let inner = match nesting {
                Nesting::List => Value::list(body.ty(), vec![body]),
                Nesting::Set => Value::set(body.ty(), vec![body]),
                // Its key is no attribute, whatever it is called.
                Nesting::Map => Value::map(body.ty(), [("secret".into(), body)]),
                _ => body,
            };
            Value::object([("inner".into(), inner)])
        })
    }

    fn usual(&self) -> Value {
        self.with("", Value::NULL)
    }

    fn has_set(&self) -> bool {
        self.floors.contains(&Nesting::Set)
    }

    fn path_to(&self, name: &str) -> Vec<PathStep> {
        let steps = self.floors.iter().rev().flat_map(|nesting| match nesting {
            Nesting::List | Nesting::Set => vec!["inner".into(), 0.into()],
            Nesting::Map => vec!["inner".into(), "secret".into()],
            _ => vec!["inner".into()],
        });
        steps.chain([name.into()]).collect()
    }
}

fn for_towers(check: impl Fn(&Tower)) {
    let mut rng = Rng::with_seed(7);
    (0..200).for_each(|_| check(&Tower::random(&mut rng)));
}

#[test]
fn what_a_schema_protects_is_never_shown() {
    for_towers(|tower| {
        let (config, schema) = (tower.usual(), &*tower.schema);
        let result = stored(&config, schema);
        for text in [shown(&config, Some(schema)).to_string(), result.to_string()] {
            let found = ["a-name", "a-secret", "a-password"].map(|it| text.contains(it));
            assert_eq!(found, [!tower.has_set(), false, false], "{text}");
        }
        let without_password = tower.with("password", Value::null(Type::String));
        assert_eq!(result.equality(&without_password), Some(true));
        let hidden = secrets_of(&config, schema).hide_in("a-name a-secret a-password");
        assert_eq!(hidden, "a-name (sensitive) (sensitive)");
    });
}

#[test]
fn an_unread_value_is_unknown_where_it_is_computed_but_not_in_a_set() {
    for_towers(|tower| {
        let expected =
            if tower.has_set() { tower.usual() } else { tower.with("id", Value::unknown(Type::String)) };
        assert_eq!(unread_value(&tower.usual(), &tower.schema).to_string(), expected.to_string());
        let written = tower.with("id", Value::string("given"));
        assert_eq!(unread_value(&written, &tower.schema).equality(&written), Some(true));
    });
}

#[test]
fn a_provider_may_change_only_what_is_left_to_it() {
    for_towers(|tower| {
        let breach =
            |name, value| first_breach(&tower.usual(), &Value::NULL, &tower.with(name, value), &tower.schema);
        assert_eq!(breach("id", Value::unknown(Type::String)), None);
        assert_eq!(breach("password", Value::null(Type::String)), None);
        for value in [Value::string("other"), Value::unknown(Type::String), Value::null(Type::String)] {
            assert_eq!(breach("name", value), (!tower.has_set()).then(|| tower.path_to("name")));
        }
    });
}

#[test]
fn an_ephemeral_value_fits_only_a_write_only_attribute() {
    for_towers(|tower| {
        let found = |name| {
            stored_ephemerals(&tower.with(name, Value::string("x").flagged(Flags::EPHEMERAL)), &tower.schema)
        };
        if !tower.has_set() {
            assert_eq!(found("password").len(), 0);
            assert_eq!(found("name"), [[vec!["inner"; tower.floors.len()], vec!["name"]].concat()]);
        }
        assert_eq!(found("secret").len(), 1);
    });
}

#[test]
fn a_path_that_ends_at_blocks_is_cut_back_to_their_parent() {
    let around = |name: &str, nesting, body| {
        let mut schema = Schema::default();
        schema
            .blocks
            .insert(name.into(), BlockSchema { nesting, body: Arc::new(body), min_items: 0, max_items: 0 });
        schema
    };
    let schema = around("rule", Nesting::List, around("limit", Nesting::Single, Schema::default()));
    let path = ["rule".into(), 0.into(), "limit".into(), "rate".into()];
    assert_eq!([1, 2, 3, 4].map(|length| placed_steps(&path[..length], &schema)), [0, 0, 2, 4]);
    for_towers(|tower| {
        assert_eq!(placed_steps(&tower.path_to("name"), &tower.schema), tower.path_to("name").len())
    });
}
