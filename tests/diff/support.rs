//! Two configurations in memory, and what their diff lists.

use std::sync::LazyLock;

use nigari::{Diff, Engine, MemoryFiles, Options};

pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::with_threads(2).unwrap());

/// `text` is `main.tf`, up to a line `-- PATH --`, which begins another file.
pub fn side(text: &str) -> Options {
    let mut files = vec![("main.tf", String::new())];
    for line in text.lines() {
        match line.trim().strip_prefix("-- ").and_then(|line| line.strip_suffix(" --")) {
            Some(path) => files.push((path, String::new())),
            None => files.last_mut().unwrap().1.extend([line.trim_start(), "\n"]),
        }
    }
    let files = files.iter().fold(MemoryFiles::new(), |all, (path, text)| all.with(path, text));
    Options::new(".").files(files).partial(true)
}

#[track_caller]
pub fn diff(before: &str, after: &str) -> Diff {
    let diff = ENGINE.diff(side(before), side(after)).wait().unwrap();
    assert!(!diff.has_errors(), "{:#?}\nin\n{before}\n{after}", diff.diagnostics());
    diff
}

/// The two sides of a text in which `‹before›after»` stands for each edit.
pub fn sides(text: &str) -> [String; 2] {
    let mut parts = text.split('‹');
    let start = parts.next().unwrap_or_default();
    parts.fold([start.to_owned(), start.to_owned()], |[before, after], part| {
        let (edit, rest) = part.split_once('»').unwrap();
        let (old, new) = edit.split_once('›').unwrap();
        [before + old + rest, after + new + rest]
    })
}

/// Also holds each side to be the same as itself.
#[track_caller]
pub fn edited(text: &str) -> Diff {
    let [before, after] = sides(text);
    for side in [&before, &after] {
        assert_eq!(listed(&diff(side, side)), [""; 0], "{side}");
    }
    diff(&before, &after)
}

pub fn listed(diff: &Diff) -> Vec<String> {
    diff.entries().iter().map(|entry| format!("{} {}", entry.status(), entry.address())).collect()
}

#[track_caller]
pub fn check(text: &str, expected: &[&str]) {
    let diff = edited(text);
    assert_eq!(listed(&diff), expected, "{text}\n{:#?}", diff.entries());
}

/// Each change of the entry with this address, as `path: before -> after`.
#[track_caller]
pub fn changes(diff: &Diff, address: &str) -> Vec<String> {
    let entry = diff.entries().iter().find(|entry| entry.address() == address);
    entry.unwrap_or_else(|| panic!("{diff:#?}")).changes().iter().map(|it| format!("{it:?}")).collect()
}

pub fn json(diff: &Diff) -> String {
    let mut out = Vec::new();
    diff.write_json(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}
