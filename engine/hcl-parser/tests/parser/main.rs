//! The parser, through its public API.

mod bodies;
mod expressions;
mod json;
mod limits;
mod printer;
mod properties;
mod shortcuts;
mod templates;

use nigari_hcl_parser::{json as json_syntax, parse_body, parse_expression, parse_json_body, parse_template};
use printer::Printer;

const MAX_DEPTH: usize = 24;

#[derive(Clone, Copy, Debug)]
enum Input<'a> {
    Body(&'a str),
    Expression(&'a str),
    Template(&'a str),
    /// With `resource` as a block of two labels, and `locals` and `lifecycle` as blocks of none.
    JsonBody(&'a str),
    JsonTemplate(&'a str),
    JsonLiteral(&'a str),
    JsonNative(&'a str),
}

/// The tree, then each error as `!line:column summary`, then each skipped text. Panics on a bad span.
fn render(input: Input<'_>) -> String {
    let (Input::Body(text)
    | Input::Expression(text)
    | Input::Template(text)
    | Input::JsonBody(text)
    | Input::JsonTemplate(text)
    | Input::JsonLiteral(text)
    | Input::JsonNative(text)) = input;
    nigari_hcl_parser::check_agreement(text, MAX_DEPTH).unwrap_or_else(|why| panic!("for {text:?}: {why}"));
    let printer = Printer { text };
    let node = || json_syntax::parse(text, MAX_DEPTH);
    let expression = match input {
        Input::Body(_) => return printer.parsed(parse_body(text, MAX_DEPTH)),
        Input::JsonBody(_) => return printer.parsed(parse_json_body(text, MAX_DEPTH)),
        Input::Expression(_) => parse_expression(text, MAX_DEPTH),
        Input::Template(_) => parse_template(text, MAX_DEPTH),
        Input::JsonTemplate(_) => node().and_then(|node| node.to_template_expr(MAX_DEPTH)),
        Input::JsonLiteral(_) => node().and_then(|node| node.to_literal_expr()),
        Input::JsonNative(_) => node().and_then(|node| node.to_native_expr(MAX_DEPTH)),
    };
    expression.map_or_else(|error| printer.error(&error), |expression| printer.expression(&expression))
}

#[track_caller]
fn check(input: Input<'_>, expected: &str) {
    assert_eq!(render(input), expected, "for {input:?}");
}
