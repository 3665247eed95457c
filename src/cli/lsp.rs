//! `nigari lsp`.

use std::io::{self, BufReader};
use std::path::Path;

use nigari::Engine;
use nigari_lsp::Host;
use nigari_model::Code;

use super::failure::{Failure, about, because};
use super::output::Output;
use super::settings::Inputs;

pub fn run(inputs: Inputs, output: &mut Output) -> Result<(), Failure> {
    let engine = inputs.threads().map_or_else(Engine::new, Engine::with_threads);
    let bound = inputs.confined_folder().map(Path::to_owned);
    // Plugins end when the last options that hold them are dropped.
    let mut host = Host::new(engine.map_err(because(Code::CannotStartThreads))?, move |stack| {
        Ok(inputs.options(stack)?.0)
    });
    if let Some(folder) = bound {
        host = host.confined(&folder).map_err(about(Code::CannotConfine, &folder))?;
    }
    let was_shut_down =
        host.serve(BufReader::new(io::stdin()), io::stdout()).map_err(because(Code::NoAnswer))?;
    output.has_errors = !was_shut_down;
    Ok(())
}
