//! The parser alone, on one thread.

use std::time::Instant;

use crate::shapes::{blocks, chain};
use crate::table;

pub fn throughput() {
    table(&["Text", "size", "speed"]);
    let joined =
        |workload: crate::shapes::Workload| workload.files.into_iter().map(|(_, text)| text).collect();
    let texts: [(&str, String, usize); 2] = [
        ("20,000 resource blocks", joined(blocks(20_000)), 20_002),
        ("200,000 locals", joined(chain(200_000)), 2),
    ];
    for (name, text, blocks) in texts {
        let mut times = [(); 5].map(|()| {
            let started = Instant::now();
            let parsed = nigari_hcl_parser::parse_body(&text, 512);
            assert_eq!((parsed.body.blocks.len(), parsed.errors.len()), (blocks, 0));
            started.elapsed()
        });
        times.sort();
        let megabytes = text.len() as f64 / 1e6;
        println!("| {name} | {megabytes:.1} MB | {:.0} MB/s |", megabytes / times[2].as_secs_f64());
    }
}
