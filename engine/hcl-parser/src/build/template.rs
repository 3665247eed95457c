//! Quoted strings, heredocs and bare templates.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use super::Builder;
use super::literal_text::{remove_indentation, strip};
use crate::error::Result;
use crate::grammar::{Pair, Rule, children, range};
use crate::{Expr, ExprKind, Name, Span, SyntaxError, TemplatePart};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Quoted,
    Lines,
    IndentedLines,
}

/// A directive that awaits its end.
struct Open {
    directive: Directive,
    span: Span,
    /// The parts that came before it, at the level around it.
    before: Vec<TemplatePart>,
}

enum Directive {
    If(Expr),
    Else(Expr, Vec<TemplatePart>),
    For((Option<Name>, Name, Expr)),
}

impl Directive {
    fn closer(&self) -> &'static str {
        match self {
            Self::If(_) | Self::Else(..) => "`%{ endif }`",
            Self::For(_) => "`%{ endfor }`",
        }
    }
}

impl<'a> Builder<'a> {
    pub fn label(&self, pair: Pair<'_>) -> Result<Name> {
        if pair.as_rule() == Rule::name {
            return Ok(self.name(&pair));
        }
        let (whole, span) = (range(&pair), self.span(&pair));
        if let Some(sequence) = children(pair).next() {
            let detail = "A block's label is fixed text, so it cannot hold `${` or `%{`.";
            return Err(SyntaxError::new("Template in a label", detail, self.span(&sequence)));
        }
        Ok(Name { text: self.decode(whole.start + 1..whole.end - 1, true)?.as_ref().into(), span })
    }

    pub fn bare_template(&self, pair: Pair<'_>) -> Result<ExprKind> {
        self.template(range(&pair), pair, Form::Lines)
    }

    pub(super) fn quoted(&self, pair: Pair<'_>) -> Result<ExprKind> {
        let whole = range(&pair);
        self.template(whole.start + 1..whole.end - 1, pair, Form::Quoted)
    }

    pub(super) fn heredoc(&self, pair: Pair<'_>) -> Result<ExprKind> {
        let form = if pair.as_str().starts_with("<<-") { Form::IndentedLines } else { Form::Lines };
        let start = range(&pair).start;
        let mut returns = pair.as_str().match_indices('\r').map(|(offset, _)| start + offset);
        if let Some(position) = returns.find(|&position| !self.source.text[position..].starts_with("\r\n")) {
            let detail = "In a heredoc, a carriage return must be followed by a line feed.";
            return Err(SyntaxError::new("Stray carriage return", detail, self.source.span_at(position)));
        }
        let body = self.next(&mut children(pair))?;
        self.template(range(&body), body, form)
    }

    fn template(&self, content: Range<usize>, pair: Pair<'_>, form: Form) -> Result<ExprKind> {
        let sequences: Vec<_> = children(pair).collect();
        match sequences.as_slice() {
            [] if form != Form::IndentedLines => {
                return Ok(ExprKind::String(self.decode(content, form == Form::Quoted)?.as_ref().into()));
            }
            [only] if only.as_rule() == Rule::interpolation && range(only) == content => {
                let value = self
                    .nested(self.span(only), || self.expression(self.next(&mut children(only.clone()))?))?;
                return Ok(ExprKind::Interpolation(Box::new(value)));
            }
            _ => {}
        }
        let texts = self.texts(content.clone(), sequences.iter().map(range), form)?;
        match texts.as_slice() {
            [only] => Ok(ExprKind::String(only.as_ref().into())),
            _ => self.parts(&texts, sequences, content.end).map(ExprKind::Template),
        }
    }

