//! The blocks of a test file.

use std::sync::Arc;

use nigari_hcl_parser::{Block, Body};

use super::{Indexer, argument, native, without_quotes};
use crate::language::Declaration;
use crate::language::excerpt::Surroundings;

pub(super) fn is_one(file: &str) -> bool {
    let mut endings = file.rsplit('.');
    matches!((endings.next(), endings.next()), (Some("hcl" | "json"), Some("tftest" | "tofutest")))
}

fn label_count(kind: &str) -> Option<usize> {
    match kind {
        "run" | "provider" | "mock_provider" => Some(1),
        "variables" | "assert" | "module" | "plan_options" => Some(0),
        _ => kind.starts_with("override_").then_some(0),
    }
}

impl Indexer {
    pub(super) fn test_file(&mut self, body: Body) {
        for block in body.with_blocks(label_count).0.blocks {
            let extent = block.header.to(block.body.span);
            let surroundings = Arc::new(Surroundings { extent, ..Surroundings::default() });
            match block.kind.text.as_str() {
                "run" => self.run(block, &surroundings),
                _ => self.test_block(block, &surroundings),
            }
        }
    }

    fn run(&mut self, Block { labels, header, body, .. }: Block, surroundings: &Arc<Surroundings>) {
        let (body, mut arguments) = (body.with_blocks(label_count).0, Vec::new());
        if let Some(failures) = argument(&body, "expect_failures") {
            self.expression(native(&failures.value, false), surroundings);
        }
        for block in body.blocks {
            match argument(&block.body, "source").filter(|_| block.kind.text == "module") {
                Some(source) => {
                    let value = self.excerpt(native(&source.value, true), surroundings);
                    arguments.push(("source".into(), without_quotes(&source.name), value));
                }
                None => self.test_block(block, surroundings),
            }
        }
        self.document.declarations.extend(labels.first().map(|label| Declaration {
            address: format!("run.{}", label.text),
            name: without_quotes(label),
            header: header.range(),
            extent: surroundings.extent.range(),
            value: None,
            arguments,
            is_repeated: false,
        }));
    }

    fn test_block(&mut self, block: Block, surroundings: &Arc<Surroundings>) {
        if block.kind.text != "variables" {
            return self.inner("run", block, surroundings);
        }
        for assignment in &block.body.attributes {
            self.assigned(&assignment.name);
            self.expression(native(&assignment.value, true), surroundings);
        }
    }
}
