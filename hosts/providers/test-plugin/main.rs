//! A provider for nigari's tests. It speaks protocol 6, or 5 in the mode `five`.
//!
//! It is steered through its working directory. A file `mode` there chooses a fault or a variant, it notes
//! each call in a file `calls`, and it connects to a socket `signal` when it reaches a point that a test
//! waits for. The connection stays open for as long as the process lives.

mod answers;
mod objects;
mod schema;
mod server;

use std::fs::{self, File};
use std::io::{self, Write};
use std::process;

use tokio::net::TcpListener;

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    note("start");
    match mode().as_str() {
        "exit" => {
            eprintln!("no licence for this machine");
            process::exit(3);
        }
        "babble" => {
            eprintln!("confused");
            println!("good morning");
            hang().await;
        }
        "hang" => hang().await,
        #[cfg(unix)]
        mode if mode != "tcp" => {
            let variable = if mode == "older" { "TMPDIR" } else { "PLUGIN_UNIX_SOCKET_DIR" };
            // As long a name as a real plugin's.
            let socket = std::env::var(variable).map_err(io::Error::other)? + "/plugin1234567890";
            let listener = tokio::net::UnixListener::bind(&socket)?;
            println!("1|{}|unix|{socket}|grpc|", if mode == "five" { 5 } else { 6 });
            if mode == "deaf" {
                hang().await;
            }
            server::serve(listener.accept().await?.0).await;
        }
        _ => {
            let listener = TcpListener::bind("127.0.0.1:0").await?;
            println!("1|6|tcp|{}|grpc|", listener.local_addr()?);
            server::serve(listener.accept().await?.0).await;
        }
    }
    // Like a real plugin, it outlives a client that only hangs up.
    std::future::pending().await
}

fn mode() -> String {
    fs::read_to_string("mode").unwrap_or_default()
}

fn note(call: &str) {
    let mut calls = File::options().create(true).append(true).open("calls").unwrap();
    calls.write_all(format!("{} {call}\n", process::id()).as_bytes()).unwrap();
}

async fn hang() {
    #[cfg(unix)]
    let _signal = tokio::net::UnixStream::connect("signal").await;
    std::future::pending().await
}
