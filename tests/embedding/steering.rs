//! What a host can put in place of parts of a configuration, and learn of its inputs and conditions.

use nigari::language::{Body, Expression, Scope};
use nigari::{Diagnostic, ModuleAddress, Override, OverrideRequest, Overrides, ResourceMode, Value};

use crate::support::{clean_plan, only, root, start, texts, tree};

struct StandIn;

impl Overrides for StandIn {
    fn serves(&self, _: ResourceMode, _: &str) -> bool {
        false
    }

    fn resolve(&self, _: &OverrideRequest<'_>) -> Result<Option<Override>, Diagnostic> {
        Ok(None)
    }

    fn outputs(&self, module: &ModuleAddress) -> Option<Value> {
        self.replaces(module).then(|| Value::object([("a", 1)]))
    }

    fn replaces(&self, module: &ModuleAddress) -> bool {
        module.to_string() == "module.m"
    }

    fn providers(&self) -> Vec<String> {
        vec!["t".into(), "t.other".into()]
    }
}

#[tokio::test]
async fn a_replaced_module_has_no_resources_and_null_for_its_other_outputs() {
    let main = "module \"m\" { source = \"./m\" }\noutput \"o\" { value = module.m }\nresource \"u_x\" \"r\" { depends_on = [module.m] }";
    let child = "resource \"u_x\" \"r\" {}\noutput \"a\" { value = 2 }\noutput \"b\" { value = u_x.r.id }";
    let plan = clean_plan(tree(&[("main.tf", main), ("m/main.tf", child)]).overrides(StandIn)).await;
    assert_eq!(texts(plan.resources().iter().map(|it| it.address())), ["u_x.r"]);
    assert_eq!(plan.outputs()["o"].to_string(), "{ a = 1, b = null }");
}

#[tokio::test]
async fn a_supplied_provider_needs_no_block_and_sets_one_aside() {
    let main = "provider \"t\" { key = file(\"absent\") }\nresource \"t_x\" \"a\" {}\nresource \"t_x\" \"b\" { provider = t.other }";
    let plan = clean_plan(root(main).overrides(StandIn)).await;
    assert_eq!(
        texts(plan.resources().iter().map(|it| it.provider().address())),
        ["provider.t", "provider.t.other"]
    );
}

#[tokio::test]
async fn another_root_module_keeps_the_directory_for_paths() {
    let harness = "output \"o\" { value = [path.root, path.module, file(\"note\")] }";
    let options = tree(&[("main.tf", "broken"), ("note", "n"), ("t/h/main.tf", harness)]);
    let plan = clean_plan(options.root_module("./t/h/", None, "key")).await;
    assert_eq!(plan.outputs()["o"].to_string(), r#"["t/h", "t/h", "n"]"#);
}

#[tokio::test]
async fn a_target_leaves_out_all_that_it_does_not_read() {
    let main = "resource \"t_x\" \"a\" {}\nresource \"t_x\" \"b\" {\ncount = 2\nv = t_x.a.id\n}\nresource \"t_x\" \"c\" { v = 1 + [] }";
    let plan = clean_plan(root(main).target("t_x.b[1]".parse().unwrap())).await;
    assert_eq!(texts(plan.resources().iter().map(|it| it.address())), ["t_x.a", "t_x.b[1]"]);
    assert!(!plan.is_complete());
}

#[tokio::test]
async fn inputs_are_as_given_with_their_defaults() {
    let main = "variable \"o\" { type = object({ n = number, d = optional(bool, true) }) }\nvariable \"unset\" {}\nvariable \"s\" {\ndefault = 1\nsensitive = true\n}";
    let options =
        root(main).allow_undeclared(true).variable("o", Value::object([("n", "5")])).variable("extra", 2);
    let inputs = Value::object(start(options).inputs().await.unwrap());
    assert_eq!(inputs.to_string(), r#"{ extra = 2, o = { d = true, n = "5" }, s = (sensitive) }"#);
}

#[tokio::test]
async fn only_code_that_runs_decides_anything() {
    let main = r#"
        variable "v" { default = 1 }
        locals { a = var.v == 1 ? (var.v == 2 ? 0 : 1) : (var.v == 3 ? 0 : 1) }
        resource "t_x" "none" {
          count = 0
          v = 4 == 4 ? 0 : 1
        }
        resource "t_x" "two" {
          count = 2
          v = count.index == 5 ? (var.v == 6 ? length([var.v]) : 1) : 1
        }"#;
    let evaluation = start(root(main).record_decisions(true));
    evaluation.plan().await.unwrap();
    let decisions = evaluation.decisions().await.unwrap();
    let decisions = texts(decisions.iter().map(|(place, outcome)| format!("{} {outcome}", place.text())));
    assert_eq!(decisions, ["var.v == 1 true", "var.v == 2 false", "count.index == 5 false"]);
    assert_eq!(Body::parse("main.tf", main).unwrap().conditions().len(), 6);
}

#[tokio::test]
async fn a_pass_that_waits_decides_nothing() {
    let main = r#"
        resource "terraform_data" "a" { count = 1 }
        locals { wrong = length([for it in terraform_data.a : it.nothing]) > 1 ? 1 : 2 }"#;
    let evaluation = start(root(main).record_decisions(true));
    assert!(evaluation.plan().await.unwrap().has_errors());
    assert_eq!(evaluation.decisions().await.unwrap(), []);
}

#[tokio::test]
async fn a_hosts_names_come_before_the_modules() {
    let module = start(root("variable \"a\" { default = 1 }\nvariable \"b\" { default = 2 }")).root();
    let scope = Scope::new().value("var.a", 10).value("run", Value::object([("x", 100)]));
    let evaluate = |text| scope.evaluate_in(&module, &Expression::parse("own", text).unwrap());
    assert_eq!(evaluate("var.a + var.b + run.x").await.unwrap().value.as_i64(), Some(112));
    let diagnostics = evaluate("1 + var.c").await.unwrap().diagnostics;
    assert_eq!(only(&diagnostics).location().unwrap().to_string(), "own:1:5");
}

#[test]
fn an_expression_comes_apart_in_both_syntaxes() {
    let parts = |it: &Expression| texts(it.parts().iter().map(|part| part.location().text()));
    let native = Expression::parse("e", "f(a.b[c.d], [for x in e.f : x])").unwrap();
    assert_eq!(parts(&native), ["a.b[c.d]", "[for x in e.f : x]"]);
    assert_eq!(Vec::from_iter(native.parts().iter().flat_map(parts)), ["c.d", "e.f"]);
    assert_eq!(Expression::parse("e", "null.a").unwrap().as_reference().as_deref(), Some("null.a"));
    let json =
        Expression::parse_json("e", r#"["${a.b == 1}", "a.b[0]", "a.b[c]"]"#).unwrap().elements().unwrap();
    assert_eq!(parts(&json[0]), ["a.b == 1"]);
    assert_eq!(json[0].parts()[0].as_equality().unwrap()[1].location().text(), "1");
    assert_eq!(
        Vec::from_iter(json.iter().map(Expression::as_reference)),
        [None, Some("a.b[0]".into()), None]
    );
}
