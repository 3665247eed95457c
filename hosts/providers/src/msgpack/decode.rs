use nigari_values::{ArcStr, Bound, Keys, Number, Refinement, Type, Value, convert, normalize, unify};

use super::reader::{Reader, Token};
use super::{
    Error, IS_NULL, LOWER, MAX_DEPTH, MAX_LENGTH, MAX_REFINEMENT_BYTES, MIN_LENGTH, PREFIX, REFINED_UNKNOWN,
    UPPER,
};

/// An unknown list of a known length becomes a list of unknowns. This many are made for one value, in all.
const SPARE_UNKNOWNS: usize = 1 << 16;

/// Reads a value of type `ty`. Nothing is allocated on the word of a length in `bytes`.
pub fn decode(bytes: &[u8], ty: &Type) -> Result<Value, Error> {
    let mut decoder = Decoder { reader: Reader(bytes), spare_unknowns: SPARE_UNKNOWNS };
    let value = decoder.value(&ty.without_optional(), 0)?;
    if decoder.reader.0.is_empty() { Ok(value) } else { Err(Error::Malformed) }
}

struct Decoder<'a> {
    reader: Reader<'a>,
    spare_unknowns: usize,
}

impl Decoder<'_> {
    fn value(&mut self, ty: &Type, depth: u32) -> Result<Value, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        match (self.reader.token()?, ty) {
            (Token::Nil, _) => Ok(Value::null(ty.clone())),
            (Token::Extension(REFINED_UNKNOWN, body), _) => self.refined_unknown(body, ty),
            (Token::Extension(..), _) => Ok(Value::unknown(ty.clone())),
            (Token::Bool(value), Type::Bool) => Ok(Value::bool(value)),
            (token, Type::String) => text(token).map(Value::string),
            (token, Type::Number) => number(token).map(Value::number),
            (Token::Array(2), Type::Dynamic) => {
                let ty = self.ty()?;
                // A chain of pairs that each leave the type open must end too.
                self.value(&ty, depth + u32::from(ty.is_dynamic()))
            }
            (Token::Array(length), _) => self.sequence(length, ty, depth + 1),
            (Token::Map(length), _) => self.entries(length, ty, depth + 1),
            _ => Err(Error::WrongType),
        }
    }

    fn ty(&mut self) -> Result<Type, Error> {
        let json = serde_json::from_str(text(self.reader.token()?)?).map_err(|_| Error::Malformed)?;
        Ok(Type::from_json(&json).ok_or(Error::Malformed)?.without_optional())
    }

    fn sequence(&mut self, length: usize, ty: &Type, depth: u32) -> Result<Value, Error> {
        match ty {
            Type::List(element) | Type::Set(element) => {
                let elements = (0..length).map(|_| self.value(element, depth)).collect::<Result<_, _>>()?;
                let (element, elements) = of_one_type(element, elements)?;
                let gather = if matches!(ty, Type::Set(_)) { Value::set } else { Value::list };
                Ok(gather(element, elements))
            }
            Type::Tuple(_) if length == ty.parts().len() => {
                let elements = ty.parts().iter().map(|part| self.value(part, depth));
                elements.collect::<Result<_, _>>().map(Value::tuple)
            }
            _ => Err(Error::WrongType),
        }
    }

    fn entries(&mut self, length: usize, ty: &Type, depth: u32) -> Result<Value, Error> {
        match ty {
            Type::Map(element) => {
                let entries = (0..length).map(|_| Ok((self.key()?, self.value(element, depth)?)));
                let (keys, values) = Keys::sort(entries.collect::<Result<Vec<_>, _>>()?);
                let (element, values) = of_one_type(element, values)?;
                Ok(Value::map_of(element, keys, values))
            }
            Type::Object(object) if length == object.names().len() => {
                // Each attribute takes at least two bytes.
                if length > self.reader.0.len() {
                    return Err(Error::Malformed);
                }
                let mut values = vec![None; length];
                for _ in 0..length {
                    let at = object.names().position(&self.key()?).ok_or(Error::WrongType)?;
                    values[at] = Some(self.value(&object.types()[at], depth)?);
                }
                let values = values.into_iter().collect::<Option<_>>().ok_or(Error::WrongType)?;
                Ok(Value::object_of(object.names().clone(), values))
            }
            _ => Err(Error::WrongType),
        }
    }

    fn key(&mut self) -> Result<ArcStr, Error> {
        text(self.reader.token()?).map(normalize)
    }

    fn refined_unknown(&mut self, body: &[u8], ty: &Type) -> Result<Value, Error> {
        if body.len() > MAX_REFINEMENT_BYTES {
            return Err(Error::TooLarge);
        }
        let Some(mut refinement) = refinement(&mut Reader(body))? else { return Ok(Value::null(ty.clone())) };
        if refinement.max_length == Some(refinement.min_length) && matches!(ty, Type::List(_)) {
            match self.spare_unknowns.checked_sub(refinement.min_length) {
                Some(left) => self.spare_unknowns = left,
                None => refinement.max_length = None,
            }
        }
        Ok(Value::unknown(ty.clone()).refined(refinement))
    }
}

