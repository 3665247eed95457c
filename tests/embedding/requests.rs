//! What `Glue` is told about an instance.

use nigari::{Options, PathStep, Phase, Request, Value};

use crate::support::*;

async fn record(options: Options) -> Recorder {
    let recorder = Recorder::default();
    clean_plan(options.glue(recorder.clone())).await;
    recorder
}

#[tokio::test]
async fn a_request_places_the_block_and_each_argument_and_nested_block() {
    let inner = r#"resource "t_x" "a" {
          name = "web"
          rule {
            port = 80
          }
          dynamic "rule" {
            for_each = [443]
            content {
              port = rule.value
            }
          }
        }"#;
    let files = [("main.tf", r#"module "m" { source = "./m" }"#), ("m/rules.tf", inner)];
    let request = record(tree(&files).phase(Phase::Apply)).await.request("module.m.t_x.a");
    assert_eq!(request.phase(), Phase::Apply);
    assert_eq!(
        serde_json::to_string(request.config()).unwrap(),
        r#"{"name":"web","rule":[{"port":80},{"port":443}]}"#
    );
    assert_eq!(request.location().unwrap().to_string(), "m/rules.tf:1:1");
    let line = |path: &[PathStep]| request.location_of(path.to_vec()).map(|location| location.line());
    assert_eq!(line(&["name".into()]), Some(2));
    assert_eq!(line(&["rule".into(), 0.into()]), Some(3));
    assert_eq!(line(&["rule".into(), 0.into(), "port".into()]), Some(4));
    assert_eq!(line(&["rule".into(), 1.into(), "port".into()]), Some(9));
    assert_eq!(line(&["absent".into()]), None);
}

#[tokio::test]
async fn a_request_tells_references_from_depends_on_and_from_other_requirements() {
    let main = r#"
        resource "t_x" "named" { count = 2 }
        resource "t_x" "behind_local" {}
        resource "t_x" "awaited" {}
        resource "t_x" "unrelated" {}
        locals { id = t_x.behind_local.id }
        resource "t_x" "a" {
          peers      = [t_x.named[1].id, local.id]
          depends_on = [t_x.awaited]
        }
        data "t_x" "d" { peer = t_x.named[1].id }"#;
    let recorder = record(root(main)).await;
    let request = recorder.request("t_x.a");
    assert_eq!(sorted(request.requires()), ["t_x.awaited", "t_x.behind_local", "t_x.named[1]"]);
    assert_eq!(sorted(request.references()), ["t_x.named[1]"]);
    assert_eq!(sorted(request.depends_on()), ["t_x.awaited"]);

    let data = recorder.request("data.t_x.d");
    assert_eq!(sorted(data.requires()), ["t_x.named[1]"]);
    assert_eq!(sorted(data.references()), ["t_x.named[0]", "t_x.named[1]"]);
}

#[tokio::test]
async fn the_depends_on_of_a_module_reaches_the_instances_inside() {
    let main = r#"
        resource "t_x" "first" {}
        module "m" {
          source     = "./m"
          depends_on = [t_x.first]
        }"#;
    let recorder = record(tree(&[("main.tf", main), ("m/main.tf", r#"data "t_x" "d" {}"#)])).await;
    assert_eq!(texts(recorder.request("module.m.data.t_x.d").depends_on()), ["t_x.first"]);
}

#[tokio::test]
async fn a_request_says_whether_it_has_conditions_or_sits_in_a_check() {
    let main = r#"
        data "t_x" "plain" {}
        data "t_x" "guarded" {
          lifecycle {
            postcondition {
              condition     = self.id != ""
              error_message = "No id."
            }
          }
        }
        check "health" {
          data "t_x" "probe" {}
          assert {
            condition     = data.t_x.probe.id != ""
            error_message = "No id."
          }
        }"#;
    let recorder = record(root(main)).await;
    let flags = ["plain", "guarded", "probe"].map(|name| recorder.request(&format!("data.t_x.{name}")));
    let flags = flags.map(|request| (request.has_conditions(), request.is_in_check()));
    assert_eq!(flags, [(false, false), (true, false), (false, true)]);
}

#[tokio::test]
async fn lifecycle_comes_as_data_whose_keys_may_be_unknown() {
    let main = r#"
        locals { tag = "owner" }
        resource "t_x" "source" { count = 2 }
        resource "terraform_data" "later" {}
        resource "t_x" "a" {
          count = 2
          lifecycle {
            create_before_destroy = count.index == 1
            prevent_destroy       = terraform_data.later.id == "x"
            ignore_changes        = [tags[local.tag], tags[terraform_data.later.id], rule[0].port]
            replace_triggered_by  = [t_x.source[count.index].id, t_x.source[length(terraform_data.later.id)]]
          }
        }"#;
    let (sender, receiver) = std::sync::mpsc::channel();
    let glue = FnGlue(move |request: Request| {
        sender.send(request.clone()).unwrap();
        async move { Ok(request.default_response()) }
    });
    clean_plan(root(main).glue(glue)).await;
    let request = receiver.try_iter().find(|request| *request.address() == address("t_x.a[1]")).unwrap();
    let (lifecycle, joined) = (request.lifecycle(), |path: &[PathStep]| texts(path).concat());
    assert_eq!((lifecycle.create_before_destroy(), lifecycle.prevent_destroy()), (Some(true), None));
    assert_eq!(texts(lifecycle.ignore_changes().map(joined)), [".tags.owner", ".tags[*]", ".rule[0].port"]);
    let triggers =
        lifecycle.replace_triggered_by().iter().map(|it| it.address().to_string() + &joined(it.path()));
    assert_eq!(texts(triggers), ["t_x.source[1].id", "t_x.source[*]"]);
    assert_eq!(sorted(request.requires()), ["t_x.source[0]", "t_x.source[1]", "terraform_data.later"]);
}

#[tokio::test]
async fn a_result_carries_only_its_own_instance_even_if_it_echoes_the_configuration() {
    let main = r#"
        resource "t_x" "a" {}
        resource "t_x" "b" { peer = t_x.a.id }
        resource "t_x" "c" { peer = t_x.b.peer }"#;
    assert_eq!(texts(record(root(main)).await.request("t_x.c").requires()), ["t_x.b"]);
}

#[tokio::test]
async fn a_value_from_one_evaluation_brings_no_requirements_into_another() {
    let first = record(root("resource \"t_x\" \"a\" {}\nresource \"t_x\" \"b\" { peer = t_x.a.id }")).await;
    let peer = first.request("t_x.b").config().get("peer").unwrap();
    let main = "variable \"peer\" {}\nresource \"t_x\" \"c\" { peer = var.peer }";
    let second = record(root(main).variable("peer", peer)).await.request("t_x.c");
    assert_eq!(second.config().get("peer"), Some("t_x.a".into()));
    assert_eq!(texts(second.requires()), NOTHING);
}

#[tokio::test]
async fn sensitive_paths_carry_over_to_the_result() {
    let main = r#"resource "t_x" "a" { login = { user = "me", password = sensitive("hunter2") } }"#;
    let glue = FnGlue(async |request: Request| {
        // The way through serde loses every mark.
        Ok(Value::from_serde(request.config())?.into())
    });
    let plan = clean_plan(root(main).glue(glue)).await;
    let login = plan.resources()[0].value().get("login").unwrap();
    let sensitive = login.entries().filter(|(_, value)| value.is_sensitive()).map(|(name, _)| name);
    assert_eq!(texts(sensitive), ["password"]);
    assert!(!format!("{plan:?}").contains("hunter2"));
}

#[tokio::test]
async fn a_placeholder_reaches_glue_in_plan_but_not_in_apply() {
    let main = r#"
        variable "n" {}
        resource "t_x" "known" {}
        resource "t_x" "some" { count = var.n }
        module "m" {
          source = "./m"
          count  = var.n
        }"#;
    let options = tree(&[("main.tf", main), ("m/main.tf", r#"resource "t_x" "inner" {}"#)]).partial(true);
    for (phase, expected) in [
        (Phase::Plan, &["module.m[*].t_x.inner", "t_x.known", "t_x.some[*]"][..]),
        (Phase::Apply, &["t_x.known"]),
    ] {
        let recorder = Recorder::default();
        let plan = plan(options.clone().phase(phase).glue(recorder.clone())).await;
        assert_eq!(recorder.addresses(), expected);
        assert_eq!((plan.placeholder_count(), plan.has_errors()), (2, phase == Phase::Apply));
    }
}
