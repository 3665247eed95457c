//! An error or a warning, with its source lines.

use std::io::{self, Write};

use nigari_api::internal::set_at;
use nigari_api::{CycleEdge, Diagnostic};

use crate::snippet::write_snippet;
use crate::{Palette, Plain, Role, write_citation};

/// Of a longer cycle, so many references are shown at the start and at the end.
const LONGEST_CYCLE: usize = 12;
const KEPT_AT_START: usize = 6;
const KEPT_AT_END: usize = 3;

/// It ends in an empty line.
pub fn write_diagnostic(out: &mut impl Write, diagnostic: &Diagnostic, palette: Palette) -> io::Result<()> {
    let (role, label) =
        if diagnostic.is_error() { (Role::Error, "Error:") } else { (Role::Warning, "Warning:") };
    writeln!(
        out,
        "{} {}",
        palette.paint(role, label),
        palette.paint(Role::Name, Plain(diagnostic.summary()))
    )?;
    if diagnostic.cycle_edges().is_empty() {
        write_place(out, diagnostic, role, palette)?;
    } else {
        write_cycle(out, diagnostic.cycle_edges(), role, palette)?;
    }
    for line in diagnostic.detail().lines() {
        writeln!(out, "{}{}", if line.is_empty() { "" } else { "  " }, Plain(line))?;
    }
    writeln!(out)
}

fn write_place(
    out: &mut impl Write,
    diagnostic: &Diagnostic,
    role: Role,
    palette: Palette,
) -> io::Result<()> {
    let place = diagnostic.location().map(|location| format!("at {location}"));
    let node = diagnostic.address().map(|address| match diagnostic.others() {
        0 => format!("in {address}"),
        others => format!("in {address} and {others} more"),
    });
    let whereabouts = Vec::from_iter(place.into_iter().chain(node)).join(", ");
    if !whereabouts.is_empty() {
        writeln!(out, "  {}", Plain(&whereabouts))?;
    }
    let Some(location) = diagnostic.location() else { return Ok(()) };
    let values = diagnostic.values().map(|(reference, value)| {
        let reference = Vec::from_iter(reference.lines().map(str::trim)).join(" ");
        format!("{} is {}", palette.paint(Role::Name, Plain(&reference)), Plain(value))
    });
    write_snippet(out, location, values, role, palette)?;
    let Some(location) = set_at(diagnostic) else { return Ok(()) };
    writeln!(out, "  {}", Plain(&format!("set at {location}")))?;
    write_snippet(out, location, std::iter::empty(), role, palette)
}

fn write_cycle(out: &mut impl Write, edges: &[CycleEdge], role: Role, palette: Palette) -> io::Result<()> {
    let skipped = if edges.len() > LONGEST_CYCLE { KEPT_AT_START..edges.len() - KEPT_AT_END } else { 0..0 };
    for (at, edge) in edges.iter().enumerate() {
        if skipped.contains(&at) {
            if at == skipped.start {
                let bar = palette.paint(role, '┆');
                writeln!(out, "  {bar}  {} more references; --json names every member", skipped.len())?;
            }
            continue;
        }
        let corner = palette.paint(role, if at == 0 { "╭─▶" } else { "│  " });
        let from = palette.paint(Role::Name, Plain(edge.from()));
        writeln!(out, "  {corner} {from} needs {}", Plain(edge.to()))?;
        if let Some(location) = edge.location() {
            write!(out, "  {}     ", palette.paint(role, '│'))?;
            write_citation(out, location, palette)?;
        }
    }
    writeln!(out, "  {}", palette.paint(role, "╰──"))
}
