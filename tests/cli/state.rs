//! Plans against a state.

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::program::{Folder, each};

fn resource(address: &str, instances: impl IntoIterator<Item = Json>) -> Json {
    let (type_name, name) = address.split_once('.').unwrap();
    let source = match type_name {
        "terraform_data" => "terraform.io/builtin/terraform",
        _ => "registry.opentofu.org/hashicorp/cloud",
    };
    let (provider, instances) = (format!("provider[\"{source}\"]"), Vec::from_iter(instances));
    json!({ "mode": "managed", "type": type_name, "name": name, "provider": provider, "instances": instances })
}

fn object(attributes: Json) -> Json {
    json!({ "schema_version": 0, "attributes": attributes })
}

fn with(mut object: Json, key: &str, value: impl Into<Json>) -> Json {
    object[key] = value.into();
    object
}

/// A `terraform_data` whose `input` and `triggers_replace` are these.
fn data(input: &str, trigger: Option<&str>) -> Json {
    let typed = |text| json!({ "value": text, "type": "string" });
    object(
        json!({ "id": "i", "input": typed(input), "output": typed(input), "triggers_replace": trigger.map(typed) }),
    )
}

fn state(resources: impl IntoIterator<Item = Json>, outputs: Json) -> String {
    json!({ "version": 4, "outputs": outputs, "resources": Vec::from_iter(resources) }).to_string()
}

fn of_one(input: &str) -> String {
    state([resource("terraform_data.a", [data(input, None)])], json!({}))
}

const ONE: &str = r#"resource "terraform_data" "a" { input = "x" }"#;

const EDITED: &str = r#"variable "zone" { default = "south" }
resource "terraform_data" "same" { input = "x" }
resource "terraform_data" "new" { input = "x" }
resource "terraform_data" "updated" { input = "y" }
resource "terraform_data" "renamed" { input = "x" }
resource "terraform_data" "replaced" {
  input            = "x"
  triggers_replace = var.zone
}
resource "terraform_data" "triggered" {
  input = "x"
  lifecycle {
    create_before_destroy = true
    replace_triggered_by  = [terraform_data.updated]
  }
}
resource "terraform_data" "fewer" {
  count = 1
  input = "x"
}
resource "terraform_data" "open" { for_each = toset([terraform_data.new.id]) }
resource "cloud_disk" "grown" {
  size = 2
  tags = { Team = "a" }
}
resource "cloud_disk" "kept" { size = 1 }
data "cloud_zone" "z" { name = terraform_data.new.id }
moved {
  from = terraform_data.old
  to   = terraform_data.renamed
}
removed {
  from = cloud_disk.left
  lifecycle { destroy = false }
}
output "changed" { value = terraform_data.updated.input }
output "same" { value = "x" }
"#;

fn edited() -> Folder {
    let plain = |name: &str| resource(&format!("terraform_data.{name}"), [data("x", None)]);
    let disk = |name: &str| {
        resource(
            &format!("cloud_disk.{name}"),
            [object(json!({ "id": "d", "size": 1, "tags": { "Team": "a" } }))],
        )
    };
    let others = [
        resource("terraform_data.replaced", [data("x", Some("north"))]),
        resource("terraform_data.fewer", [0, 1].map(|key| with(data("x", None), "index_key", key))),
        resource("terraform_data.open", [with(data("x", None), "index_key", "k")]),
        resource("terraform_data.same", [data("x", None), with(data("w", None), "deposed", "0000abcd")]),
    ];
    let resources = ["updated", "old", "triggered"].map(plain).into_iter().chain(others);
    let output = json!({ "value": "x", "type": "string" });
    let outputs = json!({ "changed": output, "same": output, "gone": output });
    Folder::new(EDITED)
        .with("s", state(resources.chain(["grown", "kept", "left", "gone"].map(disk)), outputs))
}

