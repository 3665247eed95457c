//! What a host can see of an evaluation as it goes.

use nigari::{Event, Outcome};

use crate::support::*;

const CHAIN: &str = r#"resource "t_x" "a" {}
    locals { id = t_x.a.id }
    resource "t_x" "b" { peer = local.id }"#;

#[tokio::test]
async fn events_follow_the_dependencies_and_end_with_the_evaluation() {
    for options in [root(CHAIN), root(CHAIN).glue(Recorder::default())] {
        let evaluation = start(options);
        let (mut events, mut seen) = (evaluation.events(), Vec::new());
        let plan = evaluation.plan();
        while let Some(event) = events.next().await {
            seen.push(match event {
                Event::Started(address) => format!("start {address}"),
                Event::Finished(it) if it.outcome() == Outcome::Resolved => format!("end {}", it.address()),
                other => panic!("{other:?}"),
            });
        }
        assert_eq!(seen, ["start t_x.a", "end t_x.a", "start t_x.b", "end t_x.b"]);
        plan.await.unwrap();
        assert_eq!((evaluation.progress().instances, evaluation.progress().finished), (2, 2));
        assert!(evaluation.events().next().await.is_none());
    }
}

#[tokio::test]
async fn each_open_request_has_a_name_a_place_and_what_it_waits_for() {
    let (gate, mut calls) = gate();
    let evaluation = start(root(CHAIN).glue(gate));
    let plan = evaluation.plan();
    let held = calls.of("t_x.a").await;
    let snapshot = async || {
        let waiting = evaluation.waiting().await.unwrap();
        texts(waiting.iter().map(|it| {
            let line = it.location().map(|location| location.line());
            format!("{} {line:?} {:?} {}", it.name(), texts(it.waits_for()), it.waits_for_host())
        }))
    };
    eventually(async || snapshot().await.iter().any(|it| it.contains(r#"["local.id"]"#))).await;
    eventually(async || snapshot().await.len() <= 3).await;
    assert_eq!(
        snapshot().await,
        [
            r#"local.id Some(2) ["t_x.a"] false"#,
            "t_x.a Some(1) [] true",
            r#"t_x.b Some(3) ["local.id"] false"#
        ]
    );

    held.create();
    calls.of("t_x.b").await.create();
    plan.await.unwrap();
    assert_eq!(snapshot().await, NOTHING);
}

#[tokio::test]
async fn the_files_and_folders_that_were_read_are_listed() {
    let main = r#"
        module "m" { source = "./m" }
        locals {
          text    = file("data/motd.txt")
          present = fileexists("data/absent.txt")
          keys    = fileset("keys", "*.pub")
        }"#;
    let files = [
        ("main.tf", main),
        ("m/main.tf", ""),
        ("m/README.md", ""),
        ("data/motd.txt", "hello"),
        ("data/unread.txt", ""),
        ("keys/a.pub", ""),
        ("unused/main.tf", ""),
    ];
    // The second evaluation finds the modules already compiled.
    for _ in 0..2 {
        let evaluation = start(tree(&files));
        assert_eq!(evaluation.plan().await.unwrap().diagnostics(), []);
        let read = texts(evaluation.files_read().iter().map(|path| path.display()));
        let was_read = |path: &&str| read.iter().any(|it| it == path);
        let candidates = files.iter().map(|(path, _)| *path).chain(["data/absent.txt"]);
        assert_eq!(
            texts(candidates.filter(was_read)),
            ["main.tf", "m/main.tf", "data/motd.txt", "keys/a.pub", "data/absent.txt"]
        );
        assert_eq!(
            texts(evaluation.directories_read().iter().map(|path| path.display())),
            [".", "keys", "m"]
        );
    }
}
