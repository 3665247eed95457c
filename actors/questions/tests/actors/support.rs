use std::sync::{Arc, LazyLock};

use nigari_host::internal::DynGlue;
use nigari_host::{Evaluation, MemoryFiles, Plan};
use nigari_loader::{Loader, ModuleCache, Workers};
use nigari_model::{Environment, Module};
use nigari_questions::{Setup, Threads};
use nigari_runtime::Pool;

pub static ONE_THREAD: LazyLock<Threads> = LazyLock::new(|| Threads::new(1).unwrap());
pub static THREE_THREADS: LazyLock<Threads> =
    LazyLock::new(|| Threads::over(Pool::new(3).unwrap().spreading_everything()));

pub struct Case {
    pub environment: Environment,
    pub glue: Option<Arc<dyn DynGlue>>,
    /// Modules that are not written in HCL, by directory.
    pub foreign: Vec<(&'static str, Arc<dyn Module>)>,
}

impl Case {
    /// `text` is `main.tf`, and each line `-- path --` in it begins another file.
    pub fn new(text: &str) -> Case {
        let mut parts = text.split("\n-- ");
        let main = MemoryFiles::new().with("main.tf", parts.next().unwrap());
        let others = parts.map(|part| part.split_once(" --\n").unwrap());
        let files = others.fold(main, |files, (path, text)| files.with(path, text));
        Case { environment: Environment::new(".".into(), Arc::new(files)), glue: None, foreign: Vec::new() }
    }

    pub fn start(self, threads: &Threads) -> Evaluation {
        let Case { environment, glue, foreign } = self;
        let environment = Arc::new(environment);
        let setup = Setup {
            overrides: Vec::new(),
            environment: environment.clone(),
            glue,
            providers: None,
            functions: Default::default(),
            basis: None,
            concurrency: 4,
            runtime: threads.host_runtime(),
        };
        threads.start(setup, move || {
            let foreign =
                &|directory: &str| foreign.iter().find(|(own, _)| *own == directory).map(|it| it.1.clone());
            let cache = &ModuleCache::default();
            Loader {
                environment: &environment,
                cache,
                workers: &Workers::new(1),
                inputs: &[],
                find_sources: &|_| Vec::new(),
                foreign,
            }
            .load()
        })
    }

    pub fn plan(self) -> Plan {
        self.start(&THREE_THREADS).plan().wait().unwrap()
    }
}

pub fn plan(text: &str) -> Plan {
    Case::new(text).plan()
}

/// Each instance as `address <- what it requires`.
pub fn requirements(plan: &Plan) -> Vec<String> {
    let line = |instance: &nigari_host::ResourceInstance| {
        let mut required: Vec<_> = instance.requires().collect();
        required.sort();
        format!("{} <-{}", instance.address(), required.iter().map(|it| format!(" {it}")).collect::<String>())
    };
    plan.resources().iter().map(line).collect()
}
