//! `backend` and `cloud` blocks. None is ever contacted, so only their references are checked.

use std::iter::once;

use nigari_expressions::Slots;
use nigari_model::outline::Backend;

use crate::context::Context;
use crate::references::Place;
use crate::syntax::Block;

/// What it finds is kept apart, since only the root module's block counts.
pub(crate) fn compile(block: &Block, context: &mut Context) -> Backend {
    let outer = std::mem::take(&mut context.found);
    context.body(once(block), Place::default(), &mut Slots::default());
    let found = std::mem::replace(&mut context.found, outer);
    Backend { span: block.header, references: found.references, problems: found.problems }
}
