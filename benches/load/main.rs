//! The benchmarks. `cargo bench --bench load` runs them all, and with `-- scale glue` only those named.
//! Each checks its answer, and prints a Markdown table.

mod embedded;
mod floor;
mod live;
mod parser;
mod plot;
mod process;
mod refusals;
mod shapes;
mod state;
mod whole_process;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BENCHMARKS: [(&str, fn()); 11] = [
    ("peers", whole_process::beside_peers),
    ("scale", whole_process::scaling),
    ("million", whole_process::million),
    ("threads", whole_process::threads),
    ("state", state::unchanged),
    ("plot", plot::draw),
    ("parser", parser::throughput),
    ("glue", embedded::glue_with_latency),
    ("many", embedded::many_evaluations),
    ("live", live::updates),
    ("refusals", refusals::all),
];

fn main() {
    let mut wanted: Vec<_> = std::env::args().skip(1).collect();
    if let Some((first, flags)) = wanted.split_first()
        && first == process::MEASURE
    {
        return process::report_on_binary(flags);
    }
    if wanted.first().is_some_and(|first| first == live::MEASURE) {
        return live::report_on_self(&wanted[1..]);
    }
    wanted.retain(|argument| !argument.starts_with('-'));
    let names = BENCHMARKS.map(|(name, _)| name);
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the benchmarks are {names:?}");
    for (name, run) in BENCHMARKS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}

fn table(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn time(duration: std::time::Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}
