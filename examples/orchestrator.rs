//! Plans a configuration of files and folders, and then makes them.
//!
//! ```sh
//! cargo run --example orchestrator -- examples/site "$(mktemp -d)"
//! ```

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::UNIX_EPOCH;
use std::{env, fs};

use nigari::{
    Diagnostic, Engine, Glue, HostError, Options, Phase, Providers, Request, Response, Schema, SchemaRequest,
    Type, Value,
};

/// The provider. What is in its folder is all the state that it has.
struct Disk {
    folder: PathBuf,
    changes: Mutex<BTreeSet<String>>,
}

impl Providers for Disk {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<Schema>, HostError> {
        let folder = Schema::new().required("path", Type::STRING);
        Ok(Some(match request.resource_type() {
            None => Schema::new(),
            Some((_, "disk_folder")) => folder,
            Some((_, "disk_file")) => {
                folder.required("content", Type::STRING).computed("revision", Type::STRING)
            }
            Some((_, other)) => return Err(format!("there is no resource type {other}").into()),
        }))
    }
}

impl Glue for Disk {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        let (config, is_apply) = (request.config().clone(), request.phase() == Phase::Apply);
        let folder = self.folder.clone();
        let (result, is_change) =
            tokio::task::spawn_blocking(move || reconcile(&folder, config, is_apply)).await??;
        if is_change {
            self.changes.lock().unwrap().insert(request.address().to_string());
        }
        // What is only planned has an unknown revision.
        Ok(result.map_or_else(|| request.default_response(), Response::new))
    }
}

/// The file or folder as it is afterwards, unless it has yet to be made; and whether it differed.
fn reconcile(folder: &Path, config: Value, is_apply: bool) -> Result<(Option<Value>, bool), HostError> {
    if !config.get("path").into_iter().chain(config.get("content")).all(|argument| argument.is_known()) {
        return Ok((None, true));
    }
    let text = |name| config.get(name).and_then(|value| value.as_str().map(String::from));
    let (path, content) = (PathBuf::from(text("path").unwrap_or_default()), text("content"));
    if !path.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(Diagnostic::error("Invalid path", "It must stay inside the folder.").at(["path"]).into());
    }
    let path = folder.join(path);
    let differs = if content.is_some() { fs::read_to_string(&path).ok() != content } else { !path.is_dir() };
    match (&content, differs) {
        (_, true) if !is_apply => return Ok((None, true)),
        (Some(content), true) => fs::write(&path, content)?,
        (None, true) => fs::create_dir(&path)?,
        (_, false) => {}
    }
    let revision = fs::metadata(&path)?.modified()?.duration_since(UNIX_EPOCH)?.as_nanos().to_string();
    Ok((Some(if content.is_some() { config.with("revision", revision) } else { config }), differs))
}

/// The addresses that the phase changes, or would change.
async fn run(
    engine: &Engine,
    configuration: &Path,
    folder: &Path,
    phase: Phase,
) -> Result<Vec<String>, HostError> {
    let disk = Arc::new(Disk { folder: folder.into(), changes: Mutex::default() });
    let options = Options::new(configuration).phase(phase).providers(disk.clone()).glue(disk.clone());
    let plan = engine.evaluate(options.concurrency(4)).plan().await?;
    match plan.diagnostics().iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) => Err(error.clone().into()),
        None => Ok(disk.changes.lock().unwrap().iter().cloned().collect()),
    }
}

#[tokio::main]
async fn main() -> Result<(), HostError> {
    let [configuration, folder] = &env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] else {
        return Err("usage: orchestrator CONFIGURATION FOLDER".into());
    };
    let engine = Engine::new()?;
    for (phase, verb) in [(Phase::Plan, "will make"), (Phase::Apply, "made")] {
        for address in run(&engine, configuration, folder, phase).await? {
            println!("{verb} {address}");
        }
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn the_first_run_makes_the_site_and_the_second_changes_nothing() -> Result<(), HostError> {
    let (engine, scratch) = (Engine::new()?, tempfile::tempdir()?);
    let (site, folder) = (Path::new("examples/site"), scratch.path());

    let planned = run(&engine, site, folder, Phase::Plan).await?;
    let pages = [r#"disk_file.page["about"]"#, r#"disk_file.page["index"]"#];
    let folders = ["disk_folder.pages", "disk_folder.releases"];
    assert_eq!(planned, [&pages[..], &["disk_file.release[*]"], &folders].concat());
    assert_eq!(fs::read_dir(folder)?.count(), 0);

    assert_eq!(run(&engine, site, folder, Phase::Apply).await?.len(), 6);
    let revision = fs::metadata(folder.join("pages/index.html"))?.modified()?.duration_since(UNIX_EPOCH)?;
    let release = folder.join(format!("releases/index-{}.html", revision.as_nanos()));
    assert_eq!(fs::read_to_string(release)?, "<h1>Welcome</h1>\n");

    for phase in [Phase::Plan, Phase::Apply] {
        assert_eq!(run(&engine, site, folder, phase).await?, [""; 0]);
    }
    Ok(())
}
