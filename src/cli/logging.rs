//! `-v`, `RUST_LOG` and `--trace`. With none of them there is no subscriber, and a span costs nothing.

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use tracing::Level;
use tracing::field::Field;
use tracing_subscriber::filter::{EnvFilter, Targets};
use tracing_subscriber::fmt::format::{FmtSpan, Writer, debug_fn};
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::prelude::*;

use super::failure::Failure;
use super::text::{Palette, Plain};
use super::timeline::Timeline;

static IS_ON: AtomicBool = AtomicBool::new(false);

/// Whether a log is being written to stderr.
pub fn is_on() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

pub fn start(verbosity: u8, trace: Option<&Path>, palette: Palette) -> Result<Option<Timeline>, Failure> {
    let filter = match verbosity {
        0 => std::env::var("RUST_LOG").ok().filter(|filter| !filter.is_empty()),
        1 => Some("nigari=debug".to_owned()),
        _ => Some("nigari=trace".to_owned()),
    };
    if filter.is_none() && trace.is_none() {
        return Ok(None);
    }
    IS_ON.store(filter.is_some(), Ordering::Relaxed);
    let log = filter.map(|filter| {
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
        let lines = lines.with_ansi(palette.has_color).with_timer(uptime()).with_span_events(FmtSpan::CLOSE);
        lines.fmt_fields(debug_fn(write_field).delimited(" ")).with_filter(EnvFilter::new(filter))
    });
    let timeline = trace.map(Timeline::create).transpose()?;
    let ours = Targets::new().with_target("nigari", Level::DEBUG);
    tracing_subscriber::registry()
        .with(log)
        .with(timeline.clone().map(|layer| layer.with_filter(ours)))
        .init();
    Ok(timeline)
}

/// A field may hold text from the configuration.
fn write_field(out: &mut Writer<'_>, field: &Field, value: &dyn fmt::Debug) -> fmt::Result {
    if field.name() != "message" {
        write!(out, "{field}=")?;
    }
    write!(out, "{}", Plain(&format!("{value:?}")))
}
