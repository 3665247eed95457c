//! A workspace beside the fresh evaluations that it is held against.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::LazyLock;

use nigari::{Changes, Engine, Evaluation, MemoryFiles, Options, Plan, ResourceInstance, Update, Workspace};

pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::with_threads(3).unwrap());

pub struct Edited {
    pub workspace: Workspace,
    pub files: BTreeMap<String, String>,
    variables: BTreeMap<String, String>,
    options: Options,
    /// As of the last changes: each instance, and what it showed.
    told: BTreeMap<String, String>,
}

impl Edited {
    pub fn new(options: Options) -> Edited {
        let workspace = Workspace::new(&ENGINE, options.clone().files(MemoryFiles::new()));
        Edited {
            workspace,
            options,
            files: BTreeMap::new(),
            variables: BTreeMap::new(),
            told: BTreeMap::new(),
        }
    }

    /// With these files, evaluated once.
    pub fn of(files: &[(&str, &str)]) -> Edited {
        Edited::with(Options::new("."), files)
    }

    pub fn with(options: Options, files: &[(&str, &str)]) -> Edited {
        let mut edited = Edited::new(options);
        files.iter().for_each(|(path, text)| edited.write(path, text));
        edited.check();
        edited
    }

    pub fn write(&mut self, path: &str, text: &str) {
        self.workspace.write(path, text);
        self.files.insert(path.into(), text.into());
    }

    pub fn remove(&mut self, path: &str) {
        self.workspace.remove(path);
        self.files.remove(path);
    }

    /// Writes these files, and removes all others.
    pub fn have_only(&mut self, files: &BTreeMap<String, String>) {
        let gone = Vec::from_iter(self.files.keys().filter(|path| !files.contains_key(*path)).cloned());
        gone.iter().for_each(|path| self.remove(path));
        files.iter().for_each(|(path, text)| self.write(path, text));
    }

    pub fn set(&mut self, name: &str, text: &str) {
        self.workspace.set_variable_text(name, text);
        self.variables.insert(name.into(), text.into());
    }

    pub fn unset(&mut self, name: &str) {
        self.workspace.unset_variable(name);
        self.variables.remove(name);
    }

    /// Replaces the first `old` in a file, and checks the update.
    #[track_caller]
    pub fn replace(&mut self, path: &str, old: &str, new: &str) -> Changes {
        assert!(self.files[path].contains(old), "{path} has no {old:?}");
        self.write(path, &self.files[path].replacen(old, new, 1));
        self.check()
    }

    pub fn fresh(&self) -> Evaluation {
        let files = self.files.iter().fold(MemoryFiles::new(), |all, (path, text)| all.with(path, text));
        let options = self.options.clone().files(files);
        ENGINE.evaluate(self.variables.iter().fold(options, |it, (name, text)| it.variable_text(name, text)))
    }

    #[track_caller]
    pub fn check(&mut self) -> Changes {
        let update = self.workspace.update();
        self.compare(&update).unwrap_or_else(|difference| panic!("{difference}"))
    }

    /// Holds an update's changes, its plan and its explanations against a fresh evaluation.
    pub fn compare(&mut self, update: &Update) -> Result<Changes, String> {
        let (changes, fresh) = (update.changes().wait().unwrap(), self.fresh());
        let plans = [update.evaluation(), &fresh].map(|it| it.plan_with_needs().wait().unwrap());
        same("the plan", &whole(&plans[0]), &whole(&plans[1]))?;
        same("the diagnostics", &json(changes.diagnostics()), &json(plans[1].diagnostics()))?;

        let before = self.told.clone();
        for address in changes.removed() {
            self.told.remove(&address.to_string()).ok_or(format!("{address} was never there"))?;
        }
        self.told.extend(changes.instances().iter().map(shown));
        let now = BTreeMap::from_iter(plans[1].resources().iter().map(shown));
        same("the instances", &format!("{:#?}", self.told), &format!("{now:#?}"))?;
        for address in changes.instances().iter().map(ResourceInstance::address).chain(changes.removed()) {
            let (previous, was) =
                (changes.previous(address).map(|it| shown(it).1), before.get(&address.to_string()));
            same("what an instance was", &format!("{previous:?}"), &format!("{was:?}"))?;
        }

        let outputs = plans[1].outputs().keys().map(|name| format!("output.{name}"));
        for address in outputs.chain(now.into_keys().take(2)) {
            let [live, fresh] =
                [update.evaluation(), &fresh].map(|it| format!("{:#?}", it.why(&address).wait()));
            same(&format!("why {address}"), &live, &fresh)?;
        }
        let known = update.evaluation().files_read();
        match fresh.files_read().into_iter().find(|file| !known.contains(file)) {
            Some(file) if plans[1].instance_count() > 0 => Err(format!("it does not depend on {file:?}")),
            _ => Ok(changes),
        }
    }
}

fn shown(instance: &ResourceInstance) -> (String, String) {
    (instance.address().to_string(), format!("{:?} {:?}", instance.outcome(), instance.planned()))
}

fn json(diagnostics: &[nigari::Diagnostic]) -> String {
    serde_json::to_string_pretty(diagnostics).unwrap()
}

/// The document, and what only the library shows.
fn whole(plan: &Plan) -> String {
    let mut document = Vec::new();
    plan.write_json(&mut document).unwrap();
    let mut text = String::from_utf8(document).unwrap().replace(",\"", ",\n\"");
    for it in plan.resources() {
        let (requires, provider) = (Vec::from_iter(it.requires()), it.provider());
        writeln!(
            text,
            "{} {:?} {requires:?} {:?} {:?}",
            it.address(),
            it.location(),
            provider.location(),
            it.lifecycle()
        )
        .unwrap();
    }
    for it in plan.providers() {
        writeln!(text, "{it:?} {:?} {:?}", it.location(), it.location_of(["region"])).unwrap();
    }
    text
}

fn same(what: &str, live: &str, fresh: &str) -> Result<(), String> {
    if live == fresh {
        return Ok(());
    }
    let from = live.lines().zip(fresh.lines()).take_while(|(a, b)| a == b).count().saturating_sub(6);
    let near = |text: &str| Vec::from_iter(text.lines().skip(from).take(14)).join("\n");
    Err(format!("{what} differs. In the workspace:\n{}\n\nAfresh:\n{}", near(live), near(fresh)))
}

pub fn addresses(changes: &Changes) -> Vec<String> {
    changes.instances().iter().map(|instance| instance.address().to_string()).collect()
}
