//! What it costs to refuse input that is past a limit.

use serde_json::Value as Json;

use crate::process::nigari;
use crate::shapes::Workload;
use crate::{table, time};

#[path = "../../tests/limits/excesses.rs"]
mod excesses;

pub fn all() {
    table(&["Input", "limit named", "time", "memory"]);
    for excess in excesses::all(1) {
        let run = nigari(Workload { files: excess.files, answer: None }.write().path(), &["--summary"]);
        let plan: Json = serde_json::from_str(&run.output).unwrap();
        let diagnostics = plan["diagnostics"].as_array().unwrap();
        let names_limit = |diagnostic: &Json| {
            diagnostic["detail"].as_str().unwrap().contains(&format!("{} limit", excess.limit))
        };
        assert!(diagnostics.len() == 1 && names_limit(&diagnostics[0]), "{}: {diagnostics:?}", excess.name);
        println!("| {} | {} | {} | {:.0} MB |", excess.name, excess.limit, time(run.time), run.megabytes);
    }
}
