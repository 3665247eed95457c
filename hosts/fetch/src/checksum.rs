//! The `checksum` that a source may give for its archive.

use std::io::{self, Read};

use sha2::Digest;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Checksum(Vec<u8>);

impl Checksum {
    /// `sha256:HEX`, or the digits alone, whose number tells the algorithm.
    pub fn parse(text: &str) -> Option<Checksum> {
        let (algorithm, digits) = text.split_once(':').unwrap_or(("", text));
        let digest = base16ct::mixed::decode_vec(digits).ok()?;
        let fits = matches!(
            (algorithm, digest.len()),
            ("md5" | "", 16) | ("sha1" | "", 20) | ("sha256" | "", 32) | ("sha512" | "", 64)
        );
        fits.then_some(Checksum(digest))
    }

    pub fn matches(&self, contents: impl Read) -> io::Result<bool> {
        let found = match self.0.len() {
            16 => digest::<md5::Md5>(contents),
            20 => digest::<sha1::Sha1>(contents),
            32 => digest::<sha2::Sha256>(contents),
            _ => digest::<sha2::Sha512>(contents),
        };
        Ok(found? == self.0)
    }
}

pub(crate) fn digest<D: Digest>(mut contents: impl Read) -> io::Result<Vec<u8>> {
    let (mut hash, mut buffer) = (D::new(), vec![0; 64 << 10]);
    loop {
        match contents.read(&mut buffer)? {
            0 => return Ok(hash.finalize().to_vec()),
            length => hash.update(&buffer[..length]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_algorithm_is_named_or_told_by_the_length() {
        for text in ["md5:900150983cd24fb0d6963f7d28e17f72", "A9993E364706816ABA3E25717850C26C9CD0D89D"] {
            let checksum = Checksum::parse(text).unwrap();
            assert!(checksum.matches(&b"abc"[..]).unwrap() && !checksum.matches(&b"abd"[..]).unwrap());
        }
        for text in ["", "sha256:900150983cd24fb0d6963f7d28e17f72", "file:./sums", "md5:xyz"] {
            assert_eq!(Checksum::parse(text), None, "{text}");
        }
    }
}
