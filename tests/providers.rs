//! Plans with a plugin that behaves.
#![cfg(all(unix, feature = "cli", feature = "providers"))]

mod providers_support;

use nigari::plugins::Schemas;
use nigari::{Options, Outcome, Phase};
use providers_support::{Project, check_diagnostic, evaluate, only_diagnostic, output};

const REQUIRED: &str =
    "terraform {\n  required_providers {\n    test = { source = \"hashicorp/test\" }\n  }\n}\n";

#[test]
fn one_process_does_everything_for_one_provider_instance() {
    for mode in ["unix", "tcp"] {
        let project = Project::new(
            r#"
            provider "test" { region = "north" }
            resource "test_thing" "a" { text = 1 }
            resource "test_thing" "b" { text = test_thing.a.result }
            output "o" { value = [test_thing.a.text, test_thing.b.text, test_thing.b.id] }
            "#,
        );
        project.write("mode", mode);
        assert_eq!(output(&project.plan()), r#"["1", "north", (unknown)]"#);
        let calls = project.calls(&["start", "schema", "configure", "plan", "shutdown"]);
        assert_eq!(calls, ["start", "schema", "configure north", "plan 1", "plan north", "shutdown"]);
        assert!(!project.has_running_plugin());
    }
}

#[test]
fn with_plugins_files_are_read_outside_the_repository() {
    let elsewhere = Project::new("text");
    let project = Project::new(&format!("output \"o\" {{ value = file({:?}) }}", elsewhere.path("main.tf")));
    assert_eq!(output(&project.plan()), r#""text""#);
}

#[test]
fn nothing_starts_for_a_configuration_that_needs_no_plugin() {
    let project = Project::new(
        "resource \"terraform_data\" \"a\" { input = 1 }\noutput \"o\" { value = terraform_data.a.input }",
    );
    assert_eq!(output(&project.plan()), "1");
    assert!(project.calls(&["start"]).is_empty());
}

#[test]
fn only_the_provider_instances_in_use_get_a_process() {
    let project = Project::new(
        r#"
        provider "test" {
          alias    = "in"
          for_each = toset(["north", "south", "east"])
          region   = each.key
        }
        resource "test_thing" "a" {
          count    = 4
          provider = test.in[count.index < 2 ? "north" : "south"]
        }
        output "o" { value = test_thing.a[*].result }
        "#,
    );
    assert_eq!(output(&project.plan()), r#"["north", "north", "south", "south"]"#);
    assert_eq!([["start"], ["schema"], ["configure"]].map(|names| project.calls(&names).len()), [2, 1, 2]);
}

#[test]
fn equal_configurations_are_validated_once_and_each_gets_the_verdict() {
    let project = Project::new(
        r#"resource "test_thing" "a" { text = "bad" }
        resource "test_thing" "b" { text = "bad" }
        resource "test_thing" "c" { text = "good" }"#,
    );
    let lines: Vec<_> = project.plan().diagnostics().iter().map(|it| it.location().unwrap().line()).collect();
    assert_eq!((lines, project.calls(&["validate"]).len()), (vec![1, 2], 2));
}

#[test]
fn calls_in_flight_are_limited() {
    let project = Project::new(
        r#"
        resource "test_thing" "a" {
          count = 8
          text  = "count calls"
        }
        output "o" { value = distinct(test_thing.a[*].result)[*] == tolist(["0"]) }
        "#,
    );
    assert_eq!(output(&project.plan_with(&project.plugins().parallelism(1))), "true");
}

#[test]
fn refinements_and_open_types_pass_both_ways() {
    let project = Project::new(
        r#"
        resource "test_thing" "a" {}
        resource "test_thing" "b" { anything = { id = test_thing.a.id, n = [0.1, 1e30] } }
        output "o" { value = [test_thing.b.anything.id == "other", test_thing.b.anything.n == [0.1, 1e30]] }
        "#,
    );
    assert_eq!(output(&project.plan()), "[false, true]");
}

#[test]
fn every_kind_of_nesting_reaches_the_plugin_and_comes_back() {
    let levels = format!("{}text = \"bottom\"\n{}", "level {\n".repeat(30), "}\n".repeat(30));
    let bottom = ".level[0]".repeat(30);
    let project = Project::new(&format!(
        r#"
        resource "test_nest" "n" {{
          rows = [{{ cells = {{ k = {{ text = "cell" }} }} }}]
          list {{ text = "list" }}
          set {{ text = "set" }}
          map "k" {{ text = "map" }}
          {levels}
        }}
        locals {{ n = test_nest.n }}
        output "o" {{
          value = [
            local.n.rows[0].cells.k.text, local.n.rows[0].cells.k.id, local.n.one == null, local.n.group.text == null,
            local.n.list[0].text, [for it in local.n.set : it.text], local.n.map.k.text, local.n{bottom}.text,
          ]
        }}
        "#
    ));
    assert_eq!(
        output(&project.plan()),
        r#"["cell", (unknown), true, true, "list", ["set"], "map", "bottom"]"#
    );
}

#[test]
fn a_write_only_argument_reaches_the_plugin_and_is_not_kept() {
    let project = Project::new(
        r#"
        ephemeral "test_lease" "first" { text = "key" }
        ephemeral "test_lease" "second" { text = "${ephemeral.test_lease.first.result}2" }
        resource "test_thing" "a" {
          text     = "with"
          password = ephemeral.test_lease.second.result
        }
        resource "test_thing" "b" {
          password   = sensitive("x")
          depends_on = [test_thing.a]
        }
        output "o" { value = [test_thing.a.password == null, issensitive(test_thing.b.password)] }
        "#,
    );
    assert_eq!(output(&project.plan()), "[true, true]");
    let calls = project.calls(&["open", "plan with", "close", "shutdown"]);
    assert_eq!(calls, ["open key", "open KEY2", "plan with KEY2", "close KEY2", "close key", "shutdown"]);
}

#[test]
fn an_ephemeral_resource_is_renewed_when_it_asks() {
    let project = Project::new(
        r#"
        ephemeral "test_lease" "l" { text = "expiring" }
        resource "test_thing" "a" { text = "after renewal" }
        "#,
    );
    assert!(!project.plan().has_errors());
    assert_eq!(
        project.calls(&["open", "renew", "close"]),
        ["open expiring", "renew expiring", "close renewed"]
    );
}

#[test]
fn a_read_waits_for_the_changes_that_it_names() {
    const CONDITION: &str =
        "lifecycle {\npostcondition {\ncondition = self.text != \"\"\nerror_message = \"Empty.\"\n}\n}";
    for (kind, body, outcome) in [
        ("data", "text = local.known", Outcome::Resolved),
        ("data", "text = local.unknown", Outcome::PutOff),
        ("data", "text = test_thing.a.text", Outcome::PutOff),
        ("data", "depends_on = [test_thing.a]", Outcome::PutOff),
        ("data", "depends_on = [data.test_echo.held]", Outcome::Resolved),
        ("data", "depends_on = [test_thing.none]", Outcome::Resolved),
        ("data", "depends_on = [module.m]", Outcome::PutOff),
        ("data", "depends_on = [module.empty]", Outcome::PutOff),
        ("data", "depends_on = [ephemeral.test_lease.l]", Outcome::PutOff),
        ("data", "text = data.test_echo.read.result", Outcome::Resolved),
        ("data", &format!("text = data.test_echo.read.result\n{CONDITION}"), Outcome::PutOff),
        ("data", &format!("text = \"free\"\n{CONDITION}"), Outcome::Resolved),
        ("data", "depends_on = [local.counted]", Outcome::PutOff),
        ("data", "depends_on = [local.of_none]", Outcome::PutOff),
        ("data", "depends_on = [local.free]", Outcome::Resolved),
        ("data", "depends_on = [module.off]", Outcome::PutOff),
        ("data", "depends_on = [module.makers]", Outcome::PutOff),
        ("data", "depends_on = [module.makers[1]]", Outcome::Resolved),
        ("data", "depends_on = [test_thing.two[1]]", Outcome::PutOff),
        ("data", "depends_on = [module.idle]", Outcome::Resolved),
        ("data", "text = local.pair[0]", Outcome::Resolved),
        ("data", &format!("text = local.pair[0]\n{CONDITION}"), Outcome::PutOff),
        ("data", &format!("text = local.free\n{CONDITION}"), Outcome::Resolved),
        ("data", &format!("text = \"a\"\ndepends_on = [test_thing.none]\n{CONDITION}"), Outcome::PutOff),
        ("ephemeral", "text = local.known", Outcome::Resolved),
        ("ephemeral", "text = test_thing.a.text", Outcome::PutOff),
        ("ephemeral", "text = length(test_thing.two)", Outcome::PutOff),
        ("ephemeral", "depends_on = [ephemeral.test_lease.l]", Outcome::Resolved),
    ] {
        let type_name = if kind == "data" { "test_echo" } else { "test_lease" };
        let project = Project::new(&format!(
            r#"
            resource "test_thing" "a" {{ text = "a" }}
            locals {{
              known   = test_thing.a.text
              unknown = test_thing.a.id
              counted = length(test_thing.two)
              of_none = test_thing.none
              free    = "free"
              pair    = [local.free, local.unknown]
            }}
            module "off" {{
              source = "./empty"
              count  = 0
              text   = local.known
            }}
            module "makers" {{
              source = "./maker"
              count  = 2
              things = count.index
            }}
            module "idle" {{
              source = "./maker"
              things = 0
            }}
            data "test_echo" "read" {{ text = local.known }}
            data "test_echo" "held" {{ depends_on = [test_thing.a] }}
            ephemeral "test_lease" "l" {{}}
            resource "test_thing" "none" {{ count = length(local.known) - 1 }}
            resource "test_thing" "two" {{ count = 2 }}
            module "empty" {{
              source = "./empty"
              text   = local.known
            }}
            module "m" {{
              source = "./m"
              text   = local.known
            }}
            {kind} "{type_name}" "subject" {{
              {body}
            }}
            "#
        ));
        project.write(
            "maker/main.tf",
            "variable \"things\" {}\nresource \"test_thing\" \"t\" { count = var.things }",
        );
        project.write("empty/main.tf", "variable \"text\" {}");
        project.write("m/main.tf", "variable \"text\" {}\ndata \"test_echo\" \"d\" { text = var.text }");
        let evaluation = evaluate(project.options(&project.plugins()));
        let address = format!("{kind}.{type_name}.subject").parse().unwrap();
        assert!(!evaluation.plan().wait().unwrap().has_errors(), "{kind}: {body}");
        assert_eq!(evaluation.resource(&address).wait().unwrap().outcome(), outcome, "{kind}: {body}");
    }
}

/// The data sources that were read.
fn reads(main: &str, module: &str) -> Vec<String> {
    let project = Project::new(main);
    project.write("m/main.tf", module);
    let plan = project.plan();
    assert_eq!(plan.diagnostics(), []);
    let mut calls = project.calls(&["read"]);
    calls.sort();
    calls
}

#[test]
fn a_read_waits_only_for_its_own_instance_of_its_module() {
    let main = "module \"m\" {\n source = \"./m\"\n count = 2\n things = count.index\n}";
    let module = r#"
        variable "things" {}
        resource "test_thing" "t" { count = var.things }
        data "test_echo" "d" {
          text       = var.things
          depends_on = [test_thing.t]
        }"#;
    assert_eq!(reads(main, module), ["read 0"]);
}

#[test]
fn the_depends_on_of_a_module_holds_back_its_reads_for_all_that_is_upstream() {
    for (target, count) in
        [("test_thing.a", 0), ("test_thing.none", 0), ("test_thing.bare", 1), ("test_thing.two[0]", 1)]
    {
        let main = format!(
            r#"
            resource "test_thing" "a" {{ text = "a" }}
            resource "test_thing" "none" {{ count = length(test_thing.a.text) - 1 }}
            resource "test_thing" "bare" {{ count = 0 }}
            resource "test_thing" "two" {{ count = 2 }}
            module "m" {{
              source     = "./m"
              depends_on = [{target}]
            }}"#
        );
        assert_eq!(reads(&main, r#"data "test_echo" "d" {}"#).len(), count, "{target}");
    }
}

#[test]
fn where_blocks_wait_for_each_other_a_read_goes_by_its_instance() {
    let main = r#"
        data "test_echo" "d" {
          count = 2
          text  = count.index == 0 ? "first" : test_thing.t[0].text
        }
        resource "test_thing" "t" {
          count = length(data.test_echo.d[0].result) - 4
          text  = "second"
        }"#;
    assert_eq!(reads(main, ""), ["read first"]);
}

#[test]
fn a_read_in_a_check_is_listed_and_its_failure_is_a_warning() {
    for (text, result, warnings) in [("here", r#""HERE""#, 0), ("absent", "(unknown)", 1)] {
        let project = Project::new(&format!(
            r#"
            check "c" {{
              data "test_echo" "d" {{ text = "{text}" }}
              assert {{
                condition     = data.test_echo.d.text != ""
                error_message = "Empty."
              }}
            }}
            "#
        ));
        let plan = project.plan();
        assert_eq!((plan.has_errors(), plan.diagnostics().len()), (false, warnings));
        let read = &plan.resources()[0];
        assert_eq!(
            (read.outcome(), read.planned().get("result").unwrap().to_string()),
            (Outcome::PutOff, result.into())
        );
    }
}

#[test]
fn a_placeholder_is_validated_and_not_planned() {
    let project = Project::new(
        r#"
        resource "terraform_data" "u" {}
        resource "test_thing" "a" {
          count = length(terraform_data.u.id)
          text  = "fine"
        }
        "#,
    );
    let plan = project.plan();
    assert_eq!((plan.placeholder_count(), plan.has_errors()), (1, false));
    assert!(!project.calls(&["validate"]).is_empty() && project.calls(&["configure", "plan"]).is_empty());
}

#[test]
fn only_the_plan_phase_plans() {
    let project = Project::new("resource \"test_thing\" \"a\" {}");
    let in_phase = |phase| evaluate(project.options(&project.plugins()).phase(phase)).plan().wait().unwrap();
    assert!(!in_phase(Phase::Validate).has_errors());
    check_diagnostic(&in_phase(Phase::Apply), 1, "nothing is ever applied");
    assert!(project.calls(&["configure", "plan"]).is_empty());
}

#[test]
fn validation_accepts_a_provider_that_the_caller_will_configure() {
    for (block, is_valid) in
        [("", true), ("provider \"test\" {}", true), ("provider \"test\" { token = 1 }", false)]
    {
        let project = Project::new(&format!("{block}\nresource \"test_thing\" \"a\" {{}}"));
        project.write("mode", "needs region");
        let passes =
            |command| project.command(&[command, "--plugin-dir=mirror"]).output().unwrap().status.success();
        assert_eq!([passes("validate"), passes("plan")], [is_valid, false], "{block}");
    }
}

#[test]
fn deferral_is_not_offered() {
    let project = Project::new(
        r#"
        provider "test" { region = "north" }
        resource "test_thing" "a" { text = "defer if offered" }
        output "o" { value = test_thing.a.result }
        "#,
    );
    assert_eq!(output(&project.plan()), r#""north""#);
}

#[test]
fn a_diagnostic_points_at_the_argument_and_hides_secrets() {
    for (argument, words) in [
        ("text = \"bad news\"", "\"bad news\" will not do"),
        ("text = sensitive(\"bad news\")", "\"(sensitive)\" will not do"),
        ("secret = \"bad news\"", "\"(sensitive)\" will not do"),
        ("password = \"bad news\"", "\"(sensitive)\" will not do"),
    ] {
        let project = Project::new(&format!("resource \"test_thing\" \"a\" {{\n{argument}\n}}"));
        check_diagnostic(&project.plan(), 2, words);
    }
}

#[test]
fn a_provider_that_refuses_its_configuration_says_so_once() {
    let project = Project::new(
        r#"provider "test" {
          region = "nowhere"
        }
        resource "test_thing" "a" { count = 3 }
        data "test_echo" "d" {}
        "#,
    );
    let plan = project.plan();
    check_diagnostic(&plan, 2, "\"nowhere\" will not do");
    assert_eq!(only_diagnostic(&plan).code(), "provider");
    assert_eq!(project.calls(&["configure", "plan", "read"]), ["configure nowhere"]);
}

#[test]
fn a_type_that_the_provider_lacks_is_named() {
    check_diagnostic(&Project::new("resource \"test_think\" \"a\" {}").plan(), 1, "test_thing");
}

#[test]
fn functions_convert_and_check_their_arguments() {
    let plan = |call: &str| {
        let rest = format!(
            "resource \"terraform_data\" \"u\" {{}}\noutput \"o\" {{ value = provider::test::{call} }}"
        );
        Project::new(&format!("{REQUIRED}{rest}")).plan()
    };
    assert_eq!(output(&plan(r#"join("-", 1, true)"#)), r#""1-true""#);
    assert_eq!(output(&plan(r#"join("-", terraform_data.u.id)"#)), "(unknown)");
    for (call, words) in [
        ("join()", "at least 1 argument"),
        ("join(null)", "must not be null"),
        ("join([])", "\"separator\""),
        (r#"join("-", "bad news")"#, "\"parts\" is not valid: bad news will not do"),
        ("joint()", "no function named"),
    ] {
        check_diagnostic(&plan(call), 7, words);
    }
    assert!(!only_diagnostic(&plan(r#"join("-", sensitive("bad news"))"#)).detail().contains("bad news"));
}

#[test]
fn saved_schemas_give_types_with_no_plugin() {
    let schemas = r#"{"format_version": "1.0", "provider_schemas": {"example.com/hashicorp/test": {
        "resource_schemas": {
          "test_unused": {"block": {"attributes": {"a": {"type": "no such type"}}}},
          "test_thing": {"block": {
            "attributes": {
              "id": {"type": "string", "computed": true},
              "size": {"type": "number", "optional": true},
              "row": {"optional": true, "nested_type": {"nesting_mode": "single", "attributes": {
                "a": {"type": "string", "optional": true}, "b": {"type": "bool", "optional": true}}}}},
            "block_types": {"part": {"nesting_mode": "list", "block": {}}}}}},
        "functions": {"half": {"return_type": "number", "parameters": [{"name": "n", "type": "number"}]}}}}}"#;
    let plan = |rest: &str| {
        let project = Project::new(&format!("{REQUIRED}{rest}"));
        let options = Options::new(project.path("")).providers(Schemas::from_json(schemas.into()).unwrap());
        evaluate(options).plan().wait().unwrap()
    };
    let typed = plan(
        r#"
        resource "test_thing" "a" {
          size = "2"
          row  = { a = 1 }
        }
        resource "other_thing" "b" { size = "2" }
        locals { a = test_thing.a }
        output "o" {
          value = [local.a.size, local.a.id, local.a.row.a, length(local.a.part), other_thing.b.size, provider::test::half(2)]
        }
        "#,
    );
    assert_eq!(output(&typed), r#"[2, (unknown), "1", (unknown), "2", (unknown)]"#);
    check_diagnostic(&plan("resource \"test_unused\" \"a\" {}"), 6, "is not valid");
    check_diagnostic(&plan("output \"o\" { value = provider::test::half() }"), 6, "takes 1 argument");
    for text in ["", "{}", r#"{"format_version": "2.0"}"#] {
        assert!(Schemas::from_json(text.into()).is_err(), "{text}");
    }
}

#[test]
fn people_are_not_shown_what_a_data_source_read_or_made_of_a_secret() {
    let project = Project::new(
        r#"
        provider "test" { token = "hunter2" }
        data "test_echo" "derived" { text = sensitive("hunter2") }
        data "test_echo" "read" { text = "content" }
        resource "test_thing" "a" { text = "x${data.test_echo.derived.result}" }
        output "o" { value = data.test_echo.derived.result }
        "#,
    );
    let commands: [(&[&str], &str); 4] = [
        (&["plan"], "o = (hidden)"),
        (&["graph", "--format", "html"], "test_echo.read"),
        (&["why", "output.o"], "derived.result = (hidden)"),
        (&["why", "provider.test.token"], "token = (sensitive)"),
    ];
    for (arguments, expected) in commands {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_nigari"));
        command.args(arguments).args(["--plugin-dir", "mirror"]).current_dir(project.path(""));
        let ran = command.env("HOME", project.path("")).env_remove("XDG_CACHE_HOME").output().unwrap();
        let shown = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
        assert!(ran.status.success() && shown.contains(expected), "{shown}");
        assert!(!shown.to_lowercase().contains("hunter2") && !shown.contains("CONTENT"), "{shown}");
    }
}

#[test]
fn each_side_of_a_diff_runs_its_plugins_in_a_folder_that_exists() {
    let project = Project::new("");
    for (folder, text) in [("old/s", "1"), ("new/s", "2"), ("old/gone", "3")] {
        project.write(
            &format!("{folder}/main.tf"),
            &format!("resource \"test_thing\" \"a\" {{ text = {text} }}"),
        );
    }
    let diff = |arguments: &[&str]| {
        let mut command = project.command(&[&["diff", "-r", "--plugin-dir", "mirror"], arguments].concat());
        let ran = command.env("PATH", std::env::var("PATH").unwrap()).output().unwrap();
        assert!(ran.status.success(), "{ran:?}");
        String::from_utf8(ran.stdout).unwrap()
    };
    assert!(diff(&["old", "new"]).contains("1 removed, 1 changed in 2 of 2 stacks"));
    assert!(std::fs::read_to_string(project.path("old/s/calls")).unwrap().contains("plan 1"));
    for line in [
        "init",
        "add old",
        "-c user.name=test -c user.email=test@example.com commit -m old",
        "rm -r old/gone",
    ] {
        let mut git = std::process::Command::new("git");
        git.env_clear().env("PATH", std::env::var("PATH").unwrap()).current_dir(project.path(""));
        assert!(git.args(line.split(' ')).output().unwrap().status.success(), "{line}");
    }
    assert!(diff(&["--base", "HEAD", "old"]).contains("1 removed in 1 of 2 stacks"));
}

/// Runs `nigari test` on one run of a mocked `test_thing`, and says whether it passed and started a plugin.
fn tested(project: &Project, arguments: &str) -> (bool, bool) {
    project.write("main.tf", &format!("resource \"test_thing\" \"a\" {{ {arguments} }}"));
    project.write("a.tftest.hcl", "mock_provider \"test\" {}\nrun \"a\" {}");
    let starts = project.calls(&["start"]).len();
    let ran = project.command(&["test", "--plugin-dir", "mirror"]).output().unwrap();
    (ran.status.success(), project.calls(&["start"]).len() > starts)
}

#[test]
fn a_test_starts_no_plugin_for_what_it_has_accepted() {
    let project = Project::new("");
    for (arguments, first, second) in [
        ("text = \"good\"", (true, true), (true, false)),
        ("text = \"other\"", (true, true), (true, false)),
        ("text = \"bad\"", (false, true), (false, true)),
        ("secret = \"hush\"", (true, true), (true, true)),
    ] {
        assert_eq!(
            [tested(&project, arguments), tested(&project, arguments)],
            [first, second],
            "{arguments}"
        );
    }
    assert!(project.calls(&["configure", "plan"]).is_empty());
}

#[test]
fn a_test_starts_no_other_version_than_the_locked_one() {
    let project = Project::new("");
    project.write(".terraform.lock.hcl", "provider \"example.com/hashicorp/test\" { version = \"0.9.0\" }");
    assert_eq!(tested(&project, ""), (false, false));
    let ran = project.command(&["test", "--plugin-dir", "mirror"]).output().unwrap();
    assert!(String::from_utf8(ran.stdout).unwrap().contains("asks for 0.9.0"));
}

#[test]
fn a_test_reads_a_real_data_source_in_apply() {
    let project = Project::new(
        "resource \"terraform_data\" \"a\" { input = \"x\" }\ndata \"test_echo\" \"b\" { text = terraform_data.a.output }",
    );
    let assertion = "assert {\ncondition = data.test_echo.b.result != \"\"\nerror_message = \"\"\n}";
    project.write(
        "a.tftest.hcl",
        &format!("provider \"test\" {{ region = \"north\" }}\nrun \"a\" {{\n{assertion}\n}}"),
    );
    let ran = project.command(&["test", "--plugin-dir", "mirror"]).output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stdout));
    assert_eq!(project.calls(&["configure"]), ["configure north"]);
}
