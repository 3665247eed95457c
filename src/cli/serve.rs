//! `nigari serve`.

use std::io::{self, Write};

use clap::{Args, value_parser};
use nigari::Engine;
use nigari_model::Code;
use nigari_serve::Surroundings;

use super::failure::{Failure, because};
use super::fetch::RemoteModules;
use super::output::Output;

#[derive(Args)]
pub struct ServeFlags {
    /// Print the protocol's JSON Schema, and exit
    #[arg(long)]
    schema: bool,

    /// How many threads evaluate [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

pub fn run(flags: &ServeFlags, output: &mut Output) -> Result<(), Failure> {
    if flags.schema {
        return Ok(output.results.write_all(nigari_serve::schema().as_bytes())?);
    }
    let engine = flags.threads.map_or_else(Engine::new, |threads| Engine::with_threads(threads.into()));
    let surroundings = Surroundings {
        plugins: super::plugins::for_root_module,
        cache_directory: super::settings::cache_directory,
        environment: || std::env::vars_os().collect(),
        remote_modules: |options, fetches, confinement| {
            Ok(RemoteModules::new(fetches, confinement)?
                .iter()
                .fold(options, |options, it| it.apply(options)))
        },
    };
    let engine = engine.map_err(because(Code::CannotStartThreads))?;
    Ok(nigari_serve::serve(engine, surroundings, io::stdin(), unbuffered_stdout()?)?)
}

/// `Stdout` cuts what it is given at the last line end, and a write that blocks would hold its lock at exit.
fn unbuffered_stdout() -> io::Result<std::fs::File> {
    #[cfg(unix)]
    let copy = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let copy = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    copy.map(Into::into)
}
