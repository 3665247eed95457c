//! Puts a failure of the grammar into words. No message repeats the text, which may be a secret.

use pest::error::{Error, ErrorVariant};

use crate::SyntaxError;
use crate::error::Depth;
use crate::grammar::{Rule, failure_position, leading_identifier};
use crate::scanner::{Opener, Scanner};
use crate::source::Source;

/// `entry` is the rule that was tried on the whole of `source`.
pub(crate) fn explain(failure: &Error<Rule>, entry: Rule, source: Source<'_>, depth: Depth) -> SyntaxError {
    let position = failure_position(failure);
    let ErrorVariant::ParsingError { positives, .. } = &failure.variant else {
        return depth.out_of_stack(source.span_at(position));
    };
    let (before, rest) = source.text.split_at(position);
    let is_expression = |rule: &Rule| matches!(rule, Rule::line_expression | Rule::free_expression);
    let wanted = positives.iter().find_map(|&rule| Some((rule, expectation(rule)?)));
    let (rule, (summary, expected)) = match wanted {
        Some(wanted) => wanted,
        None if positives.iter().any(is_expression) => (Rule::want_expression, EXPRESSION),
        None => (entry, STATEMENT),
    };
    if rest.starts_with("/*") && !rest[2..].contains("*/") {
        let detail = "This comment has no `*/` to end it.";
        return SyntaxError::new("Unclosed comment", detail, source.span(position..position + 2));
    }
    if (rest.is_empty() || (rule == Rule::want_sequence_end && rest.starts_with('"')))
        && let Some(error) = unclosed(rule, entry, source.slice(0..position))
    {
        return error;
    }
    let mut detail = format!("Expected {expected}, but found {}.", describe(rest));
    if let Some(hint) = slip(rule, before, rest) {
        detail.extend([" ", hint]);
    }
    SyntaxError { expected: Some(expected), ..SyntaxError::new(summary, detail, source.span_at(position)) }
}

const EXPRESSION: (&str, &str) =
    ("Expected an expression", "a value, such as a string, a number or a reference");
const STATEMENT: (&str, &str) = ("Expected an argument or a block", "the name of an argument or a block");

/// The summary, and what was expected.
fn expectation(rule: Rule) -> Option<(&'static str, &'static str)> {
    Some(match rule {
        Rule::want_attribute_name => ("Expected an attribute", "an attribute's name after the dot"),
        Rule::want_function_name => ("Malformed function call", "a name after `::`"),
        Rule::want_arguments => ("Malformed function call", "`(` after the function's name"),
        Rule::want_for_name => ("Malformed for expression", "a name for each element, as in `for x in xs`"),
        Rule::want_in => ("Malformed for expression", "`in` and then a collection"),
        Rule::want_for_colon => ("Malformed for expression", "`:` after the collection"),
        Rule::want_for_end => ("Malformed for expression", "`if` and a condition, or the closing bracket"),
        Rule::want_colon => ("Incomplete conditional", "`:` and a value for when the condition is false"),
        Rule::want_splat_end => ("Unclosed splat", "`]` after `[*`"),
        Rule::want_index_end => ("Unclosed index", "`]` after the key"),
        Rule::want_parenthesis => ("Unclosed parenthesis", "`)`"),
        Rule::want_expansion_end => {
            ("Malformed function call", "`)`, since only the last argument can take `...`")
        }
        Rule::want_argument_comma => ("Expected a comma", "`,` or `)` after the argument"),
        Rule::want_element_comma => ("Expected a comma", "`,` or `]` after the element"),
        Rule::want_item_equals => ("Key without a value", "`=` or `:` after the key"),
        Rule::want_item_end => ("Expected a comma or a new line", "`,`, a new line or `}` after the value"),
        Rule::want_quote => ("Unclosed string", "a closing `\"`"),
        Rule::want_heredoc_start => ("Malformed heredoc", "a new line straight after the heredoc's marker"),
        Rule::want_heredoc_end => {
            ("Unclosed heredoc", "the heredoc's marker alone on a line, and a line break")
        }
        Rule::want_directive => ("Unknown directive", "`if`, `else`, `endif`, `for` or `endfor` after `%{`"),
        Rule::want_sequence_end => ("Unclosed template sequence", "`}` to end the sequence"),
        Rule::want_argument_end => ("Expected a new line", "the line to end after the argument's value"),
        Rule::want_equals_or_brace => {
            ("Incomplete argument or block", "`=` and a value, or a block's labels and `{`")
        }
        Rule::want_one_line_equals => {
            ("Malformed one-line block", "`=`, since a one-line block holds only an argument")
        }
        Rule::want_one_line_end => ("Malformed one-line block", "`}`"),
        Rule::want_block_end => ("Expected a new line", "the line to end after the block's `}`"),
        Rule::want_input_end => ("Text after the expression", "nothing more"),
        Rule::want_expression => EXPRESSION,
        _ => return None,
    })
}

