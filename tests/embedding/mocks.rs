//! Values that are supplied in place of a provider or a module, and what a plan needs of them.

use nigari::mocks::{Mocks, suggest_mocks};
use nigari::{HostError, Options, Plan, Providers, Schema, SchemaRequest, Type};

use crate::support::{Recorder, clean_plan, only, plan, root, start, texts, tree};

fn with(options: Options, mocks: &str) -> Options {
    options.overrides(Mocks::parse("m.hcl", mocks).unwrap())
}

fn overriding(kind: &str, target: &str, values: &str) -> String {
    let name = if kind == "module" { "outputs" } else { "values" };
    format!("override_{kind} {{\n  target = {target}\n  {name} = {{ {values} }}\n}}\n")
}

fn output(plan: &Plan) -> String {
    plan.outputs()["o"].to_string()
}

fn addresses(plan: &Plan) -> Vec<String> {
    texts(plan.resources().iter().map(|it| it.address()))
}

#[tokio::test]
async fn what_is_supplied_is_exact_and_the_rest_stays_unknown() {
    let main = r#"
        data "a_zones" "z" { state = "up" }
        resource "a_subnet" "s" { for_each = toset(data.a_zones.z.names) }
        output "o" {
          value = [data.a_zones.z.id, data.a_zones.z.state == "up", data.a_zones.z.size == 1, a_subnet.s["x"].id]
        }
    "#;
    let mocks = overriding("data", "data.a_zones.z", r#"names = ["x", "y"], size = 1"#)
        + &overriding("resource", "a_subnet.s", r#"id = "any""#)
        + &overriding("resource", "a_subnet.s[\"x\"]", r#"id = "mine""#);
    let plan = clean_plan(with(root(main), &mocks)).await;
    assert_eq!(addresses(&plan), ["data.a_zones.z", "a_subnet.s[\"x\"]", "a_subnet.s[\"y\"]"]);
    assert_eq!(output(&plan), r#"[(unknown), (unknown), true, "mine"]"#);
    assert_eq!(plan.resources()[2].planned().to_string(), r#"{ id = "any" }"#);
}

#[tokio::test]
async fn an_output_of_a_remote_state_that_is_not_supplied_is_unknown() {
    let main = r#"
        data "terraform_remote_state" "s" { backend = "s3" }
        locals { all = data.terraform_remote_state.s.outputs }
        output "o" { value = [keys(local.all.zones), local.all.other, try(local.all.other, 1), length(local.all)] }
    "#;
    let mocks = overriding("data", "data.terraform_remote_state.s", "outputs = { zones = { a = 1, b = 2 } }");
    assert_eq!(
        output(&clean_plan(with(root(main), &mocks)).await),
        r#"[["a", "b"], (unknown), (unknown), (unknown)]"#
    );
}

#[tokio::test]
async fn defaults_fill_what_is_not_set_for_one_provider_configuration() {
    let main = r#"
        provider "a" { alias = "other" }
        data "a_me" "plain" {}
        data "a_me" "set" { region = "set" }
        data "a_me" "overridden" {}
        data "a_me" "aliased" { provider = a.other }
        output "o" { value = [for it in [data.a_me.plain, data.a_me.set, data.a_me.overridden, data.a_me.aliased] : it.region] }
    "#;
    let provider = |alias: &str, region: &str| {
        format!(
            "mock_provider \"a\" {{\n{alias}\nmock_data \"a_me\" {{ defaults = {{ region = \"{region}\" }} }}\n}}\n"
        )
    };
    let mocks = provider("", "default") + &overriding("data", "data.a_me.overridden", "id = 1");
    assert_eq!(
        output(&clean_plan(with(root(main), &mocks)).await),
        r#"["default", "set", (unknown), (unknown)]"#
    );
    let mocks = provider("alias = \"other\"", "far");
    assert_eq!(
        output(&clean_plan(with(root(main), &mocks)).await),
        r#"[(unknown), "set", (unknown), "far"]"#
    );
}

#[tokio::test]
async fn a_placeholder_gets_only_what_holds_for_all_its_instances() {
    let main = "resource \"b_c\" \"size\" {}\nresource \"a_b\" \"many\" { count = b_c.size.id }";
    let defaults = "mock_provider \"a\" {\nmock_resource \"a_b\" { defaults = { id = 1 } }\n}\n".to_owned();
    let id = async |mocks: &str| {
        clean_plan(with(root(main), mocks)).await.resources()[0].value().get("id").unwrap()
    };
    assert_eq!(id(&defaults).await.as_i64(), Some(1));
    assert!(!id(&(defaults + &overriding("resource", "a_b.many[3]", "id = 2"))).await.is_known());
}

const CALLER: &str = r#"
    module "m" {
      source = "./m"
      count  = 2
    }
    resource "b_outside" "r" {}
    output "o" { value = [module.m[*].id, module.m[0].fixed] }
"#;
const CALLED: &str = r#"
    resource "a_inside" "r" {}
    output "id" { value = a_inside.r.id }
    output "fixed" { value = "real" }
"#;

#[tokio::test]
async fn an_overridden_module_keeps_its_resources_and_its_other_outputs() {
    let mocks = overriding("module", "module.m", "id = 1") + &overriding("module", "module.m[1]", "id = 2");
    let recorder = Recorder::default();
    let options = tree(&[("main.tf", CALLER), ("m/main.tf", CALLED)]).glue(recorder.clone());
    let plan = clean_plan(with(options, &mocks)).await;
    assert_eq!((output(&plan).as_str(), plan.instance_count()), (r#"[[1, 2], "real"]"#, 3));
    assert_eq!(recorder.addresses(), ["b_outside.r"]);
}

#[tokio::test]
async fn a_missing_module_gives_the_outputs_that_are_supplied() {
    let main = CALLER.replace("./m", "acme/m/aws");
    let plan = plan(with(root(&main).partial(true), &overriding("module", "module.m", "id = 1"))).await;
    assert!(!only(plan.diagnostics()).is_error());
    assert_eq!(output(&plan), "[[1, 1], (unknown)]");
}

#[tokio::test]
async fn a_mocked_provider_is_not_asked_and_its_policies_are_still_known() {
    let main = r#"
        data "aws_iam_policy_document" "d" {}
        resource "aws_vpc" "v" {}
        resource "b_real" "r" {}
        output "o" { value = [data.aws_iam_policy_document.d.id, aws_vpc.v.id, b_real.r.id] }
    "#;
    let plan = clean_plan(with(root(main).glue(Recorder::default()), "mock_provider \"aws\" {}")).await;
    assert_eq!(output(&plan), r#"["1132004489", (unknown), "b_real.r"]"#);
}

#[tokio::test]
async fn a_target_that_matches_nothing_is_an_error_where_it_is_written() {
    let main = CALLER.to_owned()
        + "resource \"a_none\" \"r\" { count = 0 }\nresource \"a_later\" \"r\" { count = b_outside.r.size }";
    let options = || tree(&[("main.tf", &main), ("m/main.tf", CALLED)]);
    for (kind, target) in [
        ("resource", "b_outside.s"),
        ("resource", "b_outside.r[0]"),
        ("resource", "a_none.r[0]"),
        ("resource", "module.m[2].a_inside.r"),
        ("data", "module.m.data.a_inside.r"),
        ("module", "module.m.module.n"),
    ] {
        let plan = plan(with(options(), &overriding(kind, target, ""))).await;
        let error = only(plan.diagnostics());
        assert_eq!((error.is_error(), error.location().unwrap().to_string()), (true, "m.hcl:2:12".into()));
        assert_eq!(plan.instance_count(), 3);
    }
    for target in ["a_none.r", "a_later.r[7]", "module.m[1].a_inside.r", "module.m[*].a_inside.r"] {
        clean_plan(with(options(), &overriding("resource", target, ""))).await;
    }
    let plan = plan(with(options(), &overriding("module", "module.m", "idd = 1"))).await;
    assert!(!plan.has_errors() && only(plan.diagnostics()).detail().contains("\"id\""));
}

struct Typed;

impl Providers for Typed {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<Schema>, HostError> {
        let rule = Type::object([("port", Type::NUMBER), ("name", Type::STRING)]);
        let schema = Schema::new().computed("id", Type::STRING).computed("rules", Type::list(rule));
        Ok(request
            .resource_type()
            .map(|_| schema.computed("key", Type::STRING).sensitive("key", Type::STRING)))
    }
}

#[tokio::test]
async fn with_a_schema_values_are_converted_completed_and_marked() {
    let main = "data \"a_b\" \"c\" {}";
    let options = |values| with(root(main).providers(Typed), &overriding("data", "data.a_b.c", values));
    let good = clean_plan(options(r#"rules = [{ port = "22" }], key = "hunter2""#)).await;
    let expected = "{ id = (unknown), key = (sensitive), rules = [{ name = (unknown), port = 22 }] }";
    assert_eq!(good.resources()[0].value().to_string(), expected);
    for values in ["idd = 1", "id = []", "rules = [{ prot = 22 }]", "rules = [{ port = \"hunter2\" }]"] {
        let plan = plan(options(values)).await;
        let detail = only(plan.diagnostics()).detail();
        assert!(detail.contains("m.hcl:1:1") && !detail.contains("hunter2"), "{detail}");
    }
}

#[tokio::test]
async fn a_supplied_value_is_hidden_by_its_name() {
    let main = r#"
        data "a_secret" "s" {}
        data "tfe_outputs" "t" {}
        locals { t = data.tfe_outputs.t.nonsensitive_values }
        output "o" { value = [data.a_secret.s.value, local.t.password, local.t.host] }
    "#;
    let mocks = overriding("data", "data.a_secret.s", "value = \"hunter2\"")
        + &overriding(
            "data",
            "data.tfe_outputs.t",
            "nonsensitive_values = { password = \"hunter2\", host = \"h\" }",
        );
    assert_eq!(output(&clean_plan(with(root(main), &mocks)).await), r#"[(hidden), (hidden), "h"]"#);
}

#[test]
fn every_mistake_in_a_file_has_its_line_and_shows_no_value() {
    let text = r#"run "r" {}
        override_data { target = a.b }
        override_resource { values = { a = "hunter2" } }
        override_module { target = module.m }
        override_module { target = module.m[*] }
        mock_provider "a" {
          mock_data { defaults = { a = "hunter2" } }
          mock_data "a_b" { defaults = "hunter2" }
          mock_data "a_c" { defaults = { a = upper("hunter2") } }
          default = "hunter2"
        }
    "#;
    let errors = Mocks::parse("m.hcl", text).unwrap_err();
    let places = errors.iter().map(|error| error.location().unwrap());
    assert_eq!(Vec::from_iter(places.clone().map(|place| place.line())), [1, 2, 3, 5, 7, 8, 9, 10]);
    assert!(places.map(|place| place.lines().0).all(|line| !line.contains("hunter2")));
}

#[tokio::test]
async fn json_syntax_and_a_later_file_supply_values_too() {
    let json = r#"{"override_data": [{"target": "data.a_b.c", "values": {"id": "${json}"}}]}"#;
    let first = overriding("data", "data.a_b.c", "id = 1") + &overriding("data", "data.a_b.d", "id = 2");
    let first = format!("\u{feff}{}", first.trim_end().replace('\n', "\r\n"));
    let mocks = Mocks::parse("m.hcl", &first).unwrap().and(Mocks::parse("m.json", json).unwrap());
    let main = "data \"a_b\" \"c\" {}\ndata \"a_b\" \"d\" {}\noutput \"o\" { value = [data.a_b.c.id, data.a_b.d.id] }";
    assert_eq!(output(&clean_plan(root(main).overrides(mocks)).await), r#"["$${json}", 2]"#);
}

const WAITING: &str = r#"
    variable "unset" {}
    data "a_zones" "z" {}
    data "terraform_remote_state" "s" { backend = "s3" }
    module "gone" { source = "acme/m/aws" }
    locals { zones = concat(data.a_zones.z.names, data.terraform_remote_state.s.outputs.zones) }
    module "each" {
      source   = "./m"
      for_each = toset(local.zones)
    }
    resource "a_b" "by_module" { count = length(module.gone.ids) + module.gone.extra }
    resource "a_b" "by_variable" { count = var.unset }
    data "aws_iam_policy_document" "d" {
      statement { resources = [data.a_zones.z.arn] }
    }
    data "aws_iam_policy_document" "merged" { source_policy_documents = [data.aws_iam_policy_document.d.json] }
"#;

async fn explained(mocks: &str) -> Plan {
    let options = tree(&[("main.tf", WAITING), ("m/main.tf", CALLED)]).partial(true);
    start(with(options, mocks)).plan_with_needs().await.unwrap()
}

fn needs(plan: &Plan) -> Vec<String> {
    let waiting = plan.resources().iter().filter(|it| !it.needs().is_empty());
    let line = |it: &nigari::ResourceInstance| {
        format!("{}: {}", it.address(), texts(it.needs().iter().map(|need| need.address())).join(" "))
    };
    waiting.map(line).collect()
}

#[tokio::test]
async fn each_placeholder_and_unfinished_policy_names_what_it_needs() {
    let expected = [
        "data.aws_iam_policy_document.d: data.a_zones.z.arn",
        "data.aws_iam_policy_document.merged: data.a_zones.z.arn",
        "a_b.by_module[*]: module.gone.extra module.gone.ids",
        "a_b.by_variable[*]: var.unset",
        "module.each[*].a_inside.r: data.a_zones.z.names data.terraform_remote_state.s.outputs.zones",
    ];
    assert_eq!(needs(&explained("").await), expected);
    let some = overriding("module", "module.gone", "extra = 1");
    assert_eq!(needs(&explained(&some).await)[2], "a_b.by_module[*]: module.gone.ids");
}

#[tokio::test]
async fn the_suggested_file_changes_nothing_until_it_is_filled_in_and_then_resolves_all() {
    let before = explained("").await;
    let suggested = suggest_mocks(&before);
    let unfilled = explained(&suggested).await;
    assert_eq!((needs(&unfilled), unfilled.has_errors()), (needs(&before), false));

    let values =
        [("arn", "\"r\""), ("names", "[\"a\"]"), ("zones", "[\"b\"]"), ("ids", "[1]"), ("extra", "0")];
    let fill =
        |text: String, (name, value)| text.replace(&format!("# {name} ="), &format!("{name} = {value}"));
    let filled = explained(&values.into_iter().fold(suggested, fill)).await;
    assert_eq!(needs(&filled), ["a_b.by_variable[*]: var.unset"]);
    assert_eq!((filled.placeholder_count(), filled.instance_count()), (1, 7));
}

#[tokio::test]
async fn a_source_that_the_host_has_not_read_is_an_error() {
    let plan = plan(with(root("data \"a_b\" \"c\" {}"), "mock_provider \"a\" { source = \"more\" }")).await;
    assert_eq!(only(plan.diagnostics()).code(), "cannot_read_mocks");
}
