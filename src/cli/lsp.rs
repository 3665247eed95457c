//! `nigari lsp`.

use std::io::{self, BufReader};

use nigari::Engine;
use nigari_lsp::Host;
use nigari_model::Code;

use super::failure::{Failure, because};
use super::output::Output;
use super::settings::Inputs;

pub fn run(inputs: Inputs, output: &mut Output) -> Result<(), Failure> {
    let engine = inputs.threads().map_or_else(Engine::new, Engine::with_threads);
    let runs_plugins = inputs.runs_plugins();
    // Plugins end when the last options that hold them are dropped.
    let host = Host::new(engine.map_err(because(Code::CannotStartThreads))?, move |stack| {
        Ok(inputs.options(stack)?.0)
    });
    let was_shut_down = host
        .renewing_options(runs_plugins)
        .serve(BufReader::new(io::stdin()), io::stdout())
        .map_err(because(Code::NoAnswer))?;
    output.has_errors = !was_shut_down;
    Ok(())
}
