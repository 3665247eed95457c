//! IP prefixes, as text and as numbers.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

/// An IPv6 address that maps an IPv4 one counts as that.
#[derive(Clone, Copy)]
pub(super) struct Prefix {
    /// The first address.
    pub base: u128,
    pub length: u32,
    /// The bits in an address: 32 or 128.
    pub width: u32,
}

impl Prefix {
    /// The bits after the prefix are dropped. Numbers may have leading zeros, and are decimal all the same.
    pub fn parse(text: &str) -> Option<Prefix> {
        let (address, length) = text.split_once('/')?;
        let address = parse_address(address)?;
        let prefix =
            Prefix { length: parse_digits(length, 10).filter(|&length| length <= address.width)?, ..address };
        Some(Prefix { base: prefix.base & !prefix.host_mask(), ..prefix }.unmapped())
    }

    pub fn parse_host(text: &str) -> Option<Prefix> {
        parse_address(text).map(Prefix::unmapped)
    }

    fn unmapped(self) -> Prefix {
        match Ipv6Addr::from(self.base).to_ipv4_mapped() {
            Some(address) if self.length >= 96 => {
                Prefix { base: address.to_bits().into(), length: self.length - 96, width: 32 }
            }
            _ => self,
        }
    }

    pub fn host_mask(self) -> u128 {
        low_bits(self.width - self.length)
    }

    pub fn last(self) -> u128 {
        self.base | self.host_mask()
    }

    /// An address of the same family.
    pub fn address(self, address: u128) -> String {
        match self.width {
            32 => Ipv4Addr::from(address as u32).to_string(),
            _ => Ipv6Addr::from(address).to_canonical().to_string(),
        }
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = self.unmapped();
        write!(out, "{}/{}", prefix.address(prefix.base), prefix.length)
    }
}

pub(super) fn low_bits(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

fn parse_address(text: &str) -> Option<Prefix> {
    let (base, width) =
        if text.contains(':') { (parse_v6(text)?, 128) } else { (parse_v4(text)?.into(), 32) };
    Some(Prefix { base, length: width, width })
}

fn parse_digits(digits: &str, radix: u32) -> Option<u32> {
    u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

fn parse_v4(text: &str) -> Option<u32> {
    let (mut parts, mut bytes) = (text.split('.'), [0; 4]);
    for byte in &mut bytes {
        *byte = parse_digits(parts.next()?, 10)?.try_into().ok()?;
    }
    parts.next().is_none().then(|| u32::from_be_bytes(bytes))
}

/// Takes out the leading zeros that the standard library refuses.
fn parse_v6(text: &str) -> Option<u128> {
    let tidy = |group: &str| match group {
        "" => Some(String::new()),
        _ if group.contains('.') => Some(Ipv4Addr::from(parse_v4(group)?).to_string()),
        _ => Some(format!("{:x}", parse_digits(group, 16)?)),
    };
    let groups: Option<Vec<String>> = text.splitn(10, ':').map(tidy).collect();
    groups?.join(":").parse().ok().map(Ipv6Addr::to_bits)
}
