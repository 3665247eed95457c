//! Where to carry on after a statement with a mistake in it.

use crate::grammar::leading_identifier;
use crate::scanner::{Opener, Scanner, Stop};

pub(crate) struct Resumption {
    /// Always past the statement's start.
    pub position: usize,
    /// Block braces opened, less those closed, in the text that is passed over.
    pub block_braces: isize,
    /// The brackets did not balance, so the position is a guess.
    pub is_guess: bool,
}

/// For the statement at `start`, whose mistake is at `mistake`.
pub(crate) fn resume(text: &str, start: usize, mistake: usize) -> Resumption {
    let mut scanner = Scanner::new(&text[start..], usize::MAX);
    let mut stop = scanner.statement();
    let mut ended_early = text[mistake..].trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
    while stop == Stop::Complete && scanner.block_braces == 0 {
        let following = text[start + scanner.position..].trim_ascii_start();
        if ended_early && lacks_opener(text, start, following) {
            return Resumption {
                position: next_sibling(text, start, start),
                block_braces: 0,
                is_guess: true,
            };
        }
        if !continues(following, ended_early) {
            break;
        }
        scanner.position = text.len() - following.len() - start;
        stop = scanner.statement();
        ended_early = false;
    }
    let end = start + scanner.position;
    let position = match (stop, scanner.innermost()) {
        (Stop::Complete, _) => {
            return Resumption { position: end, block_braces: scanner.block_braces, is_guess: false };
        }
        (Stop::Unclosed, Some((Opener::Heredoc(_) | Opener::Comment, _))) => text.len(),
        (Stop::Mismatch, _) => next_sibling(text, start, mistake.min(end)),
        _ => next_sibling(text, start, start),
    };
    Resumption { position, block_braces: 0, is_guess: true }
}

/// Whether the text after a faulty statement was meant as more of it, and so is no second mistake.
fn continues(following: &str, ended_early: bool) -> bool {
    let Some(line) = following.lines().next() else { return false };
    line.starts_with(['{', '?', ':', '&', '|', '+', '.'])
        || (ended_early && !starts_item(line) && !line.starts_with(['}', '#', '/']))
}

/// Whether the lines that follow the statement at `start` are indented as its inside, and then closed.
fn lacks_opener(text: &str, start: usize, following: &str) -> bool {
    let own = indentation(&text[line_start(text, start)..]);
    let lines = text[line_start(text, text.len() - following.len())..].lines();
    let mut lines = lines.filter(|line| !line.trim().is_empty());
    lines.next().is_some_and(|line| indentation(line) > own)
        && lines
            .find(|line| indentation(line) <= own)
            .is_some_and(|line| indentation(line) == own && !starts_item(line.trim()))
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn line_start(text: &str, position: usize) -> usize {
    text[..position].rfind('\n').map_or(0, |line_break| line_break + 1)
}

/// Going by indentation, the first line at or after `from` that is not part of the statement at `start`.
fn next_sibling(text: &str, start: usize, from: usize) -> usize {
    let own = indentation(&text[line_start(text, start)..]);
    let mut position = line_start(text, from);
    for line in text[position..].split_inclusive('\n') {
        let (depth, content) = (indentation(line), line.trim());
        if position > start
            && ((depth <= own && starts_item(content)) || (depth < own && content.starts_with('}')))
        {
            break;
        }
        position += line.len();
    }
    position
}

fn starts_item(line: &str) -> bool {
    let name = leading_identifier(line);
    let rest = line[name.len()..].trim_start();
    let is_argument = rest.starts_with('=') && !rest.starts_with("==") && !rest.starts_with("=>");
    let is_block = rest.starts_with('{') || (rest.starts_with('"') && rest.contains('{'));
    !name.is_empty() && (is_argument || is_block)
}
