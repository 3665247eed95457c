//! Functions on lists, sets, tuples, maps and objects.

mod building;
mod maps;
mod picking;
mod product;
mod rearranging;
mod searching;
mod sets;
mod shared;
#[cfg(test)]
mod tests;

use crate::prelude::*;
use crate::signature::{Parameter, Returns::Computed, Returns::Fixed};

const STRINGS: Ty = Ty::List(&Ty::String);
const LIST: Ty = Ty::List(&Ty::Any);

/// A collection whose elements reach the result with their own marks.
const fn source(name: &'static str) -> Parameter {
    any(name).marked().passes_elements().open(Open::SettledTop)
}

/// An argument whose body knows what to do with open values.
const fn as_written(name: &'static str, ty: Ty) -> Parameter {
    parameter(name, ty).open(Open::AsIs)
}

const fn set(name: &'static str) -> Parameter {
    as_written(name, Ty::Set(&Ty::Any)).dynamic()
}

const CANDIDATE: Parameter = as_written("vals", Ty::Any).nullable().unknown().dynamic().passes_elements();
const IGNORED: Parameter = as_written("vals", Ty::Any).nullable().unknown().dynamic();
const BOOLS: &[Parameter] = &[as_written("list", Ty::List(&Ty::Bool))];

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("alltrue", BOOLS, Fixed(Ty::Bool), searching::alltrue).not_null(),
    Function::new("anytrue", BOOLS, Fixed(Ty::Bool), searching::anytrue).not_null(),
    Function::new(
        "chunklist",
        &[as_written("list", LIST).marked().passes_elements(), number("size").marked()],
        Computed(rearranging::chunklist_type),
        rearranging::chunklist,
    )
    .not_null(),
    Function::new("coalesce", &[], Fixed(Ty::Any), picking::coalesce).variadic(CANDIDATE).not_null(),
    Function::new("coalescelist", &[], Fixed(Ty::Any), picking::coalescelist).variadic(CANDIDATE).not_null(),
    Function::new("compact", &[parameter("list", STRINGS)], Fixed(STRINGS), searching::compact).not_null(),
    Function::new("concat", &[], Computed(building::concat_type), building::concat)
        .variadic(source("seqs"))
        .not_null(),
    Function::new(
        "contains",
        &[as_written("list", Ty::Any), as_written("value", Ty::Any)],
        Fixed(Ty::Bool),
        searching::contains,
    )
    .not_null(),
    Function::new("distinct", &[as_written("list", LIST)], Computed(shared::first_type), searching::distinct)
        .not_null(),
    Function::new(
        "element",
        &[source("list"), number("index")],
        Computed(picking::element_type),
        picking::element,
    ),
    Function::new("flatten", &[source("list")], Fixed(Ty::Any), building::flatten).not_null(),
    Function::new(
        "index",
        &[any("list").open(Open::SettledTop), as_written("value", Ty::Any)],
        Fixed(Ty::Number),
        searching::index,
    )
    .not_null(),
    Function::new("keys", &[source("inputMap").unknown()], Fixed(Ty::Any), maps::keys).not_null(),
    Function::new(
        "length",
        &[source("value").unknown().dynamic().open(Open::AsIs)],
        Fixed(Ty::Number),
        picking::length,
    )
    .not_null(),
    Function::new("list", &[], Fixed(Ty::Any), |_| {
        Err(CallError::general("it was removed; write tolist([...])"))
    })
    .variadic(IGNORED),
    Function::new(
        "lookup",
        &[source("inputMap").open(Open::AsIs), string("key").marked()],
        Computed(maps::lookup_type),
        maps::lookup,
    )
    .variadic(source("default").nullable().unknown().dynamic().open(Open::AsIs)),
    Function::new("map", &[], Fixed(Ty::Any), |_| {
        Err(CallError::general("it was removed; write tomap({...})"))
    })
    .variadic(IGNORED),
    Function::new(
        "matchkeys",
        &[as_written("values", LIST), as_written("keys", LIST), as_written("searchset", LIST)],
        Computed(searching::matchkeys_type),
        searching::matchkeys,
    )
    .not_null(),
    Function::new("merge", &[], Computed(maps::merge_type), maps::merge)
        .variadic(source("maps").nullable().dynamic())
        .not_null(),
    Function::new(
        "one",
        &[any("list").passes_elements().open(Open::SettledTop)],
        Computed(picking::one_type),
        picking::one,
    ),
    Function::new("range", &[], Fixed(Ty::List(&Ty::Number)), building::range)
        .variadic(number("params"))
        .not_null(),
    Function::new("reverse", &[source("list")], Computed(rearranging::reverse_type), rearranging::reverse)
        .not_null(),
    Function::new("setintersection", &[set("first_set")], Computed(sets::result_type), sets::intersection)
        .variadic(set("other_sets"))
        .not_null(),
    Function::new("setproduct", &[], Fixed(Ty::Any), product::setproduct)
        .variadic(source("sets").unknown().open(Open::AsIs))
        .not_null(),
    Function::new("setsubtract", &[set("a"), set("b")], Computed(sets::result_type), sets::difference)
        .not_null(),
    Function::new("setunion", &[set("first_set")], Computed(sets::result_type), sets::union)
        .variadic(set("other_sets"))
        .not_null(),
    Function::new(
        "slice",
        &[source("list"), number("start_index"), number("end_index")],
        Computed(rearranging::slice_type),
        rearranging::slice,
    )
    .not_null(),
    Function::new("sort", &[as_written("list", STRINGS).unknown()], Fixed(STRINGS), rearranging::sort)
        .not_null(),
    Function::new(
        "transpose",
        &[parameter("values", Ty::Map(&STRINGS))],
        Fixed(Ty::Map(&STRINGS)),
        maps::transpose,
    )
    .not_null(),
    Function::new("values", &[source("mapping")], Computed(maps::values_type), maps::values).not_null(),
    Function::new(
        "zipmap",
        &[parameter("keys", STRINGS).marked(), source("values")],
        Computed(maps::zipmap_type),
        maps::zipmap,
    )
    .not_null(),
];
