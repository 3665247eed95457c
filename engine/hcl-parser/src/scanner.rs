//! Follows brackets, strings and comments without recursion, so that nesting is known before the grammar
//! recurses. It agrees with the grammar on all text up to the first mistake.

use crate::grammar::leading_identifier;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Opener<'a> {
    /// Holds the bracket that closes it.
    Bracket(u8),
    /// `${` or `%{`.
    Sequence,
    /// A `?` that awaits its `:`.
    Question,
    Quote,
    Heredoc(&'a str),
    BareTemplate,
    Comment,
}

/// Why a scan stopped.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stop {
    /// After a line break, or at the end of the text, with nothing open.
    Complete,
    /// At the end of the text, with something open.
    Unclosed,
    /// At a closing bracket that matches nothing, or a line break in a quoted string.
    Mismatch,
    /// At the opener that goes past the limit.
    TooDeep,
}

pub(crate) struct Scanner<'a> {
    text: &'a str,
    pub position: usize,
    /// Block braces opened, less those closed, by the last statement.
    pub block_braces: isize,
    /// Each with its position, the outermost first.
    pub open: Vec<(Opener<'a>, usize)>,
    /// How many of `open` are brackets or sequences.
    brackets: usize,
    questions: usize,
    max_depth: usize,
    /// Until a statement's `=`, a brace belongs to a block.
    in_value: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, max_depth: usize) -> Self {
        let open = Vec::new();
        Self {
            text,
            position: 0,
            block_braces: 0,
            open,
            brackets: 0,
            questions: 0,
            max_depth,
            in_value: false,
        }
    }

    /// Scans one line of a body, and the further lines that its value takes.
    pub fn statement(&mut self) -> Stop {
        self.in_value = false;
        self.block_braces = 0;
        self.run(true)
    }

    pub fn expression(&mut self) -> Stop {
        self.in_value = true;
        self.run(false)
    }

    pub fn template(&mut self) -> Stop {
        self.open.push((Opener::BareTemplate, 0));
        self.expression()
    }

    /// The last thing opened that needs a closer, and its position.
    pub fn innermost(&self) -> Option<(Opener<'a>, usize)> {
        self.open
            .iter()
            .rev()
            .copied()
            .find(|(opener, _)| !matches!(opener, Opener::Question | Opener::BareTemplate))
    }

    fn run(&mut self, one_statement: bool) -> Stop {
        while self.position < self.text.len() {
            let stop = match self.open.last() {
                Some(&(opener @ (Opener::Quote | Opener::Heredoc(_) | Opener::BareTemplate), _)) => {
                    self.template_text(opener)
                }
                _ => self.code(one_statement),
            };
            if let Some(stop) = stop {
                return stop;
            }
        }
        if self.innermost().is_some() { Stop::Unclosed } else { Stop::Complete }
    }

    /// Moves to the next byte that is wanted, and gives the text from there.
    fn seek(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.text.as_bytes()[self.position..];
        let distance = rest.iter().position(|&byte| wanted(byte)).unwrap_or(rest.len());
        self.position += distance;
        &rest[distance..]
    }

    fn code(&mut self, one_statement: bool) -> Option<Stop> {
        static MATTERS: [bool; 256] = {
            let (mut table, mut rest) = ([false; 256], b"\n(){}[]?:\"=#/<".as_slice());
            while let [byte, others @ ..] = rest {
                (table[*byte as usize], rest) = (true, others);
            }
            table
        };
        match self.seek(|byte| MATTERS[byte as usize]) {
            [] => {}
            [b'\n', ..] if one_statement && self.brackets == 0 => {
                self.drop_questions();
                self.position += 1;
                return Some(Stop::Complete);
            }
            [b'{', ..] if !self.in_value && self.open.is_empty() => {
                self.block_braces += 1;
                self.position += 1;
            }
            [b'(', ..] => return self.push(Opener::Bracket(b')'), 1),
            [b'[', ..] => return self.push(Opener::Bracket(b']'), 1),
            [b'{', ..] => return self.push(Opener::Bracket(b'}'), 1),
            [b'?', ..] => return self.push(Opener::Question, 1),
            [b'"', ..] => return self.push(Opener::Quote, 1),
            [closer @ (b')' | b']' | b'}'), ..] => return self.close(*closer),
            [b':', b':', ..] => self.position += 2,
            [b':', ..] => {
                if self.open.pop_if(|(opener, _)| *opener == Opener::Question).is_some() {
                    self.questions -= 1;
                }
                self.position += 1;
            }
            [b'=', ..] => {
                self.in_value = true;
                self.position += 1;
            }
            [b'#', ..] | [b'/', b'/', ..] => {
                self.position +=
                    self.text[self.position..].find('\n').unwrap_or(self.text.len() - self.position);
            }
            [b'/', b'*', ..] => match self.text[self.position + 2..].find("*/") {
                Some(length) => self.position += length + 4,
                None => return self.push(Opener::Comment, self.text.len() - self.position),
            },
            [b'<', b'<', ..] => return self.open_heredoc(),
            _ => self.position += 1,
        }
        None
    }

    fn template_text(&mut self, opener: Opener<'a>) -> Option<Stop> {
        match (self.seek(|byte| matches!(byte, b'"' | b'\\' | b'\n' | b'$' | b'%')), opener) {
            ([], _) => {}
            ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => self.position += 3,
            ([b'$' | b'%', b'{', ..], _) => return self.push(Opener::Sequence, 2),
            ([b'\\', b'"' | b'\\' | b'$' | b'%', ..], Opener::Quote) => self.position += 2,
            ([b'\n', ..], Opener::Quote) => return Some(Stop::Mismatch),
            ([b'"', ..], Opener::Quote) => {
                self.open.pop();
                self.position += 1;
            }
            ([b'\n', ..], Opener::Heredoc(marker)) => {
                self.position += 1;
                self.close_heredoc(marker);
            }
            _ => self.position += 1,
        }
        None
    }

    fn open_heredoc(&mut self) -> Option<Stop> {
        let rest = &self.text[self.position + 2..];
        let rest = rest.strip_prefix('-').unwrap_or(rest);
        let marker = leading_identifier(rest);
        let rest = &rest[marker.len()..];
        match rest.strip_prefix('\n').or_else(|| rest.strip_prefix("\r\n")) {
            Some(body) if !marker.is_empty() => {
                self.open.push((Opener::Heredoc(marker), self.position));
                self.position = self.text.len() - body.len();
                self.close_heredoc(marker);
            }
            _ => self.position += 1,
        }
        None
    }

    /// Ends the heredoc if the line that starts here is its marker.
    fn close_heredoc(&mut self, marker: &str) {
        let blank = |next: char| next != '\n' && next.is_whitespace();
        if let Some(rest) = self.text[self.position..].trim_start_matches(blank).strip_prefix(marker)
            && let rest = rest.trim_start_matches(blank)
            && rest.starts_with('\n')
        {
            self.open.pop();
            self.position = self.text.len() - rest.len();
        }
    }

    fn push(&mut self, opener: Opener<'a>, width: usize) -> Option<Stop> {
        match opener {
            Opener::Bracket(_) | Opener::Sequence => self.brackets += 1,
            Opener::Question => self.questions += 1,
            _ => {}
        }
        if self.brackets + self.questions > self.max_depth {
            return Some(Stop::TooDeep);
        }
        self.open.push((opener, self.position));
        self.position += width;
        None
    }

    fn close(&mut self, closer: u8) -> Option<Stop> {
        self.drop_questions();
        match (self.open.last(), closer) {
            (None, b'}') => self.block_braces -= 1,
            (Some((Opener::Bracket(b')'), _)), b')')
            | (Some((Opener::Bracket(b']'), _)), b']')
            | (Some((Opener::Bracket(b'}') | Opener::Sequence, _)), b'}') => {
                self.open.pop();
                self.brackets -= 1;
            }
            _ => return Some(Stop::Mismatch),
        }
        self.position += 1;
        None
    }

    fn drop_questions(&mut self) {
        while self.open.pop_if(|(opener, _)| *opener == Opener::Question).is_some() {
            self.questions -= 1;
        }
    }
}
