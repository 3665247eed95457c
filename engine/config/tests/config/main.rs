//! Whole modules, compiled and evaluated.

mod declarations;
mod files;
mod instances;
mod lifecycle;
mod order;
mod plan;
mod references;
mod rules;

use std::collections::BTreeSet;
use std::sync::Arc;

use nigari_config::{Crew, Options, compile};
use nigari_model::{Compiled, Series, SourceFile};

use plan::Plan;

/// The text is `main.tf`, up to a line `-- NAME` that begins another file.
fn compiled(text: &str, options: &Options) -> Compiled {
    let mut parts = text.split("\n-- ");
    let main = parts.next().map(|text| ("main.tf", text));
    let files = main.into_iter().chain(parts.filter_map(|part| part.split_once('\n')));
    compile(
        files.map(|(name, text)| (name.into(), Arc::new(SourceFile::new(format!("{text}\n"))))).collect(),
        Series::fresh(),
        options,
        Crew::ALONE,
    )
}

fn planned(text: &str) -> Plan {
    let mut plan = Plan::new(&compiled(text, &Options::default()));
    plan.run();
    plan
}

/// Each problem must be announced on its line by `#!` and a part of its summary or detail, and there must be no
/// other. Each of `expected` must be a line of the result.
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    check_with(text, &Options::default(), |_| {}, expected);
}

#[track_caller]
fn check_with(text: &str, options: &Options, prepare: impl FnOnce(&mut Plan), expected: &[&str]) {
    let compiled = compiled(text, options);
    let mut plan = Plan::new(&compiled);
    prepare(&mut plan);
    plan.run();

    let mut causes = BTreeSet::new();
    for problem in &plan.problems {
        let span = compiled.layout.in_file(problem.span.expect("every problem has a place"));
        let (name, file) =
            compiled.files.iter().find(|(_, file)| file.id == span.file).expect("a known file");
        let (start, end) = file.line_bounds(span.start);
        let line = &file.text[start as usize..end as usize];
        let said = format!("{}: {}", problem.summary, problem.detail);
        let is_announced =
            line.split_once("#! ").is_some_and(|(_, part)| said.contains(part.trim_end_matches(['"', ','])));
        assert!(is_announced, "unexpected at `{line}`: {said}");
        causes.insert((name, span.start, &problem.summary));
    }
    assert_eq!(causes.len(), text.matches("#! ").count(), "found {causes:#?} in {text}");
    for line in expected {
        assert!(plan.lines.contains(*line), "no `{line}` in {:#?}", plan.lines);
    }
}
