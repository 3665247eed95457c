//! Checks the fast path and skimming against the grammar, for the property tests and the fuzz target.

use crate::error::Depth;
use crate::quick::{Quick, Statement, Words};
use crate::source::Source;
use crate::{Attribute, Body, Shift, Span, body, fragment, parse_statement, skim};

/// Which of the shortcuts accepted a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accepted {
    pub body: bool,
    pub expression: bool,
    pub template: bool,
    pub skimmed: bool,
}

/// Reads `text` in every way. The error says where a shortcut gives what the grammar does not.
pub fn check_agreement(text: &str, max_depth: usize) -> Result<Accepted, String> {
    let (source, depth) = (Source::file(text).map_err(|error| error.to_string())?, Depth::new(max_depth));
    let words = &mut Words::for_text(1 << 8);
    let parsed = body::by_grammar(text, Ok(source), max_depth);
    let body = (parsed.errors.is_empty() && parsed.skipped.is_empty()).then_some(&parsed.body);
    let expression = fragment::expression_by_grammar(source, depth).ok();
    let template = fragment::template_by_grammar(source, depth).ok();
    let blocks = body.filter(|body| body.attributes.is_empty()).map(|body| &body.blocks);
    Ok(Accepted {
        body: agree(Quick::new(source, depth, words).whole_body().as_ref(), body)?,
        expression: agree(Quick::new(source, depth, words).whole_expression(), expression)?,
        template: agree(Quick::new(source, depth, words).whole_template(), template)?,
        skimmed: agree(block_by_block(text, max_depth, body)?.as_ref(), blocks)?,
    })
}

fn agree<T: PartialEq + std::fmt::Debug>(shortcut: Option<T>, grammar: Option<T>) -> Result<bool, String> {
    match shortcut {
        Some(_) if shortcut != grammar => Err(format!("{shortcut:?}\nbut the grammar gives\n{grammar:?}")),
        _ => Ok(shortcut.is_some()),
    }
}

/// The file as skimming finds it. A block that is only arguments is also read argument by argument.
fn block_by_block(
    text: &str,
    depth: usize,
    whole: Option<&Body>,
) -> Result<Option<Vec<crate::Block>>, String> {
    let parse = |span: Span, depth| parse_statement(text.get(span.range())?, depth, &mut Words::default());
    let argument = |(_, span): &(&str, Span)| {
        let Statement::Attribute(mut attribute) = parse(*span, depth - 1)? else { return None };
        Shift::Forward(span.start).attribute(&mut attribute);
        Some(attribute)
    };
    let (mut blocks, mut mismatch) = (Vec::new(), None);
    let is_read = skim(text, depth, |skimmed| {
        let names: Vec<&str> = skimmed.arguments.iter().map(|(name, _)| *name).collect();
        let has_repeat = (0..names.len()).any(|at| names[..at].contains(&names[at]));
        let arguments: Option<Vec<Attribute>> = skimmed.arguments.iter().map(argument).collect();
        let arguments = arguments.filter(|_| skimmed.is_only_arguments && !has_repeat);
        let block = match parse(skimmed.span, depth) {
            Some(Statement::Block(mut block)) => {
                Shift::Forward(skimmed.span.start).block(&mut block);
                Some(block)
            }
            _ => None,
        };
        let is_right = match &block {
            Some(block) => {
                block.kind.text == skimmed.kind
                    && block.labels.iter().map(|label| &label.text).eq(&skimmed.labels)
                    && block.body.attributes.iter().map(|it| &it.name.text).eq(&names)
                    && arguments.is_none_or(|it| it == block.body.attributes && block.body.blocks.is_empty())
            }
            None => arguments.is_none() && whole.is_none(),
        };
        if !is_right {
            mismatch = Some(format!("{skimmed:?}\nbut the grammar gives\n{block:?}"));
        }
        blocks.push(block?);
        Some(())
    });
    mismatch.map_or(Ok(is_read.map(|()| blocks)), Err)
}
