use nigari_values::{Bound, Number, Refinement, Type, Value, View, safe_prefix};
use rmp::encode::{self as write, ByteBuf};

use super::{
    Error, IS_NULL, LOWER, MAX_DEPTH, MAX_LENGTH, MAX_REFINEMENT_BYTES, MIN_LENGTH, PREFIX, REFINED_UNKNOWN,
    UPPER,
};

/// Keeps every length within MessagePack's 32 bits.
const MAX_SIZE: u64 = i32::MAX as u64;
const MAX_DIGITS: u64 = 1 << 20;
const MAX_PREFIX_BYTES: usize = 255;
const PLAIN_UNKNOWN: [u8; 3] = [0xd4, 0, 0];

/// Writes a value that has the type `ty`, without its marks.
pub fn encode(value: &Value, ty: &Type) -> Result<Vec<u8>, Error> {
    if value.depth() > MAX_DEPTH {
        return Err(Error::TooDeep);
    }
    if value.size() > MAX_SIZE {
        return Err(Error::TooLarge);
    }
    let mut out = ByteBuf::new();
    write_value(&mut out, &value.settled(), ty)?;
    Ok(out.into_vec())
}

// Writing to a `ByteBuf` cannot fail, so its results are dropped throughout.
fn write_value(out: &mut ByteBuf, value: &Value, ty: &Type) -> Result<(), Error> {
    if ty.is_dynamic() && !value.ty().is_dynamic() {
        _ = write::write_array_len(out, 2);
        _ = write::write_bin(out, value.ty().to_json().to_string().as_bytes());
        return write_value(out, value, &value.ty());
    }
    match (value.view(), ty) {
        (View::Null, _) => _ = write::write_nil(out),
        (View::Unknown, _) => write_unknown(out, value.refinement()),
        (View::Bool(truth), Type::Bool) => _ = write::write_bool(out, truth),
        (View::Number(number), Type::Number) => write_number(out, number)?,
        (View::String(text), Type::String) => _ = write::write_str(out, text),
        (View::List(elements), Type::List(element)) | (View::Set(elements), Type::Set(element)) => {
            _ = write::write_array_len(out, elements.len() as u32);
            for each in elements {
                write_value(out, each, element)?;
            }
        }
        (View::Tuple(elements), Type::Tuple(_)) if elements.len() == ty.parts().len() => {
            _ = write::write_array_len(out, elements.len() as u32);
            for (each, part) in elements.iter().zip(ty.parts()) {
                write_value(out, each, part)?;
            }
        }
        (View::Map(entries), Type::Map(element)) => {
            _ = write::write_map_len(out, entries.len() as u32);
            for (key, each) in entries.iter() {
                _ = write::write_str(out, key);
                write_value(out, each, element)?;
            }
        }
        (View::Object(entries), Type::Object(object)) if entries.keys == object.names() => {
            _ = write::write_map_len(out, entries.len() as u32);
            for ((name, each), part) in entries.iter().zip(object.types()) {
                _ = write::write_str(out, name);
                write_value(out, each, part)?;
            }
        }
        _ => return Err(Error::WrongType),
    }
    Ok(())
}

/// A number that neither machine type holds exactly goes as text.
fn write_number(out: &mut ByteBuf, number: &Number) -> Result<(), Error> {
    if let Some(integer) = number.to_i64() {
        _ = write::write_sint(out, integer);
    } else if let Some(double) = number.to_wire_f64() {
        _ = write::write_f64(out, double);
    } else if number.digits() <= MAX_DIGITS {
        _ = write::write_str(out, &number.to_string());
    } else {
        return Err(Error::TooLarge);
    }
    Ok(())
}

/// A refinement that cannot be written is left out, which only says less.
fn write_unknown(out: &mut ByteBuf, refinement: Option<&Refinement>) {
    let body = refinement.filter(|it| **it != Refinement::default()).and_then(|it| refinement_body(it).ok());
    match body.filter(|body| body.len() <= MAX_REFINEMENT_BYTES) {
        Some(body) => {
            _ = write::write_ext_meta(out, body.len() as u32, REFINED_UNKNOWN);
            out.as_mut_vec().extend(body);
        }
        None => out.as_mut_vec().extend(PLAIN_UNKNOWN),
    }
}

fn refinement_body(refinement: &Refinement) -> Result<Vec<u8>, Error> {
    let (mut entries, mut count) = (ByteBuf::new(), 0);
    let mut begin = |out: &mut ByteBuf, key| {
        count += 1;
        _ = write::write_uint(out, key);
    };
    let out = &mut entries;
    if refinement.not_null {
        begin(out, IS_NULL);
        _ = write::write_bool(out, false);
    }
    if let Some(prefix) = &refinement.prefix {
        begin(out, PREFIX);
        let end = prefix.floor_char_boundary(MAX_PREFIX_BYTES);
        _ = write::write_str(out, if end < prefix.len() { safe_prefix(&prefix[..end]) } else { prefix });
    }
    for (key, bound) in [(LOWER, &refinement.lower), (UPPER, &refinement.upper)] {
        if let Some(Bound { number, inclusive }) = bound {
            begin(out, key);
            _ = write::write_array_len(out, 2);
            write_number(out, number)?;
            _ = write::write_bool(out, *inclusive);
        }
    }
    let least = Some(refinement.min_length).filter(|&least| least > 0);
    for (key, length) in [(MIN_LENGTH, least), (MAX_LENGTH, refinement.max_length)] {
        if let Some(length) = length {
            begin(out, key);
            _ = write::write_uint(out, length as u64);
        }
    }
    Ok([&[rmp::Marker::FixMap(count).to_u8()], entries.as_slice()].concat())
}
