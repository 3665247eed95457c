//! Compiling alone. How each kind of block evaluates is tested in the root package's `tests/blocks`.

mod order;
mod outline;

use std::sync::Arc;

use nigari_config::{Crew, Options, compile};
use nigari_model::{Compiled, Series, SourceFile};

/// The text is `main.tf`, up to a line `-- NAME` that begins another file.
fn compiled(text: &str, options: &Options) -> Compiled {
    let mut parts = text.split("\n-- ");
    let main = parts.next().map(|text| ("main.tf", text));
    let files = main.into_iter().chain(parts.filter_map(|part| part.split_once('\n')));
    compile(
        files.map(|(name, text)| (name.into(), Arc::new(SourceFile::new(format!("{text}\n"))))).collect(),
        Series::fresh(),
        options,
        Crew::ALONE,
    )
}
