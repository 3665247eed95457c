//! Reads Go's regular expression syntax, which differs from the regex crate's in many corners.

use nigari_values::ArcStr;
use regex_syntax::hir::{Capture, Class, ClassUnicode, Dot, Hir, Look, Repetition};

use super::class::{self, between};

pub(super) type Reason = &'static str;

/// The most copies that counted repetitions, nested ones together, may ask for.
const MOST_COPIES: u32 = 1000;
/// Compiling recurses over the tree.
const MOST_NESTING: usize = 250;
/// One Unicode class takes kilobytes in the tree.
const MOST_RANGES: usize = 1 << 20;
/// Reading one class takes time quadratic in its length.
const MOST_BYTES: usize = 1 << 17;

/// The tree, and the name of each group.
pub(super) fn parse(source: &str) -> Result<(Hir, Vec<Option<ArcStr>>), Reason> {
    if source.len() > MOST_BYTES {
        return Err("it is too large");
    }
    let mut parser = Parser { rest: source, modes: Modes::default(), names: Vec::new(), depth: 0, ranges: 0 };
    let whole = parser.alternatives()?;
    if parser.rest.is_empty() { Ok((whole.tree, parser.names)) } else { Err("a `)` closes nothing") }
}

#[derive(Clone, Copy, Default)]
struct Modes {
    ignores_case: bool,
    multi_line: bool,
    dot_takes_newline: bool,
    is_lazy: bool,
}

struct Piece {
    tree: Hir,
    copies: u32,
}

impl From<Hir> for Piece {
    fn from(tree: Hir) -> Piece {
        Piece { tree, copies: 1 }
    }
}

fn combine(pieces: Vec<Piece>, join: fn(Vec<Hir>) -> Hir) -> Piece {
    let copies = pieces.iter().map(|piece| piece.copies).max().unwrap_or(1);
    Piece { tree: join(pieces.into_iter().map(|piece| piece.tree).collect()), copies }
}

