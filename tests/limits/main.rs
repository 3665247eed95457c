//! Input that is past a limit is refused, and touches no other evaluation.

mod excesses;
mod totals;

use nigari::{Engine, Limit, MemoryFiles, Options};

#[test]
fn each_excess_gets_one_diagnostic_that_names_its_limit() {
    let engine = Engine::with_threads(2).unwrap();
    let neighbour =
        engine.evaluate(Options::new(".").files(MemoryFiles::new().with("main.tf", "locals { a = 20 }")));
    for excess in excesses::all(1000) {
        let directory = tempfile::tempdir().unwrap();
        for (name, text) in &excess.files {
            let path = directory.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        // Lower limits keep this quick. The benchmarks run the same input at the defaults.
        let lower = match excess.limit {
            "total memory" => vec![(Limit::TotalMemory, 1 << 20)],
            "total work" => vec![(Limit::TotalWork, 20_000)],
            _ => vec![(Limit::ValueSize, 1 << 20), (Limit::Iterations, 100_000), (Limit::Nodes, 10_000)],
        };
        let options = lower
            .into_iter()
            .fold(Options::new(directory.path()), |options, (limit, most)| options.limit(limit, most));
        let plan = engine.evaluate(options).plan().wait().unwrap();
        let [error] = plan.diagnostics() else { panic!("{}: {:#?}", excess.name, plan.diagnostics()) };
        assert!(
            error.is_error() && error.detail().contains(&format!("{} limit", excess.limit)),
            "{}: {error}",
            excess.name
        );
        assert_eq!(neighbour.root().evaluate("local.a + 1").wait().unwrap().value, 21.into());
    }
}
