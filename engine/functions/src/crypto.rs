//! `bcrypt` and `rsadecrypt`.

use nigari_model::Limit;
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs8::DecodePrivateKey;
use rsa::{BoxedUint, Pkcs1v15Encrypt, PrivateKey};

use crate::encoding::{base64_argument, decode_base64, lossy_value};
use crate::hashes::random_bytes;
use crate::prelude::*;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("bcrypt", &[string("str")], bcrypt).variadic(number("cost")).impure(),
    Function::text("rsadecrypt", &[string("ciphertext"), string("privatekey")], rsadecrypt),
];

const DEFAULT_COST: u32 = 10;
const LONGEST_PASSWORD: usize = 72;
/// Room for a key of 16,384 bits. The work grows with the cube of the length.
const LONGEST_KEY: usize = 12 << 10;

fn bcrypt(call: &Call) -> Outcome {
    let cost = match call.arguments.len() {
        1 => DEFAULT_COST,
        2 => match call.integer(1)? {
            ..4 => DEFAULT_COST,
            cost @ 4..=31 => cost as u32,
            _ => return Err(CallError::argument(1, "must be at most 31")),
        },
        _ => return Err(CallError::argument(2, "can be given only once")),
    };
    if 1 << cost > call.limits().get(Limit::Iterations) {
        return Err(CallError::limit(
            call.limits().exceeded(Limit::Iterations, "A bcrypt hash of this cost"),
        ));
    }
    if call.string(0).len() > LONGEST_PASSWORD {
        return Err(CallError::argument(0, "must be at most 72 bytes long"));
    }
    let hash = bcrypt::hash_with_salt(call.string(0).as_bytes(), cost, random_bytes()?);
    let hash = hash.map_err(|_| CallError::argument(0, "cannot be hashed"))?;
    Ok(Value::string(hash.format_for_version(bcrypt::Version::TwoA)))
}

fn rsadecrypt(call: &Call) -> Outcome {
    let ciphertext = base64_argument(call, 0)?;
    let message = "must be an RSA private key in PEM form, without a passphrase";
    let key = private_key(call.string(1)).ok_or_else(|| CallError::argument(1, message))?;
    let plain = key.decrypt(Pkcs1v15Encrypt, &ciphertext);
    Ok(lossy_value(&plain.map_err(|_| CallError::general("the ciphertext was not made for this key"))?))
}

fn private_key(pem: &str) -> Option<PrivateKey> {
    let (label, rest) = pem.split_once("-----BEGIN ")?.1.split_once("-----")?;
    let (body, _) = rest.split_once(&format!("-----END {label}-----"))?;
    let bytes = decode_base64(&body.replace([' ', '\t'], "")).filter(|bytes| bytes.len() <= LONGEST_KEY)?;
    match label {
        "RSA PRIVATE KEY" => PrivateKey::from_pkcs1_der(&bytes).ok(),
        "PRIVATE KEY" => PrivateKey::from_pkcs8_der(&bytes).ok(),
        "OPENSSH PRIVATE KEY" => openssh_key(&bytes),
        _ => None,
    }
}

fn openssh_key(bytes: &[u8]) -> Option<PrivateKey> {
    const UNENCRYPTED_SINGLE_KEY: &[u8] = b"openssh-key-v1\0\0\0\0\x04none\0\0\0\x04none\0\0\0\0\0\0\0\x01";
    const CHECK_BYTES: usize = 8;
    let [_public, private] = length_prefixed(bytes.strip_prefix(UNENCRYPTED_SINGLE_KEY)?)?;
    let [b"ssh-rsa", modulus, public, private, _, p, q] = length_prefixed(private.get(CHECK_BYTES..)?)?
    else {
        return None;
    };
    let integer = |bytes: &[u8]| BoxedUint::from_be_slice_vartime(bytes.strip_prefix(&[0]).unwrap_or(bytes));
    PrivateKey::from_components(
        integer(modulus),
        integer(public),
        integer(private),
        vec![integer(p), integer(q)],
    )
    .ok()
}

fn length_prefixed<const N: usize>(mut bytes: &[u8]) -> Option<[&[u8]; N]> {
    let mut fields = [&[][..]; N];
    for field in &mut fields {
        let (length, rest) = bytes.split_first_chunk()?;
        (*field, bytes) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    }
    Some(fields)
}
