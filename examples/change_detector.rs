//! Says what differs in each root module under `stacks`, between two copies of a repository.
//!
//! ```sh
//! cargo run --example change_detector -- examples/repository EDITED_COPY
//! ```

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;
use std::{env, fs, io};

use nigari::{ConfinedFiles, Engine, Options};

/// `None` if this copy does not have the stack.
fn side(repository: &Path, stack: &Path) -> io::Result<Option<Options>> {
    let folder = fs::canonicalize(repository)?.join("stacks").join(stack);
    let files = ConfinedFiles::new(repository)?;
    Ok(folder.is_dir().then(|| Options::new(folder).files(files).partial(true)))
}

/// One line for each thing that differs.
fn differences(before: &Path, after: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let mut stacks = BTreeSet::new();
    for entry in fs::read_dir(before.join("stacks"))?.chain(fs::read_dir(after.join("stacks"))?) {
        stacks.insert(entry?.file_name());
    }
    let (engine, mut lines) = (Engine::new()?, Vec::new());
    for stack in stacks.iter().map(Path::new) {
        let diff = engine.diff(side(before, stack)?, side(after, stack)?).wait()?;
        let name = stack.display();
        lines.extend(diff.entries().iter().map(|it| format!("{name}: {} {}", it.status(), it.address())));
        // An error may hide a difference.
        lines.extend(diff.has_errors().then(|| format!("{name}: has errors")));
    }
    Ok(lines)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [before, after] = &env::args_os().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: change_detector BEFORE AFTER".into());
    };
    differences(before.as_ref(), after.as_ref())?.iter().for_each(|line| println!("{line}"));
    Ok(())
}

#[test]
fn an_edit_shows_in_the_stacks_that_it_changes() {
    fn copy(from: &Path, to: &Path) {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            if from.is_dir() { copy(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
        }
    }
    let stacks_after = |edit: &dyn Fn(&Path)| {
        let (original, edited) = (Path::new("examples/repository"), tempfile::tempdir().unwrap());
        copy(original, edited.path());
        edit(edited.path());
        let lines = differences(original, edited.path()).unwrap();
        Vec::from_iter(BTreeSet::from_iter(
            lines.iter().map(|line| line.split(':').next().unwrap().to_owned()),
        ))
    };
    let writing =
        |path: &'static str, text: &'static str| move |top: &Path| fs::write(top.join(path), text).unwrap();
    assert_eq!(stacks_after(&writing("modules/bucket/policies/read.json", "{}")), ["billing", "web"]);
    assert_eq!(stacks_after(&writing("modules/database/notes.tf", "# Only a comment.")), [""; 0]);
    assert_eq!(stacks_after(&|top| fs::remove_dir_all(top.join("stacks/web")).unwrap()), ["web"]);
}
