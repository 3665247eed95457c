//! `csvdecode`, which is strict about quotes.

use nigari_model::Limits;
use nigari_values::{Keys, normalize};

use crate::call::check_size;
use crate::position::describe_position;
use crate::prelude::*;

pub(crate) static FUNCTIONS: &[Function] =
    &[Function::new("csvdecode", &[string("str")], Returns::Fixed(Ty::Any), csvdecode).not_null()];

fn csvdecode(call: &Call) -> Outcome {
    let text = call.string(0);
    let text = text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n");
    let mut reader = Reader { limits: call.limits(), text: &text, rest: &text };
    let header = reader.record()?.ok_or_else(|| CallError::argument(0, "has no header line"))?;
    let width = header.len();
    let (names, columns) = Keys::sort(header.into_iter().map(normalize).zip(0..));
    if names.len() < width {
        return Err(CallError::argument(0, "has two columns of the same name"));
    }
    let (mut rows, mut size) = (Vec::new(), 0);
    while let Some(fields) = reader.record()? {
        if fields.len() != width {
            return Err(reader.invalid(&format!("a row has {} fields and the header {width}", fields.len())));
        }
        let values = columns.iter().map(|&column: &usize| Value::string(fields[column].clone()));
        let row = Value::object_of(names.clone(), values.collect());
        size += row.size();
        call.reserve(size)?;
        rows.push(row);
    }
    Ok(Value::list(Type::object_of(names, vec![Type::String; width], Vec::new()), rows))
}

struct Reader<'a> {
    limits: &'a Limits,
    text: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn invalid(&self, reason: &str) -> CallError {
        let position = describe_position(self.text, self.text.len() - self.rest.len());
        CallError::argument(0, "is not valid CSV").detail(format!("{reason}, at {position}"))
    }

    fn eat(&mut self, character: char) -> bool {
        self.rest.strip_prefix(character).map(|rest| self.rest = rest).is_some()
    }

    fn record(&mut self) -> Result<Option<Vec<ArcStr>>, CallError> {
        self.rest = self.rest.trim_start_matches('\n');
        if self.rest.is_empty() {
            return Ok(None);
        }
        let mut fields = vec![self.field()?];
        while self.eat(',') {
            check_size(fields.len() as u64 * VALUE_SIZE, self.limits)?;
            fields.push(self.field()?);
        }
        if !self.rest.is_empty() && !self.rest.starts_with('\n') {
            return Err(self.invalid("quotes must enclose a whole field"));
        }
        Ok(Some(fields))
    }

    fn field(&mut self) -> Result<ArcStr, CallError> {
        let mut part;
        if !self.eat('"') {
            (part, self.rest) =
                self.rest.split_at(self.rest.find([',', '\n', '"']).unwrap_or(self.rest.len()));
            return Ok(part.into());
        }
        let mut field = String::new();
        loop {
            (part, self.rest) =
                self.rest.split_once('"').ok_or_else(|| self.invalid("a quote is not closed"))?;
            field.push_str(part);
            if !self.eat('"') {
                return Ok(field.into());
            }
            field.push('"');
        }
    }
}