/// Where the schema leaves a collection's element type open, its elements settle it.
fn of_one_type(element: &Type, elements: Vec<Value>) -> Result<(Type, Vec<Value>), Error> {
    if !element.has_dynamic() {
        return Ok((element.clone(), elements));
    }
    let mut types: Vec<Type> = elements.iter().map(Value::ty).filter(|ty| !ty.is_dynamic()).collect();
    types.dedup();
    match types.as_slice() {
        [] => Ok((element.clone(), elements)),
        [only] => Ok((only.clone(), elements)),
        _ => {
            let ty = unify(&types).filter(|ty| !ty.is_dynamic()).ok_or(Error::WrongType)?;
            let converted = elements.iter().map(|each| convert(each, &ty).ok().filter(|it| it.ty() == ty));
            let converted = converted.collect::<Option<_>>().ok_or(Error::WrongType)?;
            Ok((ty, converted))
        }
    }
}

/// `None` if it says that the value is null.
fn refinement(reader: &mut Reader) -> Result<Option<Refinement>, Error> {
    let mut refinement = Refinement::default();
    let Token::Map(entries) = reader.token()? else { return Err(Error::Malformed) };
    for _ in 0..entries {
        match count(reader.token()?)? as u64 {
            IS_NULL if truth(reader.token()?)? => return Ok(None),
            IS_NULL => refinement.not_null = true,
            PREFIX => refinement.prefix = Some(normalize(text(reader.token()?)?)),
            LOWER => refinement.lower = Some(bound(reader)?),
            UPPER => refinement.upper = Some(bound(reader)?),
            MIN_LENGTH => refinement.min_length = count(reader.token()?)?,
            MAX_LENGTH => refinement.max_length = Some(count(reader.token()?)?),
            _ => reader.skip()?,
        }
    }
    let is_possible = refinement.max_length.is_none_or(|most| most >= refinement.min_length);
    if is_possible { Ok(Some(refinement)) } else { Err(Error::Malformed) }
}

fn bound(reader: &mut Reader) -> Result<Bound, Error> {
    let Token::Array(2) = reader.token()? else { return Err(Error::Malformed) };
    Ok(Bound { number: number(reader.token()?)?, inclusive: truth(reader.token()?)? })
}

fn truth(token: Token) -> Result<bool, Error> {
    if let Token::Bool(value) = token { Ok(value) } else { Err(Error::Malformed) }
}

fn count(token: Token) -> Result<usize, Error> {
    number(token)?.to_usize().ok_or(Error::Malformed)
}

fn text(token: Token<'_>) -> Result<&str, Error> {
    let Token::Bytes(bytes) = token else { return Err(Error::WrongType) };
    str::from_utf8(bytes).map_err(|_| Error::Malformed)
}

fn number(token: Token) -> Result<Number, Error> {
    match token {
        Token::Signed(value) => Ok(value.into()),
        Token::Unsigned(value) => Ok(value.into()),
        Token::Float(value) => Number::from_f64(value).ok_or(Error::WrongType),
        token => Number::parse(text(token)?).ok_or(Error::WrongType),
    }
}
