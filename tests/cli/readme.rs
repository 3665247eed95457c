//! The runs that the README shows are real.

use crate::program::Folder;

#[test]
fn each_run_prints_what_the_readme_shows() {
    let blocks = include_str!("../../README.md").split("```console\n").skip(1);
    let runs: Vec<_> =
        blocks.flat_map(|block| block.split("```").next().unwrap().split("$ nigari ").skip(1)).collect();
    assert!(!runs.is_empty());
    for run in runs {
        let (command, shown) = run.split_once('\n').unwrap();
        let printed = Folder::example("..").run(&command.split(' ').collect::<Vec<_>>()).transcript();
        for excerpt in shown.trim_end().split("…\n") {
            assert!(printed.contains(excerpt), "`{command}` does not print\n{excerpt}\nbut\n{printed}");
        }
    }
}
