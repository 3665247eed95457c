//! How updates follow one another.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nigari::{Error, Glue, HostError, Limit, MemoryFiles, Options, Request, Response, Workspace};
use tokio::sync::Notify;

use crate::support::{ENGINE, Edited, addresses};

const ONE: &str = "resource \"terraform_data\" \"a\" {\n  input = 1\n}\n";

#[test]
fn earlier_results_stay_as_they_were() {
    let mut project = Edited::of(&[("main.tf", ONE)]);
    let earlier = project.workspace.update();
    let plan = earlier.evaluation().plan().wait().unwrap();
    let changes = project.replace("main.tf", ONE, &format!("\n\n{}", ONE.replace('1', "2")));
    let (was, is) = (&plan.resources()[0], &changes.instances()[0]);
    let facts = |it: &nigari::ResourceInstance| {
        (it.planned().get("input").unwrap().as_i64(), it.location().unwrap().line())
    };
    assert_eq!(
        [was, is, changes.previous(is.address()).unwrap()].map(facts),
        [(Some(1), 1), (Some(2), 3), (Some(1), 1)]
    );
    assert_eq!(earlier.evaluation().outputs().wait(), Err(Error::Cancelled));
    assert_eq!(earlier.changes().wait().err(), Some(Error::Cancelled));
}

#[test]
fn no_change_is_lost_with_an_update_that_is_not_asked() {
    let mut project = Edited::of(&[("main.tf", ONE)]);
    project.write("main.tf", &ONE.replace('1', "2"));
    project.workspace.update().evaluation().plan().wait().unwrap();
    assert_eq!(addresses(&project.check()), ["terraform_data.a"]);
}

/// Never answers for the input 1.
#[derive(Clone, Default)]
struct Slow(Arc<(Notify, AtomicUsize)>);

impl Glue for Slow {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        self.0.1.fetch_add(1, Relaxed);
        if request.config().get("input").and_then(|it| it.as_i64()) == Some(1) {
            self.0.0.notify_one();
            std::future::pending::<()>().await;
        }
        Ok(request.default_response())
    }
}

#[tokio::test]
async fn an_update_cancels_one_that_is_running_and_asks_its_glue_again() {
    let glue = Slow::default();
    let mut workspace =
        Workspace::new(&ENGINE, Options::new(".").files(MemoryFiles::new()).glue(glue.clone()));
    workspace.write("main.tf", ONE);
    let stuck = workspace.update().evaluation().plan();
    glue.0.0.notified().await;
    workspace.write("main.tf", ONE.replace('1', "2"));
    let update = workspace.update();
    assert_eq!(stuck.await.err(), Some(Error::Cancelled));
    assert_eq!(update.changes().await.unwrap().instances().len(), 1);
    assert_eq!(workspace.update().changes().await.unwrap().instances().len(), 0);
    assert_eq!(glue.0.1.load(Relaxed), 3);
}

#[test]
fn a_limit_counts_the_whole_configuration_and_no_earlier_one() {
    let block = |name| format!("resource \"terraform_data\" \"{name}\" {{\n  count = 40 # {name}\n}}\n");
    let options = Options::new(".").limit(Limit::Nodes, 100);
    let mut project = Edited::with(options, &[("main.tf", &(block("a") + &block("b")))]);
    let changes = project.replace("main.tf", "40 # a", "70 # a");
    assert_eq!((changes.diagnostics()[0].code(), changes.removed().len()), ("node_limit", 80));
    assert_eq!(project.replace("main.tf", "40 # b", "10 # b").instances().len(), 80);

    let main = "locals {\n  sum = sum([for n in range(100) : n + 1000])\n}\n";
    let mut project = Edited::with(Options::new(".").limit(Limit::TotalWork, 1500), &[("main.tf", main)]);
    for number in 1000..1010 {
        assert_eq!(
            project.replace("main.tf", &number.to_string(), &(number + 1).to_string()).diagnostics(),
            []
        );
    }
    assert_eq!(project.replace("main.tf", "(100)", "(900)").diagnostics().len(), 1);
}

#[test]
fn it_sees_the_disk_below_what_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::new(&ENGINE, Options::new(folder.path()));
    let value = |workspace: &mut Workspace| {
        workspace.update().evaluation().outputs().wait().unwrap()["o"].to_string()
    };
    let save = |text: &str| std::fs::write(folder.path().join("main.tf"), text).unwrap();
    save("output \"o\" { value = 1 }");
    assert_eq!(value(&mut workspace), "1");
    workspace.write("main.tf", "output \"o\" { value = file(\"new/note\") }");
    workspace.write(folder.path().join("new/note"), "2");
    save("output \"o\" { value = 3 }");
    assert_eq!(value(&mut workspace), "\"2\"");
    workspace.revert("./main.tf");
    assert_eq!(value(&mut workspace), "3");
}

#[test]
fn new_options_keep_the_files_and_the_variables() {
    let options = || Options::new(".").files(MemoryFiles::new());
    let mut workspace = Workspace::new(&ENGINE, options());
    workspace.write("main.tf", "variable \"v\" {}\nresource \"terraform_data\" \"a\" {\n  input = \"${var.v}-${terraform.workspace}\"\n}\n");
    workspace.set_variable("v", "x");
    workspace.update().changes().wait().unwrap();
    workspace.set_options(options().workspace("other"));
    let changes = workspace.update().changes().wait().unwrap();
    assert_eq!(changes.instances()[0].planned().get("input").unwrap().as_str(), Some("x-other"));
}
