//! The line with which a plugin says where it listens.

use std::net::SocketAddr;
use std::path::PathBuf;

use crate::protocol::Version;

#[derive(Debug, PartialEq)]
pub enum Address {
    Unix(PathBuf),
    Loopback(SocketAddr),
}

/// Reads `1|PROTOCOL|NETWORK|ADDRESS|grpc|CERTIFICATE`. The error completes "The provider …".
pub fn parse(line: &str) -> Result<(Version, Address), String> {
    let fields: Vec<&str> = line.trim().split('|').collect();
    let ["1", version, network, address, rest @ ..] = fields.as_slice() else {
        let start: String = line.trim().chars().take(200).collect();
        return Err(format!("printed {start:?} in place of a handshake"));
    };
    let version = version.parse().ok().and_then(Version::from_number);
    let version =
        version.filter(|_| rest.first() == Some(&"grpc")).ok_or("speaks neither protocol 5 nor 6")?;
    if rest.get(1).is_some_and(|certificate| !certificate.is_empty()) {
        return Err("insists on TLS, which was not offered".into());
    }
    match (*network, address.parse::<SocketAddr>()) {
        ("unix", _) => Ok((version, Address::Unix(address.into()))),
        ("tcp", Ok(address)) if address.ip().is_loopback() => Ok((version, Address::Loopback(address))),
        _ => Err(format!("listens at {address:?}, which is neither a Unix socket nor on loopback")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_address_is_taken() {
        assert_eq!(parse("1|5|unix|/s|grpc|\n"), Ok((Version::Five, Address::Unix("/s".into()))));
        let loopback = Address::Loopback(([127, 0, 0, 1], 10000).into());
        assert_eq!(parse("1|6|tcp|127.0.0.1:10000|grpc"), Ok((Version::Six, loopback)));
    }

    #[test]
    fn anything_else_is_refused() {
        for (line, reason) in [
            ("hello", "in place of a handshake"),
            ("2|6|unix|/s|grpc", "in place of a handshake"),
            ("1|4|unix|/s|grpc", "neither protocol"),
            ("1|5|unix|/s|netrpc", "neither protocol"),
            ("1|6|unix|/s|grpc|MIIC", "TLS"),
            ("1|6|tcp|192.0.2.1:80|grpc", "loopback"),
            ("1|6|tcp|localhost:80|grpc", "loopback"),
        ] {
            assert!(parse(line).unwrap_err().contains(reason), "{line}");
        }
    }
}
