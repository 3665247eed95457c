//! Reads JSON straight into values, keeping every digit of a number.

use nigari_model::Limits;
use nigari_values::normalize;

use crate::call::{check_depth, check_size};
use crate::position::describe_position;
use crate::prelude::*;

/// Arrays become tuples, and objects objects.
pub fn decode(text: &str, limits: &Limits) -> Result<Value, CallError> {
    let mut reader = Reader { text, rest: text, limits, size: 0 };
    let value = reader.value(0)?;
    reader.skip_space();
    // OpenTofu stops reading at a stray closing bracket.
    if reader.rest.is_empty() || reader.rest.starts_with([']', '}']) {
        Ok(value)
    } else {
        Err(reader.expected("the end"))
    }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    limits: &'a Limits,
    size: u64,
}

impl Reader<'_> {
    fn expected(&self, what: &str) -> CallError {
        let position = describe_position(self.text, self.text.len() - self.rest.len());
        CallError::general("the text is not valid JSON").detail(format!("{what} was expected at {position}"))
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '\n']);
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn eat_after_space(&mut self, token: &str) -> bool {
        self.skip_space();
        self.eat(token)
    }

    fn value(&mut self, depth: usize) -> Outcome {
        self.size += VALUE_SIZE;
        check_size(self.size, self.limits)?;
        if self.eat_after_space("\"") {
            self.string().map(Value::string)
        } else if self.eat("[") {
            self.items("]", depth, |reader| reader.value(depth + 1)).map(Value::tuple)
        } else if self.eat("{") {
            self.items("}", depth, |reader| reader.member(depth + 1)).and_then(object)
        } else if self.eat("true") {
            Ok(Value::bool(true))
        } else if self.eat("false") {
            Ok(Value::bool(false))
        } else if self.eat("null") {
            Ok(Value::NULL)
        } else {
            self.number().map(Value::number).ok_or_else(|| self.expected("a value"))
        }
    }

    fn items<T>(
        &mut self,
        end: &str,
        depth: usize,
        item: impl Fn(&mut Self) -> Result<T, CallError>,
    ) -> Result<Vec<T>, CallError> {
        check_depth(depth + 1, self.limits)?;
        let mut items = Vec::new();
        while !self.eat_after_space(end) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{end}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn member(&mut self, depth: usize) -> Result<(ArcStr, Value), CallError> {
        if !self.eat_after_space("\"") {
            return Err(self.expected("a quoted name"));
        }
        let name = normalize(self.string()?);
        if !self.eat_after_space(":") {
            return Err(self.expected("`:`"));
        }
        Ok((name, self.value(depth)?))
    }

    fn number(&mut self) -> Option<Number> {
        let start = self.rest;
        self.eat("-");
        if !self.eat("0") {
            self.digits()?;
        }
        if self.eat(".") {
            self.digits()?;
        }
        if self.eat("e") || self.eat("E") {
            _ = self.eat("+") || self.eat("-");
            self.digits()?;
        }
        Number::parse(&start[..start.len() - self.rest.len()])
    }

    fn digits(&mut self) -> Option<()> {
        let count = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        self.rest = &self.rest[count..];
        (count > 0).then_some(())
    }

    /// The rest of a string whose quote is open.
    fn string(&mut self) -> Result<ArcStr, CallError> {
        let mut decoded = String::new();
        loop {
            let plain;
            let length = self.rest.bytes().take_while(|byte| !matches!(byte, b'"' | b'\\' | 0..b' ')).count();
            (plain, self.rest) = self.rest.split_at(length);
            if self.eat("\"") {
                return Ok(if decoded.is_empty() { plain.into() } else { (decoded + plain).into() });
            }
            decoded.push_str(plain);
            if self.rest.starts_with("\\u") {
                let units = std::iter::from_fn(|| self.code_unit());
                decoded.extend(
                    char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)),
                );
                if self.rest.starts_with("\\u") {
                    return Err(self.expected("an escape with four hexadecimal digits"));
                }
            } else {
                decoded
                    .push(self.escape().ok_or_else(|| self.expected("a closing quote or a valid escape"))?);
            }
        }
    }

    fn code_unit(&mut self) -> Option<u16> {
        let (digits, rest) = self.rest.strip_prefix("\\u")?.split_at_checked(4)?;
        let unit = u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
        self.rest = rest;
        Some(unit)
    }

    fn escape(&mut self) -> Option<char> {
        let character = match self.rest.strip_prefix('\\')?.chars().next()? {
            same @ ('"' | '\\' | '/') => same,
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            _ => return None,
        };
        self.rest = &self.rest[2..];
        Some(character)
    }
}

fn object(mut members: Vec<(ArcStr, Value)>) -> Outcome {
    members.sort_by(|a, b| a.0.cmp(&b.0));
    match members.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1.ty() != pair[1].1.ty()) {
        Some(pair) => Err(CallError::general("a JSON object repeats a name with another type of value")
            .detail(format!("{:?}", pair[0].0))),
        None => Ok(Value::object(members)),
    }
}
