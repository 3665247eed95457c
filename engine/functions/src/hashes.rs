//! Digests of strings and files, and UUIDs.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use crate::encoding::base64_value;
use crate::files::with_contents;
use crate::prelude::*;

const TEXT: &[Parameter] = &[string("str")];
const PATH: &[Parameter] = &[string("path")];

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("md5", TEXT, |call| in_hex::<Md5>(call.string(0).as_bytes())),
    Function::text("sha1", TEXT, |call| in_hex::<Sha1>(call.string(0).as_bytes())),
    Function::text("sha256", TEXT, |call| in_hex::<Sha256>(call.string(0).as_bytes())),
    Function::text("sha512", TEXT, |call| in_hex::<Sha512>(call.string(0).as_bytes())),
    Function::text("base64sha256", TEXT, |call| {
        base64_value(call, &Sha256::digest(call.string(0).as_bytes()))
    }),
    Function::text("base64sha512", TEXT, |call| {
        base64_value(call, &Sha512::digest(call.string(0).as_bytes()))
    }),
    Function::text("filemd5", PATH, |call| with_contents(call, in_hex::<Md5>)),
    Function::text("filesha1", PATH, |call| with_contents(call, in_hex::<Sha1>)),
    Function::text("filesha256", PATH, |call| with_contents(call, in_hex::<Sha256>)),
    Function::text("filesha512", PATH, |call| with_contents(call, in_hex::<Sha512>)),
    Function::text("filebase64sha256", PATH, |call| {
        with_contents(call, |bytes| base64_value(call, &Sha256::digest(bytes)))
    }),
    Function::text("filebase64sha512", PATH, |call| {
        with_contents(call, |bytes| base64_value(call, &Sha512::digest(bytes)))
    }),
    Function::text("uuid", &[], uuid).impure(),
    Function::text("uuidv5", &[string("namespace"), string("name")], uuidv5),
];

fn in_hex<D: Digest>(bytes: &[u8]) -> Outcome {
    Ok(Value::string(hex(&D::digest(bytes))))
}

fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect()
}

pub(crate) fn random_bytes() -> Result<[u8; 16], CallError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| CallError::general("the system gave no random bytes").detail(error))?;
    Ok(bytes)
}

fn uuid(_: &Call) -> Outcome {
    Ok(uuid_value(random_bytes()?, 4))
}

fn uuidv5(call: &Call) -> Outcome {
    let standard = |last_digit: u128| 0x6ba7b810_9dad_11d1_80b4_00c04fd430c8 | last_digit << 96;
    let namespace = match call.string(0).as_str() {
        "dns" => standard(0),
        "url" => standard(1),
        "oid" => standard(2),
        "x500" => standard(4),
        other => parse_uuid(other).ok_or_else(|| call.invalid(0, "must be dns, url, oid, x500 or a UUID"))?,
    };
    let digest =
        Sha1::new().chain_update(namespace.to_be_bytes()).chain_update(call.string(1).as_bytes()).finalize();
    Ok(uuid_value(std::array::from_fn(|at| digest[at]), 5))
}

fn uuid_value(mut bytes: [u8; 16], version: u8) -> Value {
    bytes[6] = bytes[6] & 0x0f | version << 4;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Value::string([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group])).join("-"))
}

/// With or without its hyphens; with them, also as a URN or between any two characters.
fn parse_uuid(text: &str) -> Option<u128> {
    let (bare, lengths): (_, &[usize]) = match text.len() {
        32 => (text, &[32]),
        38 => (text.get(1..37)?, &[8, 4, 4, 4, 12]),
        45 if text.get(..9)?.eq_ignore_ascii_case("urn:uuid:") => (&text[9..], &[8, 4, 4, 4, 12]),
        _ => (text, &[8, 4, 4, 4, 12]),
    };
    let is_grouped = bare.split('-').map(str::len).eq(lengths.iter().copied()) && !bare.contains('+');
    u128::from_str_radix(&bare.replace('-', ""), 16).ok().filter(|_| is_grouped)
}
