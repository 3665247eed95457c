//! Quoted strings, heredocs and bare templates.

use std::mem;
use std::ops::Range;

use super::{Breaks, Quick};
use crate::build::{Builder, Form};
use crate::error::Depth;
use crate::{Expr, ExprKind, Name, Span, TemplatePart};

/// What stands between `${` or `%{` and `}`.
enum Sequence {
    Value(Expr),
    If(Expr),
    Else,
    EndIf,
    For(Box<(Option<Name>, Name, Expr)>),
    EndFor,
}

type Sequences = Vec<(Range<usize>, Sequence)>;

impl<'a> Quick<'a> {
    pub fn whole_template(&mut self) -> Option<Expr> {
        let mut sequences = Vec::new();
        self.template_line(&mut sequences)?;
        while self.take(b'\n') {
            self.template_line(&mut sequences)?;
        }
        let kind = self.template(0..self.at, sequences, Form::Lines)?;
        // No expression around it counts the level of a sequence.
        (self.height < self.room).then(|| Expr { kind, span: self.source.whole() })
    }

    pub(super) fn label(&mut self) -> Option<Name> {
        let start = self.at;
        let ExprKind::String(text) = self.quoted()? else { return None };
        Some(Name { text, span: self.span_from(start) })
    }

    pub(super) fn quoted(&mut self) -> Option<ExprKind> {
        self.at += 1;
        let (start, mut sequences, mut is_plain) = (self.at, Vec::new(), true);
        loop {
            let is_special = |byte: &u8| matches!(byte, b'"' | b'\\' | b'$' | b'%' | b'\n' | b'\r');
            self.at += self.rest().iter().position(is_special)?;
            match self.rest() {
                [b'"', ..] => break,
                [b'\\', b'\n' | b'\r', ..] | [b'\n' | b'\r', ..] => return None,
                [b'\\', ..] => self.at += 2,
                _ => self.sigil(&mut sequences)?,
            }
            is_plain = false;
        }
        let content = start..self.at;
        self.at += 1;
        if is_plain {
            return Some(ExprKind::String(self.words.get(self.source.text.get(content)?)));
        }
        self.template(content, sequences, Form::Quoted)
    }

    pub(super) fn heredoc(&mut self) -> Option<ExprKind> {
        let opening = self.at;
        self.take_text("<<").then_some(())?;
        let form = if self.take(b'-') { Form::IndentedLines } else { Form::Lines };
        let marker = self.identifier()?;
        self.newline().then_some(())?;
        let (start, mut sequences) = (self.at, Vec::new());
        let blank = |next: char| next != '\n' && next.is_whitespace();
        let after = loop {
            let line = self.source.text.get(self.at..)?.trim_start_matches(blank);
            match line.strip_prefix(marker).map(|rest| rest.trim_start_matches(blank)) {
                Some(after) if after.starts_with('\n') => break after,
                _ => self.template_line(&mut sequences)?,
            }
            self.expect(b'\n')?;
        };
        let content = start..mem::replace(&mut self.at, self.bytes.len() - after.len());
        let mut returns = memchr::memchr_iter(b'\r', self.bytes.get(opening..self.at)?);
        returns.all(|offset| self.bytes.get(opening + offset + 1) == Some(&b'\n')).then_some(())?;
        self.template(content, sequences, form)
    }

    /// Stops before a line break that is in no sequence, or at the end.
    fn template_line(&mut self, sequences: &mut Sequences) -> Option<()> {
        loop {
            self.at += memchr::memchr3(b'$', b'%', b'\n', self.rest()).unwrap_or(self.rest().len());
            if !matches!(self.peek(), b'$' | b'%') {
                return Some(());
            }
            self.sigil(sequences)?;
        }
    }

    /// At a `$` or `%`, which may begin a sequence.
    fn sigil(&mut self, sequences: &mut Sequences) -> Option<()> {
        let start = self.at;
        match self.rest() {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.at += 3,
            [sigil, b'{', ..] => {
                self.at += 2;
                self.take(b'~');
                self.gap();
                self.spend_level()?;
                let sequence = match sigil {
                    b'$' => Sequence::Value(self.expression(Breaks::AreSpace)?),
                    _ => self.directive()?,
                };
                self.room += 1;
                self.take(b'~');
                self.expect(b'}')?;
                sequences.push((start..self.at, sequence));
            }
            _ => self.at += 1,
        }
        Some(())
    }

    fn directive(&mut self) -> Option<Sequence> {
        let word = self.identifier()?;
        self.gap();
        Some(match word {
            "if" => Sequence::If(self.expression(Breaks::AreSpace)?),
            "for" => Sequence::For(Box::new(self.for_header()?)),
            "else" => Sequence::Else,
            "endif" => Sequence::EndIf,
            "endfor" => Sequence::EndFor,
            _ => return None,
        })
    }

    fn template(&mut self, content: Range<usize>, mut sequences: Sequences, form: Form) -> Option<ExprKind> {
        if let [(only, Sequence::Value(_))] = &sequences[..]
            && *only == content
            && let Some((_, Sequence::Value(value))) = sequences.pop()
        {
            return Some(ExprKind::Interpolation(Box::new(value)));
        }
        let ranges = sequences.iter().map(|(range, _)| range.clone());
        let texts = Builder::new(self.source, Depth::new(0)).texts(content, ranges, form).ok()?;
        if let [only] = &texts[..] {
            return Some(ExprKind::String(self.words.get(only)));
        }
        let (mut parts, mut open, mut levels) = (Vec::new(), Vec::new(), 0);
        let mut sequences = sequences.into_iter();
        for text in texts {
            if !text.is_empty() {
                parts.push(TemplatePart::Text(self.words.get(&text)));
            }
            let Some((range, sequence)) = sequences.next() else { break };
            nest(sequence, self.source.span(range), &mut parts, &mut open)?;
            levels = levels.max(open.len());
            (levels <= self.room).then_some(())?;
        }
        self.height += levels;
        open.is_empty().then_some(ExprKind::Template(parts))
    }
}

/// A directive that awaits its end, with the parts that came before it and, after `else`, its first arm.
struct Open {
    directive: Sequence,
    span: Span,
    before: Vec<TemplatePart>,
    first_arm: Option<Vec<TemplatePart>>,
}

fn nest(sequence: Sequence, span: Span, parts: &mut Vec<TemplatePart>, open: &mut Vec<Open>) -> Option<()> {
    match sequence {
        Sequence::Value(value) => parts.push(TemplatePart::Value(value)),
        Sequence::If(_) | Sequence::For(_) => {
            open.push(Open { directive: sequence, span, before: mem::take(parts), first_arm: None });
        }
        Sequence::Else => match open.last_mut()? {
            Open { directive: Sequence::If(_), first_arm: arm @ None, .. } => *arm = Some(mem::take(parts)),
            _ => return None,
        },
        Sequence::EndIf | Sequence::EndFor => {
            let Open { directive, span: start, before, first_arm } = open.pop()?;
            let (body, span) = (mem::replace(parts, before), start.to(span));
            parts.push(match (directive, sequence, first_arm) {
                (Sequence::If(condition), Sequence::EndIf, None) => {
                    TemplatePart::If { condition, then: body, otherwise: Vec::new(), span }
                }
                (Sequence::If(condition), Sequence::EndIf, Some(then)) => {
                    TemplatePart::If { condition, then, otherwise: body, span }
                }
                (Sequence::For(header), Sequence::EndFor, _) => {
                    let (key_name, value_name, collection) = *header;
                    TemplatePart::For { key_name, value_name, collection, body, span }
                }
                _ => return None,
            });
        }
    }
    Some(())
}
