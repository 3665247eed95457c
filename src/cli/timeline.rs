//! `--trace`: each stay in a span as one slice, in the trace event format that Perfetto opens.

use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use nigari_model::Code;
use serde::Serialize;
use tracing::Subscriber;
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use super::failure::{Failure, about};
use super::json::write_line;
use super::runner::lock;

const OPENING: &str = r#"{"traceEvents":[{"ph":"M","pid":1,"name":"process_name","args":{"name":"nigari"}}"#;

#[derive(Clone)]
pub struct Timeline {
    path: PathBuf,
    began: Instant,
    /// It keeps the first error, and is `None` once it is finished.
    file: Arc<Mutex<Option<io::Result<BufWriter<File>>>>>,
}

/// What is kept with an open span.
struct Stay {
    name: String,
    entered: Instant,
}

/// Times are in microseconds.
#[derive(Serialize)]
struct Slice<'a> {
    ph: char,
    pid: u8,
    tid: usize,
    cat: &'a str,
    name: &'a str,
    ts: f64,
    dur: f64,
}

impl Timeline {
    pub fn create(path: &Path) -> Result<Timeline, Failure> {
        let mut file = BufWriter::new(File::create(path).map_err(about(Code::CannotWriteTrace, path))?);
        let opened = file.write_all(OPENING.as_bytes()).map(|()| file);
        Ok(Timeline {
            path: path.to_owned(),
            began: Instant::now(),
            file: Arc::new(Mutex::new(Some(opened))),
        })
    }

    pub fn finish(&self) -> Result<(), Failure> {
        let Some(file) = lock(&self.file).take() else { return Ok(()) };
        let closed = file.and_then(|mut file| file.write_all(b"]}\n").and_then(|()| file.flush()));
        closed.map_err(about(Code::CannotWriteTrace, &self.path))
    }

    fn add(&self, slice: &Slice<'_>) {
        let mut state = lock(&self.file);
        let Some(Ok(file)) = &mut *state else { return };
        if let Err(error) = file.write_all(b",").and_then(|()| write_line(file, slice)) {
            *state = Some(Err(error));
        }
    }
}

fn thread_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    thread_local!(static NUMBER: usize = NEXT.fetch_add(1, Ordering::Relaxed));
    NUMBER.with(|number| *number)
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Timeline {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let mut name = attributes.metadata().name().to_owned();
        attributes.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            if field.name() == "address" {
                name = format!("{value:?}");
            }
        });
        if let Some(span) = context.span(id) {
            span.extensions_mut().insert(Stay { name, entered: self.began });
        }
    }

    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        if let Some(span) = context.span(id)
            && let Some(stay) = span.extensions_mut().get_mut::<Stay>()
        {
            stay.entered = Instant::now();
        }
    }

    fn on_exit(&self, id: &Id, context: Context<'_, S>) {
        if let Some(span) = context.span(id)
            && let Some(stay) = span.extensions().get::<Stay>()
        {
            let [ts, dur] =
                [stay.entered - self.began, stay.entered.elapsed()].map(|it| it.as_nanos() as f64 / 1e3);
            self.add(&Slice {
                ph: 'X',
                pid: 1,
                tid: thread_number(),
                cat: span.name(),
                name: &stay.name,
                ts,
                dur,
            });
        }
    }
}
