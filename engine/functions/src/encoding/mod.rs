//! Base64, gzip, character sets and URL escapes.

mod charset;
mod charset_names;

use std::fmt::Write as _;
use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use nigari_model::{Limit, Phase};

use self::charset::Charset;
use crate::prelude::*;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("base64encode", &[string("str")], |call| base64_value(call, call.string(0).as_bytes()))
        .that(Use::Builds),
    Function::text("base64decode", &[string("str").marked()], base64decode).that(Use::Cuts),
    Function::text("base64gzip", &[string("str")], base64gzip).that(Use::Knows),
    Function::text("base64gunzip", &[string("str").marked()], base64gunzip).that(Use::Knows),
    Function::text("textencodebase64", &[string("string"), string("encoding")], textencodebase64)
        .that(Use::Builds),
    Function::text("textdecodebase64", &[string("source"), string("encoding")], textdecodebase64)
        .that(Use::Cuts),
    Function::text("urlencode", &[string("str")], urlencode).that(Use::Builds),
    Function::text("urldecode", &[string("str")], urldecode).that(Use::Builds),
];

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

pub(crate) fn base64_value(call: &Call, bytes: &[u8]) -> Outcome {
    call.reserve(bytes.len() as u64 / 3 * 4)?;
    Ok(Value::string(BASE64.encode(bytes)))
}

/// Line breaks are ignored.
pub(crate) fn decode_base64(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).ok()
}

pub(crate) fn base64_argument(call: &Call, position: usize) -> Result<Vec<u8>, CallError> {
    decode_base64(call.string(position)).ok_or_else(|| CallError::argument(position, "is not valid Base64"))
}

/// Each byte that is not UTF-8 becomes a replacement character.
pub(crate) fn lossy_value(bytes: &[u8]) -> Value {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    Value::string(text)
}

fn base64decode(call: &Call) -> Outcome {
    let text = String::from_utf8(base64_argument(call, 0)?);
    let text = text.map_err(|_| CallError::argument(0, "holds bytes that are not UTF-8 text"))?;
    Ok(Value::string(text).marked(call[0].marks()))
}

/// Other compressors give other bytes for the same content, so until it is applied the text decides nothing.
fn base64gzip(call: &Call) -> Outcome {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let compressed = encoder.write_all(call.string(0).as_bytes()).and_then(|()| encoder.finish());
    let text = base64_value(
        call,
        &compressed.map_err(|error| CallError::general("compression failed").detail(error))?,
    )?;
    Ok(match call.environment.phase {
        _ if call[0].has(Flags::AS_WRITTEN) => text.flagged(Flags::AS_WRITTEN),
        Phase::Apply => text,
        _ => text.flagged(Flags::AS_WRITTEN | Flags::GZIP_OF_EXACT),
    })
}

fn base64gunzip(call: &Call) -> Outcome {
    if !call[0].has(Flags::AS_WRITTEN) || call[0].has(Flags::GZIP_OF_EXACT) {
        return gunzip(call);
    }
    match gunzip(call) {
        Err(error) if !error.is_limit() => Ok(Value::unknown(Type::String).marked(call[0].marks())),
        outcome => outcome.map(Value::reworked),
    }
}

fn gunzip(call: &Call) -> Outcome {
    let (compressed, mut bytes) = (base64_argument(call, 0)?, Vec::new());
    let mut decoder = MultiGzDecoder::new(&*compressed).take(call.limits().get(Limit::ValueSize));
    decoder
        .read_to_end(&mut bytes)
        .map_err(|error| CallError::argument(0, "does not hold gzip data").detail(error))?;
    call.reserve(bytes.len() as u64 + VALUE_SIZE)?;
    Ok(lossy_value(&bytes).marked(call[0].marks()))
}

fn charset_argument(call: &Call) -> Result<Charset, CallError> {
    charset_names::find(call.string(1))
        .ok_or_else(|| call.invalid(1, "must be the IANA name of a supported encoding"))
}

fn textencodebase64(call: &Call) -> Outcome {
    let bytes = charset_argument(call)?.encode(call.string(0));
    base64_value(
        call,
        &bytes.ok_or_else(|| CallError::argument(0, "has a character that the encoding lacks"))?,
    )
}

fn textdecodebase64(call: &Call) -> Outcome {
    let text = charset_argument(call)?.decode(&base64_argument(call, 0)?);
    let text = text.filter(|text| !text.contains(char::REPLACEMENT_CHARACTER));
    text.map(Value::string)
        .ok_or_else(|| CallError::argument(0, "holds bytes that are not text in that encoding"))
}

fn urlencode(call: &Call) -> Outcome {
    let mut out = String::with_capacity(call.string(0).len());
    for byte in call.string(0).bytes() {
        match byte {
            b' ' => out.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => out.push(byte.into()),
            _ => _ = write!(out, "%{byte:02X}"),
        }
        call.reserve(out.len() as u64)?;
    }
    Ok(Value::string(out))
}

fn urldecode(call: &Call) -> Outcome {
    let (mut input, mut bytes) = (call.string(0).bytes(), Vec::new());
    while let Some(byte) = input.next() {
        let mut digit = || {
            let digit = input.next().and_then(|digit| char::from(digit).to_digit(16));
            digit.ok_or_else(|| CallError::argument(0, "has a `%` without two hexadecimal digits after it"))
        };
        bytes.push(match byte {
            b'+' => b' ',
            b'%' => (digit()? * 16 + digit()?) as u8,
            _ => byte,
        });
    }
    Ok(lossy_value(&bytes))
}
