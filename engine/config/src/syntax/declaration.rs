//! A block together with the blocks of override files that change it.

use std::iter::once;

use super::{Argument, Block};
use crate::context::Context;

pub(crate) struct Declaration {
    pub base: Block,
    /// In the order in which they apply.
    pub overrides: Vec<Block>,
}

impl Declaration {
    pub fn new(base: Block) -> Declaration {
        Declaration { base, overrides: Vec::new() }
    }

    pub fn layers(&self) -> impl Iterator<Item = &Block> {
        once(&self.base).chain(&self.overrides)
    }

    pub fn layers_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        once(&mut self.base).chain(&mut self.overrides)
    }

    /// Takes the argument out of every layer, and gives that of the last one that sets it.
    pub fn take(&mut self, name: &str, context: &mut Context) -> Option<Argument> {
        self.layers_mut().filter_map(|layer| layer.take(name, context)).last()
    }

    /// Takes the blocks of one kind out of every layer, and gives those of the last one that has any.
    pub fn take_blocks(&mut self, kind: &str, labels: usize, context: &mut Context) -> Vec<Block> {
        let layers = self.layers_mut().map(|layer| layer.take_blocks(kind, labels, context));
        layers.filter(|blocks| !blocks.is_empty()).last().unwrap_or_default()
    }

    /// The check rules of one kind, which only the base may have.
    pub fn take_rules(&mut self, kind: &str, context: &mut Context) -> Vec<Block> {
        for layer in &mut self.overrides {
            let detail =
                format!("An override file cannot hold a `{kind}` block. Move it to the original block.");
            layer.forbid_blocks(kind, 0, &detail, context);
        }
        self.base.take_blocks(kind, 0, context)
    }

    pub fn finish(&mut self, arguments: &[&str], blocks: &[&str], context: &mut Context) {
        self.layers_mut().for_each(|layer| layer.finish(arguments, blocks, context));
    }
}
