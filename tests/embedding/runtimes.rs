//! The kinds of program that can be a host.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use nigari::language::{Body, Expression, Scope};
use nigari::{
    Diagnostic, Engine, Evaluation, HostError, ModuleInstance, ModuleSources, Options, Plan, Request,
    ResourceInstance, Schema, SourceRequest, Value,
};
use tokio::runtime::{Builder, Handle};
use tokio::sync::Barrier;

use crate::support::*;

const MAIN: &str = r#"
    resource "t_x" "a" {}
    output "id" { value = t_x.a.id }"#;

/// Gives the identity of the runtime that it is called on.
fn runtime_reporter() -> Options {
    root(MAIN).glue(FnGlue(async |_| Ok(Value::object([("id", Handle::current().id().to_string())]).into())))
}

#[test]
fn glue_runs_on_the_hosts_runtime_of_either_flavour() {
    for mut builder in [Builder::new_current_thread(), Builder::new_multi_thread()] {
        let runtime = builder.build().unwrap();
        // The engine is both made and dropped on one of the host's tasks.
        let task =
            runtime.spawn(async { Engine::new().unwrap().evaluate(runtime_reporter()).outputs().await });
        let outputs = runtime.block_on(task).unwrap().unwrap();
        assert_eq!(outputs["id"], runtime.handle().id().to_string().into());
    }
}

#[test]
fn blocking_code_needs_no_runtime() {
    let evaluation = start(root(MAIN).glue(Recorder::default()));
    assert_eq!(evaluation.plan().wait().unwrap().outputs()["id"], "t_x.a".into());
    assert_eq!(evaluation.resources().blocking().collect::<Vec<_>>(), [Ok(address("t_x.a"))]);
}

#[test]
fn a_runtime_that_is_gone_fails_the_instance() {
    let runtime = Builder::new_current_thread().build().unwrap();
    let evaluation = runtime.block_on(async { start(runtime_reporter()) });
    drop(runtime);
    assert_eq!(only(evaluation.plan().wait().unwrap().diagnostics()).address(), Some("t_x.a"));
}

#[test]
fn threads_share_one_evaluation_and_no_instance_is_resolved_twice() {
    fn shareable<T: Send + Sync + Clone + 'static>() {}
    shareable::<(Engine, Options, Evaluation, ModuleInstance, Plan, Request, ResourceInstance)>();
    shareable::<(Value, Schema, Diagnostic, Expression, Body, Scope)>();

    let recorder = Recorder::default();
    let evaluation = start(root(MAIN).glue(recorder.clone()));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(evaluation.outputs().wait().unwrap()["id"], "t_x.a".into()));
        }
    });
    assert_eq!(recorder.addresses(), ["t_x.a"]);
}

#[tokio::test]
async fn evaluations_on_one_engine_keep_their_own_inputs() {
    let main = "variable \"n\" {}\noutput \"twice\" { value = var.n * 2 }";
    let evaluations: Vec<_> = (0..50).map(|n| start(root(main).variable("n", n))).collect();
    for (n, evaluation) in (0..).zip(&evaluations) {
        assert_eq!(evaluation.outputs().await.unwrap()["twice"], (n * 2).into());
    }
}

#[test]
fn evaluations_that_load_at_once_leave_the_blocking_pool_to_the_host() {
    const EVALUATIONS: usize = 32;
    /// Uses the pool only once every evaluation is waiting for it.
    struct Crowded(Arc<Barrier>);
    impl ModuleSources for Crowded {
        async fn find(&self, _: SourceRequest) -> Result<Option<PathBuf>, HostError> {
            self.0.wait().await;
            let found = tokio::task::spawn_blocking(|| Some("package".into()));
            // The deadline only turns a hang into a failure.
            Ok(tokio::time::timeout(Duration::from_secs(120), found).await??)
        }
    }
    let main = ("main.tf", r#"module "m" { source = "git::https://example.com/m" }"#);
    let (engine, barrier) = (Engine::with_threads(2).unwrap(), Arc::new(Barrier::new(EVALUATIONS)));
    let options = tree(&[main, ("package/main.tf", "")]).module_sources(Crowded(barrier));
    let evaluations: Vec<_> = (0..EVALUATIONS).map(|_| engine.evaluate(options.clone())).collect();
    for evaluation in &evaluations {
        assert_eq!(evaluation.plan().wait().unwrap().diagnostics(), []);
    }
}
