//! Checks each root module under a repository's `stacks` folder against a few rules, with no providers.
//!
//! ```sh
//! cargo run --example policy_scanner -- examples/repository
//! ```

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use nigari::language::{Expression, Scope};
use nigari::{ConfinedFiles, Engine, Options};

/// A resource type, and what must hold for each of its instances.
const RULES: [(&str, &str); 2] =
    [("aws_db_instance", "self.storage_encrypted"), ("aws_s3_bucket", r#"!startswith(self.acl, "public")"#)];

fn scan(repository: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let (engine, files) = (Engine::new()?, ConfinedFiles::new(repository)?);
    let mut findings = Vec::new();
    for stack in fs::read_dir(repository.join("stacks"))? {
        let stack = stack?;
        let name = stack.file_name().display().to_string();
        // With `partial`, a variable that is not set is unknown rather than an error.
        let plan =
            engine.evaluate(Options::new(stack.path()).files(files.clone()).partial(true)).plan().wait()?;
        let errors = plan.diagnostics().iter().filter(|diagnostic| diagnostic.is_error());
        findings.extend(errors.map(|error| format!("{name}: cannot tell: {error}")));

        for (type_name, rule) in RULES {
            let rule = Expression::parse("rule", rule)?;
            for instance in plan.resources().iter().filter(|it| it.address().type_name() == type_name) {
                // The rules are about what is written. `value` would decide nothing that a provider may respell.
                let scope = Scope::new().value("self", instance.planned().clone());
                let verdict = match scope.evaluate(&rule).value.as_bool() {
                    Some(true) => "pass",
                    Some(false) => "fail",
                    None => "cannot tell",
                };
                findings.push(format!("{name}: {verdict}: {}", instance.address()));
            }
        }
    }
    findings.sort();
    Ok(findings)
}

fn main() -> Result<(), Box<dyn Error>> {
    let repository = env::args_os().nth(1).ok_or("usage: policy_scanner REPOSITORY")?;
    scan(repository.as_ref())?.iter().for_each(|finding| println!("{finding}"));
    Ok(())
}

#[test]
fn each_instance_passes_fails_or_cannot_be_told() {
    assert_eq!(
        scan(Path::new("examples/repository")).unwrap(),
        [
            "billing: pass: module.invoices.aws_s3_bucket.this",
            "billing: pass: module.ledger.aws_db_instance.this",
            "reports: cannot tell: module.warehouse.aws_db_instance.this",
            r#"web: fail: module.bucket["assets"].aws_s3_bucket.this"#,
            r#"web: pass: module.bucket["logs"].aws_s3_bucket.this"#,
        ]
    );
}
