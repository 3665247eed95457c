//! A web server on loopback that keeps each request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub struct Server {
    pub host: String,
    pub url: String,
    /// In DER, if it speaks TLS.
    pub certificate: Vec<u8>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gives the bytes to send for a path.
    pub fn plain(answer: impl Fn(&str) -> Vec<u8> + Send + Sync + 'static) -> Server {
        Server::start(None, answer)
    }

    pub fn secure(answer: impl Fn(&str) -> Vec<u8> + Send + Sync + 'static) -> Server {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        #[allow(deprecated, reason = "it is the provider that the fetcher has")]
        let tls = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![made.cert.der().clone()], key);
        Server { certificate: made.cert.der().to_vec(), ..Server::start(Some(tls.unwrap().into()), answer) }
    }

    fn start(
        tls: Option<Arc<ServerConfig>>,
        answer: impl Fn(&str) -> Vec<u8> + Send + Sync + 'static,
    ) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let url = format!("{}://{host}", if tls.is_some() { "https" } else { "http" });
        let server = Server { host, url, certificate: Vec::new(), requests: Arc::default() };
        let shared = Arc::new((server.requests.clone(), answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (shared, tls) =
                    (shared.clone(), tls.clone().map(|it| ServerConnection::new(it).unwrap()));
                thread::spawn(move || match tls {
                    Some(tls) => serve(StreamOwned::new(tls, stream), &shared.0, &shared.1),
                    None => serve(stream, &shared.0, &shared.1),
                });
            }
        });
        server
    }

    /// The path and the credentials of each request since the last call.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn serve(
    mut stream: impl Read + Write,
    requests: &Mutex<Vec<String>>,
    answer: impl Fn(&str) -> Vec<u8>,
) -> io::Result<()> {
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    let credentials = head.iter().find_map(|line| line.strip_prefix("authorization:"));
    requests.lock().unwrap().push(format!("{path}{}", credentials.unwrap_or_default()));
    stream.write_all(&answer(path))?;
    stream.flush()
}

/// `head` is a status, and perhaps header lines after it.
pub fn reply(head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let (head, body) = (head.replace('\n', "\r\n"), body.as_ref());
    let head = format!("HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

pub fn zipped(name: &str, text: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(text.as_bytes()).unwrap();
    zip.finish().unwrap().into_inner()
}
