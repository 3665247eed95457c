//! Arithmetic on IP prefixes.

mod prefix;

use self::prefix::{Prefix, low_bits};
use crate::prelude::*;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("cidrhost", &[string("prefix"), number("hostnum")], cidrhost).that(Use::Builds),
    Function::text("cidrnetmask", &[string("prefix")], cidrnetmask).that(Use::Builds),
    Function::text("cidrsubnet", &[string("prefix"), number("newbits"), number("netnum")], cidrsubnet)
        .that(Use::Builds),
    Function::new("cidrsubnets", &[string("prefix")], Returns::Fixed(Ty::List(&Ty::String)), cidrsubnets)
        .variadic(number("newbits"))
        .not_null()
        .that(Use::Builds),
    Function::new(
        "cidrcontains",
        &[string("containing_prefix"), string("contained_ip_or_prefix")],
        Returns::Fixed(Ty::Bool),
        cidrcontains,
    ),
];

fn network(call: &Call) -> Result<Prefix, CallError> {
    Prefix::parse(call.string(0))
        .ok_or_else(|| call.invalid(0, "must be a CIDR prefix, such as \"10.0.0.0/16\""))
}

/// `None` unless the number is whole, not negative, and within 128 bits.
fn natural(number: &Number) -> Option<u128> {
    match number.to_i64() {
        Some(small) => small.try_into().ok(),
        None if number.is_integer() && number.to_f64().abs() < 1e39 => number.to_bigint()?.try_into().ok(),
        None => None,
    }
}

fn cidrhost(call: &Call) -> Outcome {
    let (network, number) = (network(call)?, call.number(1));
    let from_end = || network.host_mask().checked_sub(natural(&number.neg())?.checked_sub(1)?);
    let host = natural(number).filter(|&host| host <= network.host_mask()).or_else(from_end);
    let host =
        host.ok_or_else(|| call.invalid(1, "must be the number of a host that the prefix has room for"))?;
    Ok(Value::string(network.address(network.base | host)))
}

fn cidrnetmask(call: &Call) -> Outcome {
    let network = network(call)?;
    if network.width != 32 {
        return Err(CallError::argument(0, "must be an IPv4 prefix, since only those have a netmask"));
    }
    Ok(Value::string(network.address(!network.host_mask())))
}

/// The network's prefix, longer by the argument at `position`.
fn extended(call: &Call, network: Prefix, position: usize) -> Result<Prefix, CallError> {
    let length = u32::try_from(call.integer(position)?.saturating_add(network.length.into())).ok();
    let length = length.filter(|&length| length <= network.width).ok_or_else(|| {
        let room = format!("a /{} has {} bits left", network.length, network.width - network.length);
        CallError::argument(position, "does not fit in an address").detail(room)
    })?;
    Ok(Prefix { length, ..network })
}

fn cidrsubnet(call: &Call) -> Outcome {
    let network = network(call)?;
    let subnet = extended(call, network, 1)?;
    // OpenTofu lets a negative `newbits` shorten the prefix, and then takes any number.
    let most = low_bits(subnet.length.checked_sub(network.length).unwrap_or(subnet.length));
    let number = natural(call.number(2)).filter(|&number| number <= most).ok_or_else(|| {
        CallError::argument(2, "must be a whole number that the new bits can hold")
            .detail(format!("0 to {most}"))
    })?;
    let base = network.base | number.unbounded_shl(subnet.width - subnet.length);
    Ok(Value::string(Prefix { base, ..subnet }.to_string()))
}

fn cidrsubnets(call: &Call) -> Outcome {
    let network = network(call)?;
    let (mut subnets, mut taken) = (Vec::new(), network.base.checked_sub(1));
    for position in 1..call.arguments.len() {
        if !(1..=32).contains(&call.integer(position)?) {
            return Err(call.invalid(position, "must be from 1 to 32"));
        }
        let mut subnet = extended(call, network, position)?;
        let last_taken = taken.ok_or_else(|| CallError::argument(0, "must not start at the zero address"))?;
        let base = (last_taken | subnet.host_mask()).checked_add(1).filter(|&base| base <= network.last());
        subnet.base = base.ok_or_else(|| {
            let lack = format!("no /{} is left in {network}", subnet.length);
            CallError::argument(position, "asks for more addresses than remain").detail(lack)
        })?;
        taken = Some(subnet.last());
        subnets.push(Value::string(subnet.to_string()));
    }
    Ok(Value::list(Type::String, subnets))
}

fn cidrcontains(call: &Call) -> Outcome {
    let outer = network(call)?;
    let inner = Prefix::parse_host(call.string(1)).or_else(|| Prefix::parse(call.string(1)));
    let inner = inner.ok_or_else(|| call.invalid(1, "must be an IP address or a CIDR prefix"))?;
    if inner.width != outer.width {
        return Err(CallError::general("one argument is IPv4 and the other IPv6"));
    }
    Ok(Value::bool(outer.base <= inner.base && inner.last() <= outer.last()))
}
