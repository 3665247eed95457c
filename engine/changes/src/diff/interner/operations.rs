//! Which operations are made alike though they are written differently: conversions that change nothing, and
//! templates that are cut into other pieces.

use nigari_values::{Operation, Type, Value, convert};

use super::{Context, Deferred, Head, Id, Interner, Reading};

/// A template is spread out inside another only up to this many pieces, and this much text.
const MOST_PIECES: usize = 64;
const MOST_TEXT: usize = 16 << 10;

#[derive(Clone)]
pub(super) enum Piece {
    Text(String),
    Unknown(Id),
}

impl Interner<'_> {
    pub(super) fn try_operation(
        &mut self,
        operation: &Operation,
        operands: &[Value],
        context: Context,
    ) -> Result<Id, Deferred> {
        let with = |reading| Context { reading, ..context };
        let parts = match (operation, operands) {
            (Operation::Same, [only]) => return self.try_value(only, context),
            (Operation::Template, _) => return self.try_template(operands, with(Reading::Converting)),
            (Operation::Convert(ty), [only]) => {
                let is_repeated = context.reading == Reading::Converting && loses_nothing(ty);
                if is_repeated || ty.is_dynamic() || !only.is_known() && only.ty() == *ty {
                    return self.try_unmarked(only, context);
                }
                let reading = match ty {
                    _ if ty.has_dynamic() => Reading::Exact,
                    _ if loses_nothing(ty) => Reading::Converting,
                    _ => Reading::Shape,
                };
                let id = self.try_unmarked(only, with(reading))?;
                if *ty == Type::String && self.traits[id.0 as usize].is_text {
                    return Ok(id);
                }
                vec![id]
            }
            _ => self.try_each(operands, |at| with(reading_of(operation, at, context.reading)))?,
        };
        Ok(self.intern(Head::Apply(operation.clone()), parts))
    }

    /// It does not matter how the text was cut into pieces. Its marks are on the result.
    fn try_template(&mut self, operands: &[Value], context: Context) -> Result<Id, Deferred> {
        let mut pieces = Vec::new();
        let mut add = |piece: Piece| match (pieces.last_mut(), piece) {
            (_, Piece::Text(text)) if text.is_empty() => {}
            (Some(Piece::Text(last)), Piece::Text(text)) => last.push_str(&text),
            (_, piece) => pieces.push(piece),
        };
        for operand in operands {
            let text = operand.is_known().then(|| convert(operand, &Type::String).ok()).flatten();
            if let Some(text) = text.as_ref().and_then(Value::as_str) {
                add(Piece::Text(text.into()));
                continue;
            }
            let id = self.try_unmarked(operand, context)?;
            match self.pieces.get(&id) {
                Some(inner) => inner.iter().cloned().for_each(&mut add),
                None => add(Piece::Unknown(id)),
            }
        }
        let part = |piece: &Piece| match piece {
            Piece::Text(text) => self.intern(Head::Text(text.into()), []),
            Piece::Unknown(id) => *id,
        };
        let parts: Vec<Id> = pieces.iter().map(part).collect();
        let id = self.intern(Head::Apply(Operation::Template), parts);
        let length = |piece: &Piece| if let Piece::Text(text) = piece { text.len() } else { 0 };
        if pieces.len() <= MOST_PIECES && pieces.iter().map(length).sum::<usize>() <= MOST_TEXT {
            self.pieces.insert(id, pieces);
        }
        Ok(id)
    }
}

/// How an operation reads the operand at a position, if its own result is read in the way `outer`.
fn reading_of(operation: &Operation, at: usize, outer: Reading) -> Reading {
    match operation {
        Operation::Conditional if at > 0 => outer,
        Operation::Call(it) if it.name == "try" => outer,
        Operation::Call(it) if it.takes_text >> at.min(31) & 1 == 1 && !it.expands_last => {
            Reading::Converting
        }
        Operation::Call(it) if matches!(it.name.as_str(), "jsonencode" | "yamlencode" | "length") => {
            Reading::Shape
        }
        Operation::Other("blocks") => outer,
        Operation::Other("dynamic") if at == 2 => outer,
        _ => Reading::Exact,
    }
}

/// Whether a value can be converted back from this type.
fn loses_nothing(ty: &Type) -> bool {
    match ty {
        Type::String | Type::Dynamic => true,
        Type::List(element) | Type::Map(element) => loses_nothing(element),
        _ => false,
    }
}
