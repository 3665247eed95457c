//! Says which root modules under a repository's `stacks` folder a changed file affects.
//!
//! ```sh
//! cargo run --example change_detector -- examples/repository modules/bucket/policies/read.json
//! ```

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use nigari::{ConfinedFiles, Engine, Options};

/// `changed` is relative to the repository, and may have been edited, added or deleted.
fn affected_stacks(repository: &Path, changed: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let repository = fs::canonicalize(repository)?;
    let (engine, files, changed) =
        (Engine::new()?, ConfinedFiles::new(&repository)?, repository.join(changed));
    let mut affected = Vec::new();
    for stack in fs::read_dir(repository.join("stacks"))? {
        let stack = stack?;
        let evaluation = engine.evaluate(Options::new(stack.path()).files(files.clone()).partial(true));
        let plan = evaluation.plan().wait()?;

        let was_read = evaluation.files_read().contains(&changed);
        // A deleted file is read no more, but its folder is still listed.
        let was_listed = evaluation.directories_read().iter().any(|folder| changed.parent() == Some(folder));
        // An error may have kept the file from being read.
        if was_read || was_listed || plan.has_errors() {
            affected.push(stack.file_name().display().to_string());
        }
    }
    affected.sort();
    Ok(affected)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [repository, changed] = &env::args_os().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: change_detector REPOSITORY FILE".into());
    };
    affected_stacks(repository.as_ref(), changed.as_ref())?.iter().for_each(|stack| println!("{stack}"));
    Ok(())
}

#[test]
fn a_file_affects_the_stacks_that_read_it() {
    let affected = |changed| affected_stacks(Path::new("examples/repository"), Path::new(changed)).unwrap();
    assert_eq!(affected("modules/database/main.tf"), ["billing", "reports"]);
    assert_eq!(affected("modules/database/deleted.tf"), ["billing", "reports"]);
    assert_eq!(affected("modules/bucket/policies/read.json"), ["billing", "web"]);
    assert_eq!(affected("stacks/billing/terraform.tfvars"), ["billing"]);
    assert_eq!(affected("modules/bucket/policies/unused.json"), [""; 0]);
}
