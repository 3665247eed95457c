//! Functions of the host's that wait.

use std::sync::Arc;

use nigari::{Type, Value};
use tokio::sync::Barrier;

use crate::support::{plan, root};

#[tokio::test]
async fn calls_run_at_once_and_their_results_keep_the_marks() {
    let main = r#"
        locals { all = [for n in [1, 2, 3] : acme::double(n)] }
        output "sum" { value = sum(local.all) }
        output "secret" { value = issensitive(acme::double(sensitive("4"))) }
        output "caught" { value = try(acme::double(0.5), "no") }
    "#;
    let barrier = Arc::new(Barrier::new(4));
    let options = root(main).async_function("acme::double", [Type::NUMBER], Type::NUMBER, move |given, _| {
        let barrier = barrier.clone();
        async move {
            let whole = given[0].as_i64().ok_or("it is not whole")?;
            barrier.wait().await;
            Ok(Value::from(whole * 2))
        }
    });
    let plan = plan(options).await;
    assert_eq!(plan.diagnostics(), []);
    assert_eq!(format!("{:?}", plan.outputs()), r#"{"caught": "no", "secret": true, "sum": 12}"#);
}

#[tokio::test]
async fn a_question_is_answered_and_a_loop_through_one_is_a_cycle() {
    let main = r#"
        locals {
          plain = "here"
          a     = ask("local.b")
          b     = local.a
        }
        output "asked" { value = ask("local.plain") }
    "#;
    let options =
        root(main).async_function("ask", [Type::STRING], Type::ANY, |given, evaluation| async move {
            Ok(evaluation.root().evaluate(given[0].as_str().unwrap()).await?.value)
        });
    let plan = plan(options).await;
    assert_eq!(plan.outputs()["asked"].as_str(), Some("here"));
    let [cycle] = plan.diagnostics() else { panic!("{:?}", plan.diagnostics()) };
    assert_eq!(Vec::from_iter(cycle.cycle_members()), ["local.a", "local.b"]);
}
