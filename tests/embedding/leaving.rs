//! What a host with state needs for the instances that move, arrive or leave.

use nigari::{Error, Evaluation, ResourceAddress, Value, When};

use crate::support::*;

#[tokio::test]
async fn a_listing_tells_what_has_left_from_what_may_still_be_there() {
    let main = r#"
        resource "t_x" "sizer" {}
        resource "t_x" "known" { count = 1 }
        resource "t_x" "unknown" { count = t_x.sizer.size }
        resource "t_x" "failed" { count = "many" }
        module "m" {
          source = "./m"
          count  = t_x.sizer.size
        }"#;
    let evaluation = start(tree(&[("main.tf", main), ("m/main.tf", r#"resource "t_x" "inner" {}"#)]));
    let (mut stream, mut listing) = (evaluation.resources(), Vec::<ResourceAddress>::new());
    while let Some(found) = stream.next().await {
        listing.push(found.unwrap());
    }
    let placeholders = listing.iter().filter(|it| it.is_placeholder());
    assert_eq!(sorted(placeholders), ["module.m[*].t_x.inner", "t_x.failed[*]", "t_x.unknown[*]"]);
    let state = [
        "t_x.known[0]",
        "t_x.known[1]",
        "t_x.unknown[7]",
        "t_x.failed[0]",
        "module.m[3].t_x.inner",
        "t_x.old",
    ];
    let gone = state.into_iter().filter(|old| !listing.iter().any(|it| it.covers(&address(old))));
    assert_eq!(texts(gone), ["t_x.known[1]", "t_x.old"]);

    let covering = evaluation.root().child("m", 3).await.unwrap().unwrap();
    assert_eq!(covering.address().to_string(), "module.m[*]");
    let placeholder = evaluation.resource(&address("t_x.unknown[7]")).await.unwrap();
    assert_eq!(texts(placeholder.waits_for()), ["t_x.sizer"]);
}

/// What the stream of resources gives, sorted, with each gap in it as `?`.
async fn streamed(evaluation: &Evaluation) -> Vec<String> {
    let (mut stream, mut items) = (evaluation.resources(), Vec::new());
    while let Some(item) = stream.next().await {
        items.push(if let Err(Error::Incomplete(_)) = item { "?".into() } else { item.unwrap().to_string() });
    }
    sorted(items)
}

#[tokio::test]
async fn a_module_that_is_not_installed_does_not_look_empty() {
    let main = r#"
        module "net" { source = "modules.example.com/acme/net/aws" }
        resource "t_x" "a" {}"#;
    for partial in [true, false] {
        let evaluation = start(root(main).partial(partial));
        let children = evaluation.root().children().await.unwrap();
        assert!(children[0].address().covers(&"module.net".parse().unwrap()));
        assert!(matches!(children[0].resources().await, Err(Error::Incomplete(_))));
        let inside = address("module.net.t_x.inner");
        assert!(matches!(evaluation.resource(&inside).await, Err(Error::Incomplete(_))));
        assert!(matches!(evaluation.prevent_destroy(&inside).await, Err(Error::Incomplete(_))));
        assert_eq!(streamed(&evaluation).await, ["?", "t_x.a"]);
    }
}

#[tokio::test]
async fn a_block_behind_a_syntax_error_does_not_look_gone() {
    let files = [("main.tf", r#"resource "t_x" "a" {}"#), ("more.tf", r#"resource "t_x" "hidden" = {}"#)];
    let evaluation = start(tree(&files));
    assert!(matches!(evaluation.root().resources().await, Err(Error::Incomplete(_))));
    assert!(matches!(evaluation.root().refactoring().await, Err(Error::Incomplete(_))));
    assert!(matches!(evaluation.root().resources_of("t_x.hidden").await, Err(Error::Incomplete(_))));
    assert!(matches!(evaluation.root().resources_of("t_x.other").await, Err(Error::NotFound(_))));
    assert_eq!(streamed(&evaluation).await, ["?", "t_x.a"]);
}

#[tokio::test]
async fn a_block_that_is_too_large_does_not_look_empty() {
    assert_eq!(streamed(&start(root(r#"resource "t_x" "a" { count = 1e9 }"#))).await, ["t_x.a[*]"]);
}

const SERVERS: &str = r#"
    variable "is_kept" { default = true }
    resource "t_x" "a" {
      for_each = { current = "now" }
      lifecycle { prevent_destroy = var.is_kept }
      connection { host = self.ip }
      provisioner "local-exec" { command = "start ${each.value}" }
      provisioner "local-exec" {
        when       = destroy
        on_failure = continue
        command    = "stop ${each.key} at ${self.ip}"
      }
    }
    resource "t_x" "b" {
      count = 0
      provisioner "local-exec" {
        when    = destroy
        command = "stop ${count.index}"
      }
    }"#;

async fn commands(evaluation: &Evaluation, instance: &str, when: When) -> Vec<String> {
    let this = Value::object([("ip", "192.0.2.1")]);
    let found = evaluation.provisioners(&address(instance), when, this).await.unwrap();
    assert_eq!(found.diagnostics, []);
    texts(found.value.iter().map(|it| it.config().get("command").unwrap().as_str().unwrap().to_owned()))
}

async fn prevent_destroy(evaluation: &Evaluation, instance: &str) -> Option<bool> {
    evaluation.prevent_destroy(&address(instance)).await.unwrap().value
}

#[tokio::test]
async fn provisioners_are_evaluated_for_the_self_that_the_host_gives() {
    let evaluation = start(root(SERVERS));
    let current = r#"t_x.a["current"]"#;
    assert_eq!(commands(&evaluation, current, When::Create).await, ["start now"]);
    let this = Value::object([("ip", "192.0.2.1")]);
    let found = evaluation.provisioners(&address(current), When::Destroy, this).await.unwrap().value;
    assert_eq!((found[0].type_name(), found[0].continues_on_failure()), ("local-exec", true));
    assert_eq!(found[0].connection().get("host"), Some("192.0.2.1".into()));
    assert_eq!(found[0].location().unwrap().line(), 8);
}

#[tokio::test]
async fn an_instance_that_has_left_keeps_its_blocks_protection_and_provisioners() {
    let evaluation = start(root(SERVERS));
    assert_eq!(prevent_destroy(&evaluation, r#"t_x.a["gone"]"#).await, Some(true));
    assert_eq!(prevent_destroy(&evaluation, "t_x.b[4]").await, Some(false));
    assert_eq!(commands(&evaluation, r#"t_x.a["gone"]"#, When::Destroy).await, ["stop gone at 192.0.2.1"]);
    assert_eq!(commands(&evaluation, "t_x.b[4]", When::Destroy).await, ["stop 4"]);
    assert!(matches!(evaluation.prevent_destroy(&address("t_x.c")).await, Err(Error::NotFound(_))));
}

#[tokio::test]
async fn in_a_module_instance_that_has_left_the_variables_are_unknown() {
    let main = "module \"m\" {\nsource = \"./m\"\ncount = 1\nis_kept = false\n}";
    let evaluation = start(tree(&[("main.tf", main), ("m/main.tf", SERVERS)]));
    assert_eq!(prevent_destroy(&evaluation, r#"module.m[0].t_x.a["gone"]"#).await, Some(false));
    assert_eq!(prevent_destroy(&evaluation, r#"module.m[1].t_x.a["gone"]"#).await, None);
    assert_eq!(commands(&evaluation, "module.m[1].t_x.b[2]", When::Destroy).await, ["stop 2"]);
    assert_eq!(evaluation.plan().await.unwrap().diagnostics(), []);
}

#[tokio::test]
async fn an_instance_that_has_left_keeps_its_key_when_the_count_is_unknown() {
    let main = r#"
        resource "t_x" "sizer" {}
        resource "t_x" "a" {
          count = t_x.sizer.size
          provisioner "local-exec" {
            when    = destroy
            command = "stop ${count.index}"
          }
        }"#;
    assert_eq!(commands(&start(root(main)), "t_x.a[3]", When::Destroy).await, ["stop 3"]);
}

#[tokio::test]
async fn moved_removed_and_import_blocks_come_as_data() {
    let main = r#"
        resource "t_x" "new" { for_each = toset(["a", "b"]) }
        moved {
          from = t_x.old[0]
          to   = t_x.new["a"]
        }
        removed {
          from = t_x.forgotten
          lifecycle { destroy = false }
        }
        removed {
          from = module.gone.t_x.server
          lifecycle { destroy = true }
          provisioner "local-exec" {
            when    = destroy
            command = "drain ${self.ip}"
          }
        }
        import {
          for_each = { b = "i-123" }
          to       = t_x.new[each.key]
          id       = each.value
        }"#;
    let evaluation = start(root(main));
    let found = evaluation.root().refactoring().await.unwrap();
    assert_eq!(found.diagnostics, []);
    let blocks = found.value;
    let moves =
        blocks.moved.iter().map(|it| format!("{} {} {}", it.from, it.to, it.location.as_ref().unwrap()));
    assert_eq!(texts(moves), [r#"t_x.old[0] t_x.new["a"] main.tf:3:9"#]);
    let removals = blocks.removed.iter().map(|it| format!("{} {}", it.from, it.destroy));
    assert_eq!(texts(removals), ["t_x.forgotten false", "module.gone.t_x.server true"]);
    assert_eq!(
        texts(blocks.imports.iter().map(|it| format!("{} {}", it.to, it.id))),
        [r#"t_x.new["b"] "i-123""#]
    );
    assert_eq!(commands(&evaluation, "module.gone[1].t_x.server", When::Destroy).await, ["drain 192.0.2.1"]);
}
