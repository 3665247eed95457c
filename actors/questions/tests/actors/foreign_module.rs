//! Nodes know no syntax, so a module that is built in Rust mixes with those written in HCL.

use std::sync::Arc;

use nigari_model::outline::{Argument, Call, FileOrder, Output, Variable};
use nigari_model::{Given, Module, Outline, Scope, Span, Symbol};
use nigari_values::{Handle, Keys, Type, Value};

use crate::support::{Case, requirements};

/// Passes `name` in upper case to `../inner`, and gives back that module's `greeting` as `result`.
struct Shouter(Outline);

impl Shouter {
    fn new() -> Shouter {
        let (name, span) = ("name".into(), Span::default());
        let variable = Variable {
            is_const: None,
            name,
            span,
            ty: Type::String,
            constraint: Type::String,
            has_default: false,
            default: None,
            description: None,
            has_rules: false,
            is_declared_sensitive: false,
            is_ephemeral: false,
            takes_text: true,
            sensitive: false,
            deprecated: None,
        };
        Shouter(Outline {
            variables: vec![variable],
            calls: vec![Call {
                name: "inner".into(),
                arguments: vec![Argument { name: "who".into(), span, ..Argument::default() }],
                ..Call::default()
            }],
            outputs: vec![Output::default()],
            output_names: Keys::from_iter(["result".into()]),
            written: FileOrder { variables: vec![0], calls: vec![0], ..FileOrder::default() },
            ..Outline::default()
        })
    }
}

impl Module for Shouter {
    fn outline(&self) -> &Outline {
        &self.0
    }

    fn variable(&self, _: u32, given: &Given, _: &mut dyn Scope) -> Value {
        if let Given::Value(value, _) = given { value.clone() } else { Value::unknown(Type::String) }
    }

    fn source(&self, _: u32, _: &mut dyn Scope) -> (Value, Value) {
        (Value::string("../inner"), Value::NULL)
    }

    fn argument(&self, _: u32, _: u32, scope: &mut dyn Scope) -> Value {
        let name = scope.read(Symbol::Variable(0), Span::default());
        name.as_str().map_or(name.clone(), |text| Value::string(text.to_uppercase()).marked(name.marks()))
    }

    fn output(&self, _: u32, scope: &mut dyn Scope) -> Value {
        let inner = scope.read(Symbol::Call(0), Span::default());
        let greeting = inner
            .as_handle()
            .map(|instance| Handle { attribute: Some("greeting".into()), ..instance.clone() });
        greeting.and_then(|handle| scope.resolve(&handle, Span::default())).unwrap_or(inner)
    }
}

#[test]
fn a_module_built_in_rust_is_called_by_hcl_and_calls_it() {
    let mut case = Case::new(
        "resource \"t\" \"person\" { name = \"ada\" }\n\
         module \"shout\" {\n source = \"./rust\"\n count = 2\n name = \"${t.person.name}${count.index}\"\n}\n\
         output \"all\" { value = join(\", \", module.shout[*].result) }\n\
         -- inner/main.tf --\nvariable \"who\" {}\nresource \"t\" \"card\" { text = \"hello ${var.who}\" }\n\
         output \"greeting\" { value = t.card.text }",
    );
    case.foreign.push(("rust", Arc::new(Shouter::new())));
    let plan = case.plan();
    assert_eq!(plan.diagnostics(), []);
    assert_eq!(plan.outputs()["all"], "hello ADA0, hello ADA1".into());
    assert_eq!(requirements(&plan)[2], "module.shout[1].module.inner.t.card <- t.person");
}
