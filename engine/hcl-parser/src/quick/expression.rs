//! Operators, operands and steps. Each function that takes `breaks` also takes the white space that follows.

use super::{Breaks, Quick};
use crate::build::{binary_operator, is_well_formed_number, object_key};
use crate::{BinaryOperator, Call, Expr, ExprKind, For, Name, Span, Step, StepKind, UnaryOperator};

impl Quick<'_> {
    /// Counts one level for itself, which covers any bracket in it, and one for each operator and splat.
    pub(super) fn expression(&mut self, breaks: Breaks) -> Option<Expr> {
        let (room, siblings) = (self.room, std::mem::take(&mut self.height));
        self.spend_level()?;
        let whole = self.conditional(breaks)?;
        let height = self.height + (room - self.room);
        (self.room, self.height) = (room, siblings.max(height));
        (height <= room).then_some(whole)
    }

    /// The level comes back at the end of the expression.
    pub(super) fn spend_level(&mut self) -> Option<()> {
        self.room = self.room.checked_sub(1)?;
        Some(())
    }

    fn conditional(&mut self, breaks: Breaks) -> Option<Expr> {
        let condition = self.operation(0, breaks)?;
        if !self.take(b'?') {
            return Some(condition);
        }
        self.spend_level()?;
        self.skip(breaks);
        let then = self.expression(breaks)?;
        self.expect(b':')?;
        self.skip(breaks);
        let otherwise = self.conditional(breaks)?;
        let span = condition.span.to(otherwise.span);
        Some(Expr { kind: ExprKind::Conditional(Box::new([condition, then, otherwise])), span })
    }

    /// Takes the operators that bind tighter than `floor`.
    fn operation(&mut self, floor: u8, breaks: Breaks) -> Option<Expr> {
        let mut left = self.operand(breaks)?;
        while let Some((width, (operator, precedence))) = self.next_operator()
            && precedence > floor
        {
            self.at += width;
            self.spend_level()?;
            self.skip(breaks);
            let right = self.operation(precedence, breaks)?;
            let span = left.span.to(right.span);
            left = Expr { kind: ExprKind::Binary(operator, Box::new([left, right])), span };
        }
        Some(left)
    }

    fn next_operator(&self) -> Option<(usize, (BinaryOperator, u8))> {
        let width = match self.rest() {
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
            [b'/', b'/' | b'*', ..] => return None,
            [b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%', ..] => 1,
            _ => return None,
        };
        Some((width, binary_operator(self.source.text.get(self.at..self.at + width)?)?))
    }

    fn operand(&mut self, breaks: Breaks) -> Option<Expr> {
        let start = self.at;
        let operator = match self.peek() {
            b'!' => UnaryOperator::Not,
            b'-' => UnaryOperator::Negate,
            _ => return self.traversal(breaks),
        };
        self.at += 1;
        let span = self.span_from(start);
        self.spend_level()?;
        self.skip(breaks);
        let operand = self.operand(breaks)?;
        Some(Expr { span: span.to(operand.span), kind: ExprKind::Unary(operator, Box::new(operand)) })
    }

    fn traversal(&mut self, breaks: Breaks) -> Option<Expr> {
        let source = self.term(breaks)?;
        if !matches!(self.peek(), b'.' | b'[') {
            return Some(source);
        }
        let steps = self.steps(false, breaks)?;
        let Some(last) = steps.last() else { return Some(source) };
        Some(Expr { span: source.span.to(last.span), kind: ExprKind::Traversal(Box::new(source), steps) })
    }

    fn term(&mut self, breaks: Breaks) -> Option<Expr> {
        let start = self.at;
        let kind = match self.peek() {
            b'"' => self.quoted()?,
            b'<' => self.heredoc()?,
            b'0'..=b'9' => self.number(true)?,
            b'(' => {
                self.open();
                let inner = self.expression(Breaks::AreSpace)?;
                self.expect(b')')?;
                ExprKind::Parentheses(Box::new(inner))
            }
            b'[' => self.tuple()?,
            b'{' => self.object()?,
            _ => return self.variable_or_call(breaks),
        };
        let span = self.span_from(start);
        self.skip(breaks);
        Some(Expr { kind, span })
    }

    fn open(&mut self) {
        self.at += 1;
        self.gap();
    }

    fn variable_or_call(&mut self, breaks: Breaks) -> Option<Expr> {
        let start = self.at;
        let (word, span) = (self.identifier()?, self.span_from(start));
        self.skip(breaks);
        let kind = match word {
            _ if matches!(self.rest(), [b'(', ..] | [b':', b':', ..]) => {
                return self.call(word, span, breaks);
            }
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            _ => ExprKind::Variable(self.words.get(word)),
        };
        Some(Expr { kind, span })
    }

    fn call(&mut self, first: &str, span: Span, breaks: Breaks) -> Option<Expr> {
        let (mut spelling, mut name_span) = (std::borrow::Cow::Borrowed(first), span);
        while self.take_text("::") {
            self.skip(breaks);
            let start = self.at;
            spelling.to_mut().extend(["::", self.identifier()?]);
            name_span = span.to(self.span_from(start));
            self.skip(breaks);
        }
        let name = Name { text: self.words.get(&spelling), span: name_span };
        let (list, mut arguments, mut expands_last) = (self.at, Vec::new(), false);
        self.expect(b'(')?;
        self.gap();
        while self.peek() != b')' {
            arguments.push(self.expression(Breaks::AreSpace)?);
            expands_last = self.take_text("...");
            let has_comma = !expands_last && self.take(b',');
            self.gap();
            if !has_comma {
                break;
            }
        }
        self.expect(b')')?;
        let span = span.to(self.span_from(list));
        self.skip(breaks);
        Some(Expr { kind: ExprKind::Call(Box::new(Call { name, arguments, expands_last })), span })
    }

    /// Takes as much as the grammar does, which is more than a number can be.
    fn number(&mut self, may_have_point: bool) -> Option<ExprKind> {
        let (start, mut is_plain) = (self.at, true);
        loop {
            let points = self.rest().iter().take_while(|byte| **byte == b'.').count();
            let width = match self.rest().get(points..)? {
                [b'0'..=b'9', ..] => points + 1,
                [b'e' | b'E', b'0'..=b'9', ..] => points + 2,
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => points + 3,
                _ => break,
            };
            is_plain &= width == 1;
            self.at += width;
        }
        let digits = self.source.text.get(start..self.at)?;
        (is_plain || may_have_point && is_well_formed_number(digits))
            .then(|| ExprKind::Number(self.words.get(digits)))
    }

    fn tuple(&mut self) -> Option<ExprKind> {
        self.open();
        if self.keyword("for") {
            return self.for_expression(b']');
        }
        let mut elements = Vec::new();
        while self.peek() != b']' {
            elements.push(self.expression(Breaks::AreSpace)?);
            if !self.take(b',') {
                break;
            }
            self.gap();
        }
        self.take(b']').then_some(ExprKind::Tuple(elements))
    }

    fn object(&mut self) -> Option<ExprKind> {
        self.open();
        if self.keyword("for") {
            return self.for_expression(b'}');
        }
        let mut items = Vec::new();
        while !self.take(b'}') {
            let key = object_key(self.expression(Breaks::End)?);
            (self.equals() || self.take(b':')).then_some(())?;
            self.space();
            items.push((key, self.expression(Breaks::End)?));
            (self.take(b',') || self.peek() == b'}' || self.line_end()).then_some(())?;
            self.gap();
        }
        Some(ExprKind::Object(items))
    }

    /// What follows `for`: the names and the collection.
    pub(super) fn for_header(&mut self) -> Option<(Option<Name>, Name, Expr)> {
        let (mut key_name, mut value_name) = (None, self.name()?);
        self.gap();
        if self.take(b',') {
            self.gap();
            key_name = Some(std::mem::replace(&mut value_name, self.name()?));
            self.gap();
        }
        self.keyword("in").then_some(())?;
        Some((key_name, value_name, self.expression(Breaks::AreSpace)?))
    }

    fn for_expression(&mut self, closer: u8) -> Option<ExprKind> {
        let (key_name, value_name, collection) = self.for_header()?;
        self.expect(b':')?;
        self.gap();
        let (mut key, mut value, mut groups) = (None, self.expression(Breaks::AreSpace)?, false);
        if closer == b'}' {
            self.take_text("=>").then_some(())?;
            self.gap();
            key = Some(std::mem::replace(&mut value, self.expression(Breaks::AreSpace)?));
            groups = self.take_text("...");
            self.gap();
        }
        let condition = if self.keyword("if") { Some(self.expression(Breaks::AreSpace)?) } else { None };
        self.expect(closer)?;
        Some(ExprKind::For(Box::new(For { key_name, value_name, collection, key, value, groups, condition })))
    }

    /// Inside `.*`, a bracket ends the steps.
    fn steps(&mut self, in_attribute_splat: bool, breaks: Breaks) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        loop {
            let start = self.at;
            let kind = match self.rest() {
                [b'[', ..] if in_attribute_splat => return Some(steps),
                [b'.', b'*', ..] if in_attribute_splat => return None,
                [b'.', b'*', ..] | [b'[', b'*', b']', ..] => {
                    steps.push(self.splat(breaks)?);
                    continue;
                }
                [b'[', ..] => self.index()?,
                [b'.', b'.', b'.', ..] => return Some(steps),
                [b'.', b'0'..=b'9', ..] => {
                    self.at += 1;
                    StepKind::Index(Expr { kind: self.number(false)?, span: self.span_from(start + 1) })
                }
                [b'.', ..] => {
                    self.at += 1;
                    StepKind::Attribute(self.name()?.text)
                }
                _ => return Some(steps),
            };
            steps.push(Step { kind, span: self.span_from(start) });
            self.skip(breaks);
        }
    }

    fn splat(&mut self, breaks: Breaks) -> Option<Step> {
        let (start, is_attribute_splat) = (self.at, self.peek() == b'.');
        self.at += if is_attribute_splat { 2 } else { 3 };
        let own = self.span_from(start);
        self.spend_level()?;
        self.skip(breaks);
        let each = self.steps(is_attribute_splat, breaks)?;
        Some(Step { span: each.last().map_or(own, |last| own.to(last.span)), kind: StepKind::Splat(each) })
    }

    fn index(&mut self) -> Option<StepKind> {
        let inside = self.at + 1;
        self.open();
        // A comment before the key changes where the step is said to start.
        self.bytes.get(inside..self.at)?.iter().all(u8::is_ascii_whitespace).then_some(())?;
        let key = self.expression(Breaks::AreSpace)?;
        self.take(b']').then_some(StepKind::Index(key))
    }
}
