//! A test file, in both syntaxes: any text is run or refused, and its report is written in each form without a panic.
#![no_main]

use std::io::sink;
use std::sync::LazyLock;
use std::time::SystemTime;

use nigari_api::{Engine, MemoryFiles, Options};
use nigari_test::{Status, Tests};

const MODULE: &str = "variable \"v\" { default = 1 }\nresource \"terraform_data\" \"d\" { input = var.v }";

static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::with_threads(1).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    for name in ["a.tftest.hcl", "a.tftest.json"] {
        let files = MemoryFiles::new().with("main.tf", MODULE).with(name, text);
        let report = Tests::new(&ENGINE, ".", files.clone(), Options::new(".").files(files)).threads(1).run();
        assert!(report.files().len() == 1 || report.status() == Status::Error);
        report.write_text(sink(), false).unwrap();
        report.write_json(sink(), SystemTime::UNIX_EPOCH).unwrap();
        report.write_junit(sink()).unwrap();
    }
});
