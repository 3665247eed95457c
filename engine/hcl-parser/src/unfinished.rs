//! Ends a file that stops in the middle of an expression.

use crate::grammar::leading_identifier;
use crate::parse_expression;
use crate::scanner::{Opener, Scanner, Stop};

/// What a `for` may still lack before its bracket.
const RESTS_OF_LOOP: [&str; 4] = ["", " : null", " => null", " : null => null"];

/// `text`, with all that it leaves open closed. A line with a mistake in its brackets is passed over.
pub fn finished(text: &str, max_depth: usize) -> String {
    let (mut whole, mut start) = (text.to_owned(), 0);
    let scanner = loop {
        let mut scanner = Scanner::new(&text[start..], max_depth);
        let stop = scanner.expression();
        let rest = start + scanner.position;
        match text.as_bytes()[rest..].iter().position(|byte| *byte == b'\n') {
            Some(length) if stop == Stop::Mismatch => start = rest + length + 1,
            _ => break scanner,
        }
    };
    for &(opener, at) in scanner.open.iter().rev() {
        let at = start + at;
        match opener {
            Opener::Bracket(closer) => {
                // A block that starts on one line must end there, and any other on a line of its own.
                let end =
                    format!("{}{}", if whole[at..].contains('\n') { "\n" } else { "" }, char::from(closer));
                let is_loop = leading_identifier(whole[at + 1..].trim_start()) == "for";
                let fits = |rest: &&str| {
                    parse_expression(&format!("{}{rest}{end}", &whole[at..]), max_depth).is_ok()
                };
                let rest = is_loop.then(|| RESTS_OF_LOOP.into_iter().find(fits)).flatten();
                whole.extend([rest.unwrap_or_default(), &end]);
            }
            Opener::Sequence => {
                let directive = leading_identifier(whole[at + 2..].trim_start_matches(['~', ' ']));
                let is_open = whole[at..].starts_with('%') && matches!(directive, "if" | "for");
                whole += &if is_open { format!("}}%{{end{directive}}}") } else { "}".into() };
            }
            Opener::Question => whole += " : null",
            Opener::Quote => whole += "\"",
            Opener::Heredoc(marker) => whole.extend(["\n", marker, "\n"]),
            Opener::Comment => whole += "*/",
            Opener::BareTemplate => {}
        }
    }
    whole + "\n"
}

#[cfg(test)]
mod tests {
    use super::finished;
    use crate::parse_body;

    #[test]
    fn a_file_that_is_cut_after_any_name_parses_once_it_is_finished() {
        let text = "a \"b\" {\n  c = [for k, v in f(n) : { for x in n : n => n ? \"${n}é\" : n if n }]\n  d { e = n }\n  \
                    g = <<-T\n    ${[n, { h = (n) }]}\n  T\n  i = \"%{if n}\"\n}\n";
        let ends =
            text.match_indices('n').filter(|(at, _)| !text[..*at].ends_with('i')).map(|(at, _)| at + 1);
        for cut in ends.map(|end| &text[..end]) {
            let whole = finished(cut, 48);
            assert!(whole.starts_with(cut) && parse_body(&whole, 48).errors.is_empty(), "{whole}");
        }
    }

    #[test]
    fn an_earlier_mistake_is_passed_over() {
        assert_eq!(finished("a = (]\nb { c = [d", 48), "a = (]\nb { c = [d]}\n");
    }
}
