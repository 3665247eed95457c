//! A language server.
//!
//! `server` keeps the open buffers and answers for the protocol's rules; it never evaluates, so it never keeps the
//! editor waiting. `project` turns the buffers into one workspace for each stack that they belong to, and publishes
//! diagnostics and a `Snapshot`. Each request is a task that one of the `features` answers from a snapshot.

mod client;
mod disk;
mod features;
mod file;
mod positions;
mod project;
mod server;
mod settings;
mod transport;

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::time::Duration;

use nigari_api::editing::{HiddenKeys, hiding};
use nigari_api::{Diagnostic, Engine, Options};
use nigari_stacks::Stack;

use crate::disk::Disk;

/// Room to walk the most deeply nested value.
const STACK_SIZE: usize = 32 << 20;

/// Time to drop the evaluations, which stops their plugins. A search that is still running is not waited for.
const WINDING_DOWN: Duration = Duration::from_secs(1);

type MakeOptions = dyn Fn(&Stack) -> Result<Options, Vec<Diagnostic>> + Send + Sync;

/// What the user who started the server has allowed. Plugins and the network can come only from here: an editor
/// takes its settings from files in the repository, too.
pub struct Host {
    engine: Engine,
    options: Box<MakeOptions>,
    disk: Disk,
    /// Of all its evaluations.
    hidden_keys: HiddenKeys,
}

impl Host {
    /// `options` gives those of a stack, whose paths are all absolute.
    pub fn new(
        engine: Engine,
        options: impl Fn(&Stack) -> Result<Options, Vec<Diagnostic>> + Send + Sync + 'static,
    ) -> Host {
        let (disk, hidden_keys) = (Disk::whole(), HiddenKeys::default());
        Host { engine, options: Box::new(options), disk, hidden_keys }
    }

    /// Keeps the server's own reading to a folder, and has it serve no file outside. The options confine evaluations.
    pub fn confined(self, folder: &Path) -> io::Result<Host> {
        Ok(Host { disk: Disk::within(folder)?, ..self })
    }

    /// Serves one editor until it says `exit` or its input ends. `true` if it asked for `shutdown` first.
    pub fn serve(
        self,
        input: impl BufRead + Send + 'static,
        output: impl Write + Send + 'static,
    ) -> io::Result<bool> {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.worker_threads(2).thread_stack_size(STACK_SIZE).enable_all().build()?;
        let (outbox, writer) = transport::write_to(output)?;
        let outcome = runtime.block_on(server::run(self, transport::read_from(input)?, outbox.clone()));
        runtime.shutdown_timeout(WINDING_DOWN);
        outbox.close();
        _ = writer.join();
        outcome
    }

    fn options(&self, stack: &Stack) -> Result<Options, Vec<Diagnostic>> {
        Ok(hiding((self.options)(stack)?.partial(true), &self.hidden_keys))
    }
}
