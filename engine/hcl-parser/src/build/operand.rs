//! What operators apply to: literals, collections, calls, and the steps that follow them.

use std::iter::Peekable;
use std::mem;

use super::Builder;
use crate::error::Result;
use crate::grammar::{Pair, Rule, children, range};
use crate::{Call, Expr, ExprKind, For, Name, Span, Step, StepKind, SyntaxError};

/// A bare word as a key is its own text.
pub(crate) fn object_key(key: Expr) -> Expr {
    let kind = match key.kind {
        ExprKind::Variable(word) => ExprKind::String(word),
        ExprKind::Null => ExprKind::String(arcstr::literal!("null")),
        ExprKind::Bool(true) => ExprKind::String(arcstr::literal!("true")),
        ExprKind::Bool(false) => ExprKind::String(arcstr::literal!("false")),
        other => other,
    };
    Expr { kind, span: key.span }
}

/// For text that the grammar's `digits` matches.
pub(crate) fn is_well_formed_number(digits: &str) -> bool {
    let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, ""));
    mantissa.matches('.').count() <= 1 && !exponent.contains(['.', 'e', 'E'])
}

fn is(rule: Rule) -> impl Fn(&Pair<'_>) -> bool {
    move |pair| pair.as_rule() == rule
}

fn is_infix(pair: &Pair<'_>) -> bool {
    matches!(pair.as_rule(), Rule::operator | Rule::line_branch | Rule::free_branch)
}

