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
    any(name).marked().passes_elements()
}

const fn set(name: &'static str) -> Parameter {
    parameter(name, Ty::Set(&Ty::Any)).dynamic()
}

const CANDIDATE: Parameter = parameter("vals", Ty::Any).nullable().unknown().dynamic().passes_elements();
const IGNORED: Parameter = parameter("vals", Ty::Any).nullable().unknown().dynamic();
const BOOLS: &[Parameter] = &[parameter("list", Ty::List(&Ty::Bool))];

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("alltrue", BOOLS, Fixed(Ty::Bool), searching::alltrue).not_null(),
    Function::new("anytrue", BOOLS, Fixed(Ty::Bool), searching::anytrue).not_null(),
    Function::new(
        "chunklist",
        &[parameter("list", LIST).marked().passes_elements(), number("size").marked()],
        Computed(rearranging::chunklist_type),
        rearranging::chunklist,
    )
    .not_null()
    .that(Use::Picks),
    Function::new("coalesce", &[], Fixed(Ty::Any), picking::coalesce)
        .variadic(CANDIDATE)
        .not_null()
        .that(Use::Knows),
    Function::new("coalescelist", &[], Fixed(Ty::Any), picking::coalescelist)
        .variadic(CANDIDATE)
        .not_null()
        .that(Use::Knows),
    Function::new("compact", &[parameter("list", STRINGS)], Fixed(STRINGS), searching::compact)
        .not_null()
        .that(Use::Gathers),
    Function::new("concat", &[], Computed(building::concat_type), building::concat)
        .variadic(source("seqs"))
        .not_null()
        .that(Use::Gathers),
    Function::new(
        "contains",
        &[parameter("list", Ty::Any), parameter("value", Ty::Any)],
        Fixed(Ty::Bool),
        searching::contains,
    )
    .not_null(),
    Function::new("distinct", &[parameter("list", LIST)], Computed(shared::first_type), searching::distinct)
        .not_null()
        .that(Use::Picks),
    Function::new(
        "element",
        &[source("list"), number("index")],
        Computed(picking::element_type),
        picking::element,
    )
    .that(Use::Picks),
    Function::new("flatten", &[source("list")], Fixed(Ty::Any), building::flatten)
        .not_null()
        .that(Use::Gathers),
    Function::new("index", &[any("list"), parameter("value", Ty::Any)], Fixed(Ty::Number), searching::index)
        .not_null(),
    Function::new("keys", &[source("inputMap").unknown()], Fixed(Ty::Any), maps::keys)
        .not_null()
        .that(Use::Picks),
    Function::new("length", &[source("value").unknown().dynamic()], Fixed(Ty::Number), picking::length)
        .not_null()
        .that(Use::Knows),
    Function::new("list", &[], Fixed(Ty::Any), |_| {
        Err(CallError::general("it was removed; write tolist([...])"))
    })
    .variadic(IGNORED),
    Function::new(
        "lookup",
        &[source("inputMap"), string("key").marked().decisive()],
        Computed(maps::lookup_type),
        maps::lookup,
    )
    .variadic(source("default").nullable().unknown().dynamic())
    .that(Use::Knows),
    Function::new("map", &[], Fixed(Ty::Any), |_| {
        Err(CallError::general("it was removed; write tomap({...})"))
    })
    .variadic(IGNORED),
    Function::new(
        "matchkeys",
        &[parameter("values", LIST), parameter("keys", LIST), parameter("searchset", LIST)],
        Computed(searching::matchkeys_type),
        searching::matchkeys,
    )
    .not_null(),
    Function::new("merge", &[], Computed(maps::merge_type), maps::merge)
        .variadic(source("maps").nullable().dynamic())
        .not_null()
        .that(Use::Gathers),
    Function::new("one", &[any("list").passes_elements()], Computed(picking::one_type), picking::one)
        .that(Use::Picks),
    Function::new("range", &[], Fixed(Ty::List(&Ty::Number)), building::range)
        .variadic(number("params"))
        .not_null(),
    Function::new("reverse", &[source("list")], Computed(rearranging::reverse_type), rearranging::reverse)
        .not_null()
        .that(Use::Gathers),
    Function::new("setintersection", &[set("first_set")], Computed(sets::result_type), sets::intersection)
        .variadic(set("other_sets"))
        .not_null(),
    Function::new("setproduct", &[], Fixed(Ty::Any), product::setproduct)
        .variadic(source("sets").unknown())
        .not_null()
        .that(Use::Picks),
    Function::new("setsubtract", &[set("a"), set("b")], Computed(sets::result_type), sets::difference)
        .not_null(),
    Function::new("setunion", &[set("first_set")], Computed(sets::result_type), sets::union)
        .variadic(set("other_sets"))
        .not_null()
        .that(Use::Gathers),
    Function::new(
        "slice",
        &[source("list"), number("start_index"), number("end_index")],
        Computed(rearranging::slice_type),
        rearranging::slice,
    )
    .not_null()
    .that(Use::Picks),
    Function::new("sort", &[parameter("list", STRINGS).unknown()], Fixed(STRINGS), rearranging::sort)
        .not_null(),
    Function::new(
        "transpose",
        &[parameter("values", Ty::Map(&STRINGS))],
        Fixed(Ty::Map(&STRINGS)),
        maps::transpose,
    )
    .not_null(),
    Function::new("values", &[source("mapping")], Computed(maps::values_type), maps::values)
        .not_null()
        .that(Use::Picks),
    Function::new(
        "zipmap",
        &[parameter("keys", STRINGS).marked().decisive(), source("values")],
        Computed(maps::zipmap_type),
        maps::zipmap,
    )
    .not_null()
    .that(Use::Picks),
];
