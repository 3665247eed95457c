//! Plugins that go on from one update of a workspace to the next.

use nigari::plugins::Plugins;
use nigari::{Engine, Workspace};

use crate::support::{Project, output};

const MAIN: &str = r#"
    provider "test" { region = "north" }
    resource "test_thing" "a" { text = "one" }
    locals { both = [test_thing.a.text, test_thing.a.result] }
    output "o" { value = local.both }
"#;

struct Edited(Project, Workspace);

impl Edited {
    fn new(plugins: impl FnOnce(Plugins) -> Plugins) -> Edited {
        let project = Project::new(MAIN);
        let options = project.options(&plugins(project.plugins()));
        Edited(project, Workspace::new(&Engine::with_threads(2).unwrap(), options))
    }

    /// The output, how many nodes have run, and how many plugins have been started and stopped so far.
    fn after(&mut self, old: &str, new: &str) -> (String, usize, [usize; 2]) {
        self.1.write("main.tf", MAIN.replace(old, new));
        let update = self.1.update();
        let (changes, plan) = (update.changes().wait().unwrap(), update.evaluation().plan().wait().unwrap());
        let counts = [["start"], ["shutdown"]].map(|names| self.0.calls(&names).len());
        (if plan.has_errors() { "error".into() } else { output(&plan) }, changes.nodes_run(), counts)
    }
}

#[test]
fn by_default_each_update_starts_and_stops_them() {
    let mut edited = Edited::new(|plugins| plugins);
    assert_eq!(edited.after("", "").2, [1, 1]);
    assert_eq!(edited.after("", ""), (r#"["one", "north"]"#.into(), 1, [2, 2]));
    assert_eq!(edited.after("north", "south").0, r#"["one", "south"]"#);
    assert!(!edited.0.has_running_plugin());
}

#[test]
fn one_that_keeps_running_is_replaced_only_for_another_configuration() {
    let mut edited = Edited::new(|plugins| plugins.keep_running(true));
    assert_eq!(edited.after("", "").2, [1, 0]);
    assert_eq!(edited.after("one", "two"), (r#"["two", "north"]"#.into(), 3, [1, 0]));
    assert_eq!(edited.after("one", "bad").2, [1, 0]);
    let (output, _, counts) = edited.after("north", "south");
    assert_eq!((&*output, counts), (r#"["one", "south"]"#, [2, 1]));
    assert_eq!(edited.0.calls(&["configure"]), ["configure north", "configure south"]);
}