struct Parser<'a> {
    rest: &'a str,
    modes: Modes,
    names: Vec<Option<ArcStr>>,
    depth: usize,
    ranges: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Result<char, Reason> {
        let next = self.rest.chars().next().ok_or("it ends too soon")?;
        self.rest = &self.rest[next.len_utf8()..];
        Ok(next)
    }

    /// The text before `end`, which is passed too.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let before;
        (before, self.rest) = self.rest.split_once(end)?;
        Some(before)
    }

    fn alternatives(&mut self) -> Result<Piece, Reason> {
        let mut alternatives = vec![self.sequence()?];
        while self.eat("|") {
            alternatives.push(self.sequence()?);
        }
        Ok(combine(alternatives, Hir::alternation))
    }

    fn sequence(&mut self) -> Result<Piece, Reason> {
        let mut pieces = Vec::new();
        // `a*(?i)*` repeats a repetition, which nests without a group.
        let (mut stacked, mut follows_repetition) = (0, false);
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let Some((min, max)) = self.bounds() else {
                let count = pieces.len();
                self.atom(&mut pieces)?;
                stacked = if pieces.len() > count { 0 } else { stacked };
                follows_repetition = false;
                continue;
            };
            let greedy = self.eat("?") == self.modes.is_lazy;
            let repeated = pieces.pop().ok_or("a repetition has nothing before it")?;
            stacked += 1;
            if follows_repetition || stacked > 2 {
                return Err("one repetition follows another");
            }
            let copies = repeated.copies.saturating_mul(max.unwrap_or(min).max(1));
            if copies > MOST_COPIES || max.is_some_and(|max| max < min) {
                return Err("a repetition's counts are out of order, or above 1000");
            }
            let tree = Hir::repetition(Repetition { min, max, greedy, sub: Box::new(repeated.tree) });
            pieces.push(Piece { tree, copies });
            follows_repetition = true;
        }
        Ok(combine(pieces, Hir::concat))
    }

    /// Takes a repetition operator. A brace that starts none is left to stand for itself.
    fn bounds(&mut self) -> Option<(u32, Option<u32>)> {
        for (operator, bounds) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.eat(operator) {
                return Some(bounds);
            }
        }
        let inside = self.rest.strip_prefix('{')?;
        let (counts, rest) =
            inside.split_at(inside.find(|next: char| !next.is_ascii_digit() && next != ',')?);
        let count = |digits: &str| {
            let is_number =
                digits == "0" || (digits.starts_with(|first| first > '0') && !digits.contains(','));
            is_number.then(|| digits.parse().unwrap_or(u32::MAX))
        };
        let bounds = match counts.split_once(',') {
            None => (count(counts)?, count(counts)),
            Some((min, "")) => (count(min)?, None),
            Some((min, max)) => (count(min)?, Some(count(max)?)),
        };
        self.rest = rest.strip_prefix('}')?;
        Some(bounds)
    }

    fn atom(&mut self, pieces: &mut Vec<Piece>) -> Result<(), Reason> {
        let modes = self.modes;
        let anchors = [
            ("^", if modes.multi_line { Look::StartLF } else { Look::Start }),
            ("$", if modes.multi_line { Look::EndLF } else { Look::End }),
            ("\\A", Look::Start),
            ("\\z", Look::End),
            ("\\b", Look::WordAscii),
            ("\\B", Look::WordAsciiNegate),
        ];
        if let Some((_, look)) = anchors.into_iter().find(|(text, _)| self.eat(text)) {
            pieces.push(Hir::look(look).into());
        } else if self.eat("(") {
            pieces.extend(self.group()?);
        } else if self.eat(".") {
            pieces.push(
                Hir::dot(if modes.dot_takes_newline { Dot::AnyChar } else { Dot::AnyCharExceptLF }).into(),
            );
        } else if self.eat("\\Q") {
            for character in self.until("\\E").unwrap_or_else(|| std::mem::take(&mut self.rest)).chars() {
                pieces.push(self.one_of(self.cased(between(character.into(), character.into()), false))?);
            }
        } else {
            let class = if self.eat("[") {
                self.bracketed()?
            } else if let Some(class) = self.escaped_class()? {
                class
            } else {
                let code = self.character()?;
                self.cased(between(code, code), false)
            };
            pieces.push(self.one_of(class)?);
        }
        Ok(())
    }

    fn one_of(&mut self, class: ClassUnicode) -> Result<Piece, Reason> {
        self.ranges += class.ranges().len();
        if self.ranges > MOST_RANGES {
            Err("it is too large")
        } else {
            Ok(Hir::class(Class::Unicode(class)).into())
        }
    }

    /// `None` for a group that only sets modes.
    fn group(&mut self) -> Result<Option<Piece>, Reason> {
        let (outer_modes, mut captures) = (self.modes, true);
        if self.eat("?P<") || self.eat("?<") {
            let is_name = |name: &&str| {
                !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            };
            let name = self
                .until(">")
                .filter(is_name)
                .ok_or("a group's name is not letters, digits and underscores")?;
            self.names.push(Some(name.into()));
        } else if !self.eat("?") {
            self.names.push(None);
        } else if self.set_modes()? == ')' {
            return Ok(None);
        } else {
            captures = false;
        }
        let index = self.names.len() as u32;
        self.depth += 1;
        if self.depth > MOST_NESTING {
            return Err("its groups nest too deeply");
        }
        let Piece { tree, copies } = self.alternatives()?;
        self.depth -= 1;
        self.modes = outer_modes;
        if !self.eat(")") {
            return Err("a `(` is not closed");
        }
        let tree =
            if captures { Hir::capture(Capture { index, name: None, sub: Box::new(tree) }) } else { tree };
        Ok(Some(Piece { tree, copies }))
    }

    /// Returns the `:` or `)` that ends the modes.
    fn set_modes(&mut self) -> Result<char, Reason> {
        let mut is_on = true;
        loop {
            match self.next()? {
                'i' => self.modes.ignores_case = is_on,
                'm' => self.modes.multi_line = is_on,
                's' => self.modes.dot_takes_newline = is_on,
                'U' => self.modes.is_lazy = is_on,
                '-' if is_on && !self.rest.starts_with([':', ')']) => is_on = false,
                end @ (':' | ')') => return Ok(end),
                _ => return Err("`(?` is followed by neither a name nor the modes i, m, s and U"),
            }
        }
    }

    /// Cases are added before negating, so that a negated class leaves them all out.
    fn cased(&self, mut class: ClassUnicode, is_negated: bool) -> ClassUnicode {
        if self.modes.ignores_case {
            class.case_fold_simple();
        }
        if is_negated {
            class.negate();
        }
        class
    }

    fn bracketed(&mut self) -> Result<ClassUnicode, Reason> {
        let (is_negated, mut all) = (self.eat("^"), ClassUnicode::empty());
        loop {
            let member = if self.rest.starts_with("[:") && self.rest[2..].contains(":]") {
                self.eat("[:");
                let is_negated = self.eat("^");
                let class =
                    self.until(":]").and_then(class::posix).ok_or("a `[:name:]` class does not exist")?;
                self.cased(class, is_negated)
            } else if let Some(class) = self.escaped_class()? {
                class
            } else {
                let low = self.character()?;
                let high =
                    if !self.rest.starts_with("-]") && self.eat("-") { self.character()? } else { low };
                if high < low {
                    return Err("a range of characters runs backwards");
                }
                self.cased(between(low, high), false)
            };
            all.union(&member);
            if self.eat("]") {
                break;
            }
        }
        if is_negated {
            all.negate();
        }
        Ok(all)
    }

    /// Takes `\d`, `\pL`, `\p{Greek}` and their like.
    fn escaped_class(&mut self) -> Result<Option<ClassUnicode>, Reason> {
        let &[b'\\', letter, ..] = self.rest.as_bytes() else { return Ok(None) };
        if !b"dDsSwWpP".contains(&letter) {
            return Ok(None);
        }
        self.rest = &self.rest[2..];
        let mut is_negated = letter.is_ascii_uppercase();
        let class = match letter.to_ascii_lowercase() {
            b'd' => class::posix("digit"),
            b'w' => class::posix("word"),
            b's' => Some(class::ascii(b"\t\n\x0c\r  ")),
            _ if self.eat("{") => {
                is_negated ^= self.eat("^");
                self.until("}").and_then(class::unicode)
            }
            _ => class::unicode(&self.next()?.to_string()),
        };
        Ok(Some(self.cased(class.ok_or("a `\\p` names no Unicode category or script")?, is_negated)))
    }

    /// A code point, which may be a surrogate.
    fn character(&mut self) -> Result<u32, Reason> {
        const INVALID: Reason = "it has an escape that is not supported";
        if !self.eat("\\") {
            return self.next().map(u32::from);
        }
        let octal = self.rest.bytes().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        let (digits, radix) = if octal > 1 || self.rest.starts_with('0') {
            (self.take(octal), 8)
        } else if self.eat("x{") {
            (self.until("}"), 16)
        } else if self.eat("x") {
            (self.take(2), 16)
        } else {
            return match self.next()? {
                'a' => Ok(0x07),
                't' => Ok(0x09),
                'n' => Ok(0x0a),
                'v' => Ok(0x0b),
                'f' => Ok(0x0c),
                'r' => Ok(0x0d),
                other if other.is_ascii() && !other.is_ascii_alphanumeric() => Ok(other.into()),
                _ => Err(INVALID),
            };
        };
        let code = digits
            .filter(|digits| !digits.starts_with('+'))
            .and_then(|digits| u32::from_str_radix(digits, radix).ok());
        code.filter(|&code| code <= char::MAX.into()).ok_or(INVALID)
    }

    fn take(&mut self, bytes: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(bytes)?;
        Some(taken)
    }
}
