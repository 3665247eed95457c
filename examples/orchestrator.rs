//! Plans a configuration of files and folders, makes them, and keeps a state. Run it again after an edit, and it
//! touches only what the edit reaches.
//!
//! ```sh
//! cargo run --example orchestrator -- examples/site "$(mktemp -d)"
//! ```

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{env, fs};

use nigari::{
    Action, Diagnostic, Engine, Glue, HostError, Lossless, Options, Phase, Plan, Providers, Request,
    ResourceAddress, Response, Schema, SchemaRequest, Stage, State, StateObject, Type, Value,
};

/// The provider of `disk_folder` and `disk_file`.
#[derive(Clone)]
struct Disk(PathBuf);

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
        if request.phase() == Phase::Apply {
            let (disk, config) = (self.clone(), request.config().clone());
            return Ok(tokio::task::spawn_blocking(move || disk.make(config)).await??.into());
        }
        let mut planned = request.proposed();
        let stays = request.prior().is_some_and(|prior| prior.value() == planned);
        if !stays && planned.get("revision").is_some() {
            planned = planned.with("revision", Value::unknown(Type::STRING));
        }
        // This counts only if the path changes.
        Ok(Response::new(planned).requires_replace([vec!["path".into()]]))
    }
}

impl Disk {
    fn path_of(&self, object: &Value) -> Result<PathBuf, HostError> {
        let path = PathBuf::from(object.get("path").as_ref().and_then(Value::as_str).unwrap_or_default());
        if !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Diagnostic::error("Invalid path", "It must stay inside the folder.")
                .at(["path"])
                .into());
        }
        Ok(self.0.join(path))
    }

    fn make(&self, config: Value) -> Result<Value, HostError> {
        let path = self.path_of(&config)?;
        let Some(content) = config.get("content") else { return Ok(fs::create_dir(path).map(|()| config)?) };
        fs::write(&path, content.as_str().unwrap_or_default())?;
        let revision = fs::metadata(&path)?.modified()?.duration_since(UNIX_EPOCH)?.as_nanos();
        Ok(config.with("revision", revision.to_string()))
    }

    /// The engine deletes nothing: it gives the order.
    fn delete(&self, plan: &Plan, stage: Stage) -> Result<(), HostError> {
        for object in
            plan.steps().iter().filter(|it| it.stage() == stage).filter_map(|it| it.change().before())
        {
            let path = self.path_of(&object)?;
            match if object.get("content").is_some() { fs::remove_file(path) } else { fs::remove_dir(path) } {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
        }
        Ok(())
    }
}

/// How the state keeps an object: its address, its value, and what it depends on.
type Record = (String, Lossless, Vec<String>);

fn load_state(file: &Path) -> Result<State, HostError> {
    let mut state = State::new();
    let records: Vec<Record> =
        if file.exists() { serde_json::from_slice(&fs::read(file)?)? } else { Vec::new() };
    for (address, value, dependencies) in records {
        let dependencies: Vec<ResourceAddress> =
            dependencies.iter().map(|it| it.parse()).collect::<Result<_, _>>()?;
        state.insert(StateObject::new(address.parse()?, value.into()).with_dependencies(dependencies));
    }
    Ok(state)
}

fn save_state(file: &Path, state: &State) -> Result<(), HostError> {
    let record = |it: StateObject| -> Record {
        (it.address().to_string(), it.value().into(), it.dependencies().map(ToString::to_string).collect())
    };
    Ok(fs::write(file, serde_json::to_vec(&Vec::from_iter(state.objects().map(record)))?)?)
}

fn check(plan: &Plan) -> Result<(), HostError> {
    plan.diagnostics().iter().find(|it| it.is_error()).map_or(Ok(()), |error| Err(error.clone().into()))
}

/// Plans and applies. It gives a line for each change that was planned.
async fn run(engine: &Engine, options: Options, folder: &Path) -> Result<Vec<String>, HostError> {
    let (disk, state_file) = (Disk(folder.into()), folder.join("state.json"));
    let options = options.providers(disk.clone()).glue(disk.clone()).concurrency(4);
    let plan = engine.evaluate(options.clone().state(load_state(&state_file)?)).plan().await?;
    check(&plan)?;

    disk.delete(&plan, Stage::DeleteFirst)?;
    let applied = engine.evaluate(options.apply(&plan)).plan().await?;
    if !applied.has_errors() {
        disk.delete(&plan, Stage::DeleteLast)?;
    }
    // What was made is recorded even if something else has failed.
    save_state(&state_file, &applied.next_state())?;
    check(&applied)?;

    let changes = plan.changes().iter().filter(|it| it.action() != Action::NoOp);
    Ok(changes.map(|it| format!("{} {}", it.action().names().join(" and "), it.address())).collect())
}

#[tokio::main]
async fn main() -> Result<(), HostError> {
    let [configuration, folder] = &env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] else {
        return Err("usage: orchestrator CONFIGURATION FOLDER".into());
    };
    for line in run(&Engine::new()?, Options::new(configuration), folder).await? {
        println!("{line}");
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn the_first_run_makes_the_site_and_the_second_only_what_an_edit_reaches() -> Result<(), HostError> {
    let (engine, scratch) = (Engine::new()?, tempfile::tempdir()?);
    let (site, folder) = (Options::new("examples/site"), scratch.path());
    let release_of_index = || -> Result<String, HostError> {
        let revision =
            fs::metadata(folder.join("pages/index.html"))?.modified()?.duration_since(UNIX_EPOCH)?;
        Ok(fs::read_to_string(folder.join(format!("releases/index-{}.html", revision.as_nanos())))?)
    };

    let first = [
        r#"create disk_file.page["about"]"#,
        r#"create disk_file.page["index"]"#,
        "create disk_file.release[*]",
        "create disk_folder.pages",
        "create disk_folder.releases",
    ];
    assert_eq!(run(&engine, site.clone(), folder).await?, first);
    assert_eq!(release_of_index()?, "<h1>Welcome</h1>\n");
    assert_eq!(run(&engine, site.clone(), folder).await?, [""; 0]);

    let edited = site.variable_text("pages", r#"{ index = "Hello" }"#);
    let second = run(&engine, edited.clone(), folder).await?;
    assert_eq!(second[..2], [r#"delete disk_file.page["about"]"#, r#"update disk_file.page["index"]"#]);
    assert!(second.len() == 3 && second[2].ends_with("disk_file.release[*]"), "{second:?}");
    assert_eq!(release_of_index()?, "<h1>Hello</h1>\n");
    assert!(!folder.join("pages/about.html").exists());

    // The old releases lay under a placeholder, so only now is it known that they go.
    let third = run(&engine, edited.clone(), folder).await?;
    assert!(
        third.len() == 2 && third.iter().all(|it| it.starts_with("delete disk_file.release[")),
        "{third:?}"
    );
    assert_eq!(fs::read_dir(folder.join("releases"))?.count(), 1);
    assert_eq!(run(&engine, edited, folder).await?, [""; 0]);
    Ok(())
}