    /// The text before each sequence, and the text after the last.
    pub fn texts(
        &self,
        content: Range<usize>,
        sequences: impl ExactSizeIterator<Item = Range<usize>>,
        form: Form,
    ) -> Result<Vec<Cow<'a, str>>> {
        let is_quoted = form == Form::Quoted;
        let mut texts = Vec::with_capacity(sequences.len() + 1);
        let (mut start, mut strips_start) = (content.start, false);
        let bounds = sequences.map(|sequence| (sequence.clone(), &self.source.text[sequence]));
        for (sequence, spelling) in bounds.chain([(content.end..content.end, "")]) {
            let strips_end = spelling.get(2..3) == Some("~");
            texts.push(match self.decode(start..sequence.start, is_quoted)? {
                Cow::Borrowed(text) => Cow::Borrowed(strip(text, strips_start, strips_end, is_quoted)),
                Cow::Owned(text) => Cow::Owned(strip(&text, strips_start, strips_end, is_quoted).to_owned()),
            });
            (start, strips_start) = (sequence.end, spelling.ends_with("~}"));
        }
        if form == Form::IndentedLines {
            remove_indentation(&mut texts);
        }
        Ok(texts)
    }

    fn parts(
        &self,
        texts: &[Cow<'_, str>],
        sequences: Vec<Pair<'_>>,
        end: usize,
    ) -> Result<Vec<TemplatePart>> {
        let mut parts = Vec::new();
        let mut open = Vec::new();
        let mut sequences = sequences.into_iter();
        for text in texts {
            if !text.is_empty() {
                parts.push(TemplatePart::Text(text.as_ref().into()));
            }
            let Some(sequence) = sequences.next() else { break };
            let (span, levels) = (self.span(&sequence), open.len());
            let inner = self.next(&mut children(sequence))?;
            let opens = !matches!(inner.as_rule(), Rule::else_directive | Rule::endif | Rule::endfor);
            let ((), height) = self.measure(|| self.sequence(inner, span, &mut parts, &mut open))?;
            self.record_height(levels + usize::from(opens) + height, span)?;
        }
        match open.last() {
            None => Ok(parts),
            Some(Open { directive, .. }) => {
                let detail = format!("The template ends here, but {} is still to come.", directive.closer());
                Err(SyntaxError::new("Unclosed directive", detail, self.source.span(end..end)))
            }
        }
    }

    fn sequence(
        &self,
        inner: Pair<'_>,
        span: Span,
        parts: &mut Vec<TemplatePart>,
        open: &mut Vec<Open>,
    ) -> Result<()> {
        let directive = match inner.as_rule() {
            Rule::if_directive => Directive::If(self.expression(self.next(&mut children(inner))?)?),
            Rule::for_directive => Directive::For(self.for_header(&mut children(inner).peekable())?),
            Rule::else_directive | Rule::endif | Rule::endfor => return close(&inner, span, parts, open),
            _ => {
                parts.push(TemplatePart::Value(self.expression(inner)?));
                return Ok(());
            }
        };
        open.push(Open { directive, span, before: mem::take(parts) });
        Ok(())
    }
}

/// Ends the innermost directive, or its first arm.
fn close(word: &Pair<'_>, end: Span, parts: &mut Vec<TemplatePart>, open: &mut Vec<Open>) -> Result<()> {
    let misplaced = |reason: String| {
        SyntaxError::new(
            "Misplaced directive",
            format!("`{}` cannot stand here: {reason}.", word.as_str()),
            end,
        )
    };
    let Open { directive, span, before } =
        open.pop().ok_or_else(|| misplaced("no directive is open".into()))?;
    let (body, span) = (mem::take(parts), span.to(end));
    let whole = match (directive, word.as_rule()) {
        (Directive::If(condition), Rule::else_directive) => {
            open.push(Open { directive: Directive::Else(condition, body), span, before });
            return Ok(());
        }
        (Directive::If(condition), Rule::endif) => {
            TemplatePart::If { condition, then: body, otherwise: Vec::new(), span }
        }
        (Directive::Else(condition, then), Rule::endif) => {
            TemplatePart::If { condition, then, otherwise: body, span }
        }
        (Directive::For((key_name, value_name, collection)), Rule::endfor) => {
            TemplatePart::For { key_name, value_name, collection, body, span }
        }
        (directive, _) => return Err(misplaced(format!("{} must come first", directive.closer()))),
    };
    *parts = before;
    parts.push(whole);
    Ok(())
}