impl Builder<'_> {
    pub(super) fn operand<'p>(&self, pairs: &mut Peekable<impl Iterator<Item = Pair<'p>>>) -> Result<Expr> {
        let first = self.next(pairs)?;
        let calls = pairs.peek().is_some_and(|next| matches!(next.as_rule(), Rule::name | Rule::arguments));
        let source = if calls { self.call(first, pairs)? } else { self.term(first)? };
        if pairs.peek().is_none_or(is_infix) {
            return Ok(source);
        }
        let (steps, end) = self.steps(pairs, source.span)?;
        Ok(Expr { span: source.span.to(end), kind: ExprKind::Traversal(Box::new(source), steps) })
    }

    fn term(&self, pair: Pair<'_>) -> Result<Expr> {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::name => match pair.as_str() {
                "null" => ExprKind::Null,
                "true" => ExprKind::Bool(true),
                "false" => ExprKind::Bool(false),
                name => ExprKind::Variable(name.into()),
            },
            Rule::number => self.number(&pair)?,
            Rule::quoted => self.quoted(pair)?,
            Rule::heredoc => self.heredoc(pair)?,
            Rule::parentheses => {
                let inner = self.nested(span, || self.expression(self.next(&mut children(pair))?))?;
                ExprKind::Parentheses(Box::new(inner))
            }
            _ => self.nested(span, || self.collection(pair))?,
        };
        Ok(Expr { kind, span })
    }

    fn number(&self, pair: &Pair<'_>) -> Result<ExprKind> {
        let digits = pair.as_str();
        if !is_well_formed_number(digits) {
            let detail = "A number has at most one decimal point, and then at most one exponent. \
                          If this is a version or an address, put it in double quotes.";
            return Err(SyntaxError::new("Malformed number", detail, self.span(pair)));
        }
        Ok(ExprKind::Number(digits.into()))
    }

    fn collection(&self, pair: Pair<'_>) -> Result<ExprKind> {
        let is_object = pair.as_rule() == Rule::object;
        let mut pairs = children(pair).peekable();
        if let Some(inner) = pairs.next_if(is(Rule::for_expression)) {
            return self.for_expression(inner, is_object);
        }
        if !is_object {
            return pairs.map(|element| self.expression(element)).collect::<Result<_>>().map(ExprKind::Tuple);
        }
        let mut items = Vec::new();
        while let Some(key) = pairs.next() {
            items.push((object_key(self.expression(key)?), self.expression(self.next(&mut pairs)?)?));
        }
        items.shrink_to_fit();
        Ok(ExprKind::Object(items))
    }

    /// The names and the collection in `for key, value in collection`.
    pub(super) fn for_header<'p>(
        &self,
        pairs: &mut Peekable<impl Iterator<Item = Pair<'p>>>,
    ) -> Result<(Option<Name>, Name, Expr)> {
        let first = self.name(&self.next(pairs)?);
        let (key_name, value_name) = match pairs.next_if(is(Rule::name)) {
            Some(second) => (Some(first), self.name(&second)),
            None => (None, first),
        };
        Ok((key_name, value_name, self.expression(self.next(pairs)?)?))
    }

    fn for_expression(&self, pair: Pair<'_>, is_object: bool) -> Result<ExprKind> {
        let mut pairs = children(pair).peekable();
        let (key_name, value_name, collection) = self.for_header(&mut pairs)?;
        let first = self.expression(self.next(&mut pairs)?)?;
        let (key, value) = match pairs.next_if(is(Rule::arrow)) {
            Some(_) => (Some(first), self.expression(self.next(&mut pairs)?)?),
            None => (None, first),
        };
        let ellipsis = pairs.next_if(is(Rule::ellipsis)).map(|pair| self.span(&pair));
        let mistake = match (is_object, &key, ellipsis) {
            (true, None, _) => {
                Some(("Between braces it makes an object, so write `key => value`.", value.span))
            }
            (false, Some(key), _) => Some((
                "Between square brackets it makes a tuple, which has no keys. For an object, use braces.",
                key.span,
            )),
            (false, None, Some(span)) => {
                Some(("`...` groups values by key, so it needs braces and `key => value`.", span))
            }
            _ => None,
        };
        if let Some((detail, span)) = mistake {
            return Err(SyntaxError::new("Malformed for expression", detail, span));
        }
        let condition = pairs.next().map(|condition| self.expression(condition)).transpose()?;
        let groups = ellipsis.is_some();
        Ok(ExprKind::For(Box::new(For { key_name, value_name, collection, key, value, groups, condition })))
    }

    fn call<'p>(
        &self,
        first: Pair<'p>,
        pairs: &mut Peekable<impl Iterator<Item = Pair<'p>>>,
    ) -> Result<Expr> {
        let mut name = self.name(&first);
        if pairs.peek().is_some_and(is(Rule::name)) {
            let mut joined = first.as_str().to_owned();
            while let Some(part) = pairs.next_if(is(Rule::name)) {
                joined.extend(["::", part.as_str()]);
                name.span = name.span.to(self.span(&part));
            }
            name.text = joined.into();
        }
        let list = self.next(pairs)?;
        let span = name.span.to(self.span(&list));
        let mut call = Box::new(Call { name, arguments: Vec::new(), expands_last: false });
        self.nested(span, || {
            for argument in children(list) {
                match argument.as_rule() {
                    Rule::ellipsis => call.expands_last = true,
                    _ => call.arguments.push(self.expression(argument)?),
                }
            }
            Ok(())
        })?;
        Ok(Expr { kind: ExprKind::Call(call), span })
    }

    /// The steps that follow a source, and the span of the last.
    fn steps<'p>(
        &self,
        pairs: &mut Peekable<impl Iterator<Item = Pair<'p>>>,
        source: Span,
    ) -> Result<(Vec<Step>, Span)> {
        let mut steps = Vec::new();
        // Each splat that is still taking steps, with the steps that came before it.
        let mut splats: Vec<(Span, Vec<Step>)> = Vec::new();
        let mut in_attribute_splat = false;
        let mut last = source;
        while let Some(pair) = pairs.next_if(|pair| !is_infix(pair)) {
            let rule = pair.as_rule();
            let is_bracket = !matches!(rule, Rule::attribute | Rule::legacy_index | Rule::attribute_splat);
            let end = if is_bracket {
                if mem::take(&mut in_attribute_splat) {
                    close_splat(&mut splats, &mut steps, last);
                }
                range(&self.next(pairs)?).end
            } else {
                range(&pair).end
            };
            last = self.source.span(self.step_start(range(&pair).start)..end);
            let (kind, height) = match rule {
                Rule::attribute => (StepKind::Attribute(pair.as_str().into()), 0),
                Rule::legacy_index => (StepKind::Index(self.legacy_index(&pair)?), 0),
                Rule::attribute_splat if in_attribute_splat => {
                    let detail = "One `.*` cannot follow another. Use `[*]` for both.";
                    return Err(SyntaxError::new("Splat inside a legacy splat", detail, last));
                }
                Rule::attribute_splat | Rule::full_splat => {
                    in_attribute_splat = !is_bracket;
                    splats.push((last, mem::take(&mut steps)));
                    self.record_height(splats.len(), last)?;
                    continue;
                }
                _ => {
                    let (key, height) = self.measure(|| self.expression(pair))?;
                    (StepKind::Index(key), height + 1)
                }
            };
            self.record_height(splats.len() + height, last)?;
            steps.push(Step { kind, span: last });
        }
        while !splats.is_empty() {
            close_splat(&mut splats, &mut steps, last);
        }
        steps.shrink_to_fit();
        Ok((steps, last))
    }

    /// The position of the dot or bracket before a step's content, unless a comment is in the way.
    fn step_start(&self, content: usize) -> usize {
        self.source.text[..content].trim_ascii_end().strip_suffix(['.', '[']).map_or(content, str::len)
    }

    fn legacy_index(&self, pair: &Pair<'_>) -> Result<Expr> {
        let span = self.span(pair);
        if pair.as_str().contains('.') {
            let detail =
                "Two indexes in a row after dots read as one decimal number. Write them as in `[0][1]`.";
            return Err(SyntaxError::new("Ambiguous index", detail, span));
        }
        Ok(Expr { kind: self.number(pair)?, span })
    }
}

fn close_splat(splats: &mut Vec<(Span, Vec<Step>)>, steps: &mut Vec<Step>, last: Span) {
    if let Some((start, before)) = splats.pop() {
        let each = mem::replace(steps, before);
        steps.push(Step { kind: StepKind::Splat(each), span: start.to(last) });
    }
}
