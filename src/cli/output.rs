//! Results go to stdout, and all else to stderr.

use std::io::{self, BufWriter, Stdout, Write};

use anstream::AutoStream;
use anstream::stream::RawStream;
use clap::ColorChoice;
use nigari::Diagnostic;

use super::text::{Palette, write_diagnostic};

pub struct Output {
    pub results: BufWriter<Stdout>,
    pub palette: Palette,
    pub errors_palette: Palette,
    /// Decides the exit status. It is set before results are written, as their reader may leave early.
    pub has_errors: bool,
    /// Set only where the exit status is to tell.
    pub has_changes: bool,
}

impl Output {
    pub fn new(color: ColorChoice) -> Output {
        Output {
            results: BufWriter::with_capacity(32 << 10, io::stdout()),
            palette: palette_for(&io::stdout(), color),
            errors_palette: palette_for(&io::stderr(), color),
            has_errors: false,
            has_changes: false,
        }
    }

    /// Has errors count towards the exit status.
    pub fn count(&mut self, diagnostics: &[Diagnostic]) {
        self.has_errors |= diagnostics.iter().any(Diagnostic::is_error);
    }

    /// Counts diagnostics and shows them, after the results so far.
    pub fn report(&mut self, diagnostics: &[Diagnostic]) {
        self.count(diagnostics);
        if diagnostics.is_empty() {
            return;
        }
        // If this fails, so will the last flush. If stderr does, there is nowhere to say so.
        _ = self.results.flush();
        let mut errors = BufWriter::new(io::stderr());
        _ = diagnostics.iter().try_for_each(|it| write_diagnostic(&mut errors, it, self.errors_palette));
    }
}

/// What is written, without the white space at its end.
pub fn text_of(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut text = Vec::new();
    _ = write(&mut text);
    String::from_utf8_lossy(text.trim_ascii_end()).into_owned()
}

fn palette_for(stream: &impl RawStream, color: ColorChoice) -> Palette {
    let has_color = match color {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => AutoStream::choice(stream) != anstream::ColorChoice::Never,
    };
    Palette { has_color }
}
