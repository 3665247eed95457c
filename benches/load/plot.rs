//! Time against nodes, on logarithmic axes, as `scaling.svg` in the target folder.

use std::fmt::Write;

use crate::process::{checked_median, nigari, peer_plan, peers};
use crate::shapes::named;

const COLOURS: [&str; 3] = ["#0b7285", "#e8590c", "#7048e8"];

fn x(nodes: f64) -> f64 {
    70.0 + (nodes.log10() - 2.0) * 120.0
}

fn y(seconds: f64) -> f64 {
    340.0 - (seconds.log10() + 3.0) * 64.0
}

pub fn draw() {
    let mut svg = String::from(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 750 390' font-family='sans-serif' font-size='13'>\n\
         <rect width='750' height='390' fill='white'/>\n<text x='310' y='382' text-anchor='middle'>nodes</text>\n",
    );
    for (label, power) in ["100", "1,000", "10,000", "100,000", "1,000,000"].into_iter().zip(2..) {
        let x = x(10f64.powi(power));
        writeln!(
            svg,
            "<path d='M{x} 20V340' stroke='#ddd'/><text x='{x}' y='360' text-anchor='middle'>{label}</text>"
        )
        .unwrap();
    }
    for (label, power) in ["1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s"].into_iter().zip(-3..) {
        let y = y(10f64.powi(power));
        writeln!(
            svg,
            "<path d='M70 {y}H550' stroke='#ddd'/><text x='62' y='{}' text-anchor='end'>{label}</text>",
            y + 4.0
        )
        .unwrap();
    }
    let mut legend = 30;
    for (program, colour) in ["nigari"].into_iter().chain(peers()).zip(COLOURS) {
        for (shape, dashes) in named(&["pairs", "modules"]).zip(["none", "6 4"]) {
            let sizes = [100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000];
            let mut last = 0.0;
            let points = sizes.into_iter().map_while(|nodes| {
                let workload = (shape.build)(nodes);
                let taken = match program {
                    "nigari" => {
                        let (directory, runs) = (workload.write(), if nodes > 100_000 { 1 } else { 5 });
                        let runs = (0..runs).map(|_| nigari(directory.path(), &[]));
                        checked_median(runs.collect(), workload.answer).time
                    }
                    // The next size would only use up its patience.
                    _ if last > 4.0 => return None,
                    peer => peer_plan(peer, workload.write().path(), workload.answer)?,
                };
                last = taken.as_secs_f64();
                Some(format!("{:.1},{:.1} ", x(nodes as f64), y(last)))
            });
            let style = format!("fill='none' stroke='{colour}' stroke-width='2' stroke-dasharray='{dashes}'");
            writeln!(svg, "<polyline points='{}' {style}/>", points.collect::<String>()).unwrap();
            let label = format!("<text x='596' y='{}'>{program}, {}</text>", legend + 4, shape.name);
            writeln!(svg, "<path d='M562 {legend}h28' {style}/>{label}").unwrap();
            legend += 22;
        }
    }
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/scaling.svg");
    std::fs::write(path, svg + "</svg>\n").unwrap();
    println!("{path}");
}