/// Blames the opener when the text ends where a list or a sequence could have been closed.
fn unclosed(rule: Rule, entry: Rule, source: Source<'_>) -> Option<SyntaxError> {
    let (summary, detail) = match rule {
        Rule::want_argument_comma => ("Unclosed function call", "This `(` has no `)` to match it."),
        Rule::want_element_comma => ("Unclosed tuple", "This `[` has no `]` to match it."),
        Rule::want_item_equals | Rule::want_item_end => {
            ("Unclosed object", "This `{` has no `}` to match it.")
        }
        Rule::want_sequence_end => ("Unclosed template sequence", "This sequence has no `}` to end it."),
        _ => return None,
    };
    let mut scanner = Scanner::new(source.text, usize::MAX);
    match entry {
        Rule::whole_template => scanner.template(),
        Rule::whole_expression => scanner.expression(),
        _ => scanner.statement(),
    };
    let (opener, position) = scanner.innermost()?;
    let width = if opener == Opener::Sequence { 2 } else { 1 };
    Some(SyntaxError::new(summary, detail, source.span(position..position + width)))
}

pub(crate) fn describe(rest: &str) -> String {
    match rest.chars().next() {
        None => "the end of the text".into(),
        Some('\n' | '\r') => "the end of the line".into(),
        Some('"') => "a string".into(),
        Some(' ' | '\t') => "a space".into(),
        Some('`') => "a backtick".into(),
        Some('0'..='9') => "a number".into(),
        Some(_) if rest.starts_with('#') || rest.starts_with("//") => "a comment".into(),
        Some(_) if !leading_identifier(rest).is_empty() => "a name".into(),
        Some(symbol) if symbol.is_ascii_graphic() => format!("`{symbol}`"),
        Some(other) => format!("the character U+{:04X}", u32::from(other)),
    }
}

/// A hint, where the text looks like a common slip.
fn slip(rule: Rule, before: &str, rest: &str) -> Option<&'static str> {
    let next = rest.chars().next()?;
    let ends_line = matches!(next, '\n' | '\r' | '#') || rest.starts_with("//");
    let starts_value = next.is_alphanumeric() || matches!(next, '"' | '[' | '{' | '_');
    Some(match (rule, next) {
        (Rule::want_quote, _) => {
            r"A quoted string stays on one line: write \n for a line break, or use a heredoc."
        }
        (_, '\'' | '`') => "Strings take double quotes.",
        (_, '“' | '”' | '‘' | '’') => "That is a curly quote. Strings take straight double quotes.",
        (_, '\u{feff}') => "A byte order mark is allowed only at the start of a file.",
        (_, ';') => "Semicolons separate nothing here: use a new line, or a comma inside brackets.",
        (_, '&' | '|') => "The logical operators are `&&` and `||`, and they go between two values.",
        (_, '~') => "A strip marker must touch its brace, as in `${~` and `~}`.",
        (_, '$') if rest.starts_with("${") => {
            "`${` belongs inside strings. Here, write the expression by itself."
        }
        (Rule::want_equals_or_brace, _) if ends_line && rest.trim_start().starts_with('{') => {
            "The opening brace must be on the same line as the block's header."
        }
        (Rule::want_sequence_end, _)
            if before.trim_end().ends_with("else") && leading_identifier(rest) == "if" =>
        {
            "There is no `else if`: put a whole `%{ if }` directive inside the `%{ else }` arm."
        }
        (Rule::want_sequence_end, ':') => {
            "If this is meant for another program, write `$${` to keep it as text."
        }
        (Rule::want_argument_comma | Rule::want_element_comma | Rule::want_item_end, _) if starts_value => {
            "Is a comma missing before it?"
        }
        (Rule::want_argument_end, ',') => "A block's arguments take one line each, with no commas.",
        (Rule::want_argument_end, '}') => "When a block takes several lines, its `}` needs one of its own.",
        (Rule::want_one_line_end, _) => {
            "A block holds one argument on one line, or else starts a new line after `{`."
        }
        (Rule::want_expression | Rule::want_colon, _) if ends_line => {
            "To go on over several lines, put the whole expression in parentheses."
        }
        (Rule::statement, '?' | ':' | '+' | '.') => {
            "To go on over several lines, put the whole expression in parentheses."
        }
        (Rule::statement, '"') => "An argument's name takes no quotes.",
        (Rule::want_for_name, '=' | ':') => "To use `for` as an object's first key, put it in quotes.",
        (Rule::want_expression, '<') => "A heredoc starts with `<<` or `<<-`, then a marker such as EOT.",
        (Rule::want_argument_end | Rule::want_input_end | Rule::want_parenthesis, '=') => {
            "To compare, write `==`."
        }
        _ => return None,
    })
}