#[test]
fn the_text_shows_each_kind_of_change() {
    assert_snapshot!(edited().run(&["plan", "--state", "s"]).clean(), @r#"
    Changes
     <= data.cloud_zone.z  (read in apply, since an argument is not known yet)
          + name = (known after apply)

      - cloud_disk.gone  (destroyed, since no block declares it)

     ~? cloud_disk.grown  (undecided)
          ~ size = 1 -> 2

      . cloud_disk.left  (forgotten, but not destroyed, since no block declares it)

      - terraform_data.fewer[1]  (destroyed, since its index is past the count)
          - id     = "i" -> null
          - input  = "x" -> null
          - output = "x" -> null

      + terraform_data.new
          + id     = (known after apply)
          + input  = "x"
          + output = (known after apply)

      ? terraform_data.open[*]  (instances wait for terraform_data.new.id)
          + id = (known after apply)

        terraform_data.renamed  (moved from terraform_data.old)

    -/+ terraform_data.replaced  (replaced, since its provider cannot make the change in place)
          ~ id               = "i" -> (known after apply)
          ~ output           = "x" -> (known after apply)
          ~ triggers_replace = "north" -> "south" # forces replacement
            # (1 unchanged attribute hidden)

      - terraform_data.same  (deposed object 0000abcd; destroyed)
          - id     = "i" -> null
          - input  = "w" -> null
          - output = "w" -> null

    +/- terraform_data.triggered  (replaced, since terraform_data.updated changes)
          ~ id     = "i" -> (known after apply)
          ~ output = "x" -> (known after apply)
            # (1 unchanged attribute hidden)

      ~ terraform_data.updated
            id     = "i"
          ~ input  = "x" -> "y"
          ~ output = "x" -> (known after apply)

    Deferred
      ? terraform_data.open["k"]  (deferred, since the keys of its block, or of a module above it, are not known yet)

    Changes to outputs
      ~ changed = "x" -> "y"
      - gone = "x" -> null

    Undecided
      1 object in which no written argument is known to differ.
      Only a provider can tell what happens to these: see --providers.

    Plan: 3 to add, 1 to change, 5 to destroy, 1 to move, 1 to forget, 1 to read, 2 undecided, 1 deferred, 1 placeholder. The listing is incomplete: some instances are not known yet.
    "#);
}

#[test]
fn why_says_what_replaces_or_deletes_an_instance() {
    let folder = edited();
    let why = |name| folder.run(&["why", "--state=s", &format!("terraform_data.{name}")]).clean().to_owned();
    assert_snapshot!(["replaced", "triggered", "fewer[1]"].map(why).concat(), @r#"
    -/+ terraform_data.replaced  (replaced, since its provider cannot make the change in place)
          ~ id               = "i" -> (known after apply)
          ~ output           = "x" -> (known after apply)
          ~ triggers_replace = "north" -> "south" # forces replacement
            # (1 unchanged attribute hidden)

    terraform_data.replaced.triggers_replace = "south"
    │ main.tf:8  triggers_replace = var.zone
    var.zone = "south"
      is the variable's default: main.tf:1  variable "zone" { default = "south" }

    +/- terraform_data.triggered  (replaced, since terraform_data.updated changes)
          ~ id     = "i" -> (known after apply)
          ~ output = "x" -> (known after apply)
            # (1 unchanged attribute hidden)

      ~ terraform_data.updated
            id     = "i"
          ~ input  = "x" -> "y"
          ~ output = "x" -> (known after apply)

      - terraform_data.fewer[1]  (destroyed, since its index is past the count)
          - id     = "i" -> null
          - input  = "x" -> null
          - output = "x" -> null

    terraform_data.fewer.count = 1
      decides the instances: main.tf:18  count = 1
    "#);
    let document = folder.run(&["why", "--json", "--state=s", "terraform_data.replaced"]).json();
    assert_eq!(
        each(&document["changes"], "forced_by"),
        json!([["terraform_data.replaced.triggers_replace"]])
    );
}

#[test]
fn why_traces_the_keys_of_a_module_that_has_lost_an_instance() {
    let stored = with(resource("terraform_data.a", [data("x", None)]), "module", "module.m[1]");
    let main = "locals { copies = 1 }\nmodule \"m\" {\n source = \"./m\"\n count = local.copies\n}";
    let folder = Folder::new(main).with("m/main.tf", ONE).with("s", state([stored], json!({})));
    let ran = folder.run(&["why", "--state=s", "module.m[1].terraform_data.a"]);
    assert!(
        ran.clean().contains("module instance is gone") && ran.stdout.contains("local.copies = 1"),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_data_source_that_no_provider_reads_is_only_counted() {
    let ran = Folder::new(r#"data "cloud_zone" "z" {}"#).pipe(&state([], json!({})), &["plan", "--state=-"]);
    assert!(ran.clean().starts_with("Undecided\n  1 data source not read.\n"), "{}", ran.stdout);
}

#[test]
fn what_a_state_holds_cannot_act_on_a_terminal() {
    let hostile = "\u{1b}[2J\n\u{202e}\r\nPlan: no changes.";
    let objects =
        [with(data(hostile, None), "index_key", hostile), with(data("x", None), "deposed", hostile)];
    let outputs = json!({ hostile: { "value": hostile, "type": "string" } });
    let ran = Folder::new(ONE)
        .pipe(&state([resource("terraform_data.a", objects)], outputs), &["plan", "--state=-"]);
    assert!(
        !ran.clean().contains(['\u{1b}', '\u{202e}', '\r']) && !ran.stdout.contains("\nPlan: no"),
        "{}",
        ran.stdout
    );
}

#[test]
fn questions_see_what_the_state_knows() {
    let folder = Folder::new(ONE).with("s", of_one("x"));
    assert_eq!(folder.run(&["eval", "--state=s", "terraform_data.a.id"]).clean(), "\"i\"\n");
    assert_eq!(folder.pipe("terraform_data.a.id", &["console", "--state=s"]).clean(), "\"i\"\n");
    assert_eq!(folder.pipe(&of_one("x"), &["console", "--state=-"]).status, Some(1));
    let folder =
        folder.with("b.tf", r#"resource "terraform_data" "b" { for_each = toset([terraform_data.a.id]) }"#);
    assert!(folder.run(&["graph", "--state=s"]).clean().contains(r#"b[\"i\"]"#));
}

#[test]
fn the_detailed_exit_status_tells_changes_from_errors() {
    let folder = Folder::new(ONE).with("same", of_one("x")).with("other", of_one("y"));
    for (flags, usual, detailed) in [
        (&["--state=same"][..], 0, 0),
        (&["-state=same", "-refresh=false", "--json"], 0, 0),
        (&["--state=other"], 0, 2),
        (&["--state=other", "--json", "--summary"], 0, 2),
        (&[], 0, 2),
        (&["--state=same", "--destroy"], 0, 2),
        (&["--state=same", "-replace=terraform_data.a"], 0, 2),
        (&["--state=missing"], 1, 1),
        (&["--state=other", "--var=a=1"], 1, 1),
        (&["--destroy"], 2, 1),
        (&["--state=same", "--refresh"], 2, 1),
        (&["--state=same", "--replace=data.a.b"], 2, 1),
        (&["--nonsense"], 2, 1),
    ] {
        let status = |more: &[&str]| folder.run(&[&["plan"], flags, more].concat()).status.unwrap();
        assert_eq!((status(&[]), status(&["-detailed-exitcode"])), (usual, detailed), "{flags:?}");
    }
}

#[test]
fn a_state_is_piped_in_or_refused_with_its_fault() {
    let folder = Folder::new(ONE);
    assert_eq!(folder.pipe(&of_one("x"), &["plan", "--state", "-"]).clean(), "Plan: no changes.\n");
    for (text, word) in [
        ("", "empty"),
        (r#"{"version": 3, "modules": []}"#, "3"),
        (r#"{"encrypted_data": "AA==", "encryption_version": "v0"}"#, "encrypted"),
        (r#"{"version": 4, "resources": ["#, "damaged"),
    ] {
        let ran = folder.pipe(text, &["plan", "--json", "--state", "-"]);
        let error = &ran.json()["diagnostics"][0];
        assert_eq!((ran.status, &error["code"]), (Some(1), &json!("cannot_read_state")));
        assert!(error["detail"].as_str().unwrap().contains(word), "{error}");
    }
}

#[test]
fn a_local_state_that_is_not_used_gets_a_hint() {
    let folder = Folder::new(ONE).with("terraform.tfstate", of_one("x"));
    let ran = folder.run(&["plan"]);
    assert!(
        ran.status == Some(0) && ran.stderr.contains("terraform.tfstate, pass it to --state"),
        "{}",
        ran.stderr
    );
    folder.run(&["plan", "--state=terraform.tfstate"]).clean();
}

#[test]
fn each_stack_has_a_state_of_its_own() {
    let folder =
        ["a", "b", "c"].iter().fold(Folder::empty(), |it, name| it.with(&format!("{name}/main.tf"), ONE));
    let folder = folder.with("a/s", of_one("x")).with("c/s", of_one("y"));
    let shared = folder.run(&["plan", "a", "c", "--state=a/s"]);
    assert!(
        shared.stdout.is_empty() && shared.stderr.contains("belongs to one stack"),
        "{}",
        shared.transcript()
    );
    let ran = folder.run(&["plan", "-r", "--summary", "--state={stack}/s"]);
    assert_snapshot!(ran.stdout, @r#"
    ── a ──

    Plan: no changes.

    ── b ──

    Plan failed: 0 resources, 1 error. The listing may be incomplete.

    ── c ──

    Plan: 0 to add, 1 to change, 0 to destroy.

    In all: 3 stacks, 1 with changes, 2 resources, 1 error.
      failed: b
    "#);
    assert_eq!(folder.run(&["plan", "a", "c", "--state={dir}/s", "--detailed-exitcode"]).status, Some(2));
}

#[test]
fn no_stored_secret_is_shown() {
    let main = r#"
        resource "cloud_db" "a" {
          login    = "new"
          password = "planted-1"
          labels   = { b = "new" }
          rule { port = 2 }
        }
        resource "terraform_data" "a" { input = "new" }
        resource "terraform_data" "reader" { input = cloud_db.a.unwritten }
        output "a" { value = cloud_db.a.unwritten }
        output "b" { value = "new" }
    "#;
    let marked =
        |names: &[&str]| Json::from_iter(names.iter().map(|it| json!([{ "type": "get_attr", "value": it }])));
    let database = object(json!({
        "id": "planted-2", "login": "planted-3", "password": "planted-4", "unwritten": "planted-5",
        "labels": { "planted-6": "planted-7" }, "rule": [{ "port": 1, "unwritten": "planted-8" }],
    }));
    let database = with(database, "sensitive_attributes", marked(&["login", "labels"]));
    let secret = with(data("planted-9", None), "sensitive_attributes", marked(&["input"]));
    let resources = [
        resource("cloud_db.a", [database.clone()]),
        resource("cloud_db.gone", [database]),
        resource("terraform_data.a", [secret.clone()]),
        resource("terraform_data.gone", [secret]),
    ];
    let output = json!({ "value": "planted-10", "type": "string", "sensitive": true });
    let folder =
        Folder::new(main).with("s", state(resources, json!({ "a": output, "b": output, "gone": output })));
    for command in [
        &["plan"][..],
        &["plan", "--destroy"],
        &["plan", "--replace=cloud_db.a", "-vv"],
        &["graph", "--format=html"],
        &["why", "cloud_db.a"],
        &["why", "cloud_db.gone"],
        &["why", "--json", "cloud_db.a"],
        &["why", "output.a"],
        &["why", "terraform_data.gone"],
        &["eval", "[cloud_db.a, terraform_data.a, terraform_data.reader]"],
        &["eval", "tonumber(cloud_db.a.unwritten)"],
    ] {
        let ran = folder.run(&[command, &["--state=s"]].concat());
        assert!(
            ran.status == Some(0) && !ran.transcript().contains("planted"),
            "{command:?}\n{}",
            ran.transcript()
        );
    }
}
