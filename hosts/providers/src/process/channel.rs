//! gRPC over one connection, with messages as bytes.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::{Buf, BufMut, Bytes};
use http::uri::{PathAndQuery, Uri};
use hyper::body::Incoming;
use hyper::client::conn::http2::{Builder, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tonic::body::Body;
use tonic::client::Grpc;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::{Request, Response, Status, Streaming};

use super::handshake::Address;

const MAX_MESSAGE_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct Channel(SendRequest<Body>);

impl Channel {
    pub async fn connect(address: &Address) -> io::Result<Channel> {
        match address {
            #[cfg(unix)]
            Address::Unix(path) => Channel::over(tokio::net::UnixStream::connect(path).await?).await,
            #[cfg(not(unix))]
            Address::Unix(_) => Err(io::ErrorKind::Unsupported.into()),
            Address::Loopback(address) => {
                let stream = TcpStream::connect(address).await?;
                stream.set_nodelay(true)?;
                Channel::over(stream).await
            }
        }
    }

    async fn over(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> io::Result<Channel> {
        let handshake = Builder::new(TokioExecutor::new()).handshake(TokioIo::new(stream));
        let (sender, connection) = handshake.await.map_err(io::Error::other)?;
        tokio::spawn(connection);
        Ok(Channel(sender))
    }

    pub async fn unary(&self, path: &'static str, message: Bytes) -> Result<Bytes, Status> {
        let path = PathAndQuery::from_static(path);
        self.client().unary(Request::new(message), path, Verbatim).await.map(Response::into_inner)
    }

    pub async fn subscribe(&self, path: &'static str) -> Result<Streaming<Bytes>, Status> {
        let path = PathAndQuery::from_static(path);
        self.client()
            .server_streaming(Request::new(Bytes::new()), path, Verbatim)
            .await
            .map(Response::into_inner)
    }

    /// Whether a call failed for want of a connection, rather than by the plugin's own answer.
    pub fn is_broken(&self, status: &Status) -> bool {
        self.0.is_closed() || std::error::Error::source(status).is_some()
    }

    fn client(&self) -> Grpc<Channel> {
        Grpc::with_origin(self.clone(), Uri::from_static("http://plugin"))
            .max_decoding_message_size(MAX_MESSAGE_BYTES)
    }
}

impl tower_service::Service<http::Request<Body>> for Channel {
    type Response = http::Response<Incoming>;
    type Error = hyper::Error;
    type Future = Pin<Box<dyn Future<Output = hyper::Result<Self::Response>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<hyper::Result<()>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        Box::pin(self.0.send_request(request))
    }
}

/// Leaves messages encoded, so that a schema can be cached as it came.
struct Verbatim;

impl Codec for Verbatim {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Verbatim;
    type Decoder = Verbatim;

    fn encoder(&mut self) -> Verbatim {
        Verbatim
    }

    fn decoder(&mut self) -> Verbatim {
        Verbatim
    }
}

impl Encoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, out: &mut EncodeBuf<'_>) -> Result<(), Status> {
        out.put_slice(&message);
        Ok(())
    }
}

impl Decoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, message: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(message.copy_to_bytes(message.remaining())))
    }
}
