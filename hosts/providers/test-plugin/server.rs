//! Just enough gRPC.

use bytes::Bytes;
use h2::RecvStream;
use h2::server::SendResponse;
use http::{HeaderMap, HeaderValue, Request, Response};
use tokio::io::{AsyncRead, AsyncWrite};

use crate::answers::answer;

const OK: u16 = 0;
const UNIMPLEMENTED: u16 = 12;
/// A flag for compression, and a length.
const PREFIX_BYTES: usize = 5;

pub async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin) {
    let mut connection = h2::server::handshake(stream).await.unwrap();
    while let Some(Ok((request, reply))) = connection.accept().await {
        tokio::spawn(respond(request, reply));
    }
}

async fn respond(request: Request<RecvStream>, mut reply: SendResponse<Bytes>) -> Result<(), h2::Error> {
    let (head, mut body) = request.into_parts();
    let mut received = Vec::new();
    while let Some(chunk) = body.data().await.transpose()? {
        body.flow_control().release_capacity(chunk.len())?;
        received.extend(chunk);
    }
    let message = answer(head.uri.path(), &received[PREFIX_BYTES..]).await;
    let head = Response::builder().header("content-type", "application/grpc").body(()).unwrap();
    let mut stream = reply.send_response(head, false)?;
    if let Some(message) = &message {
        let length = u32::try_from(message.len()).unwrap().to_be_bytes();
        stream.send_data([&[0], &length[..], message].concat().into(), false)?;
    }
    let mut trailers = HeaderMap::new();
    trailers.insert("grpc-status", HeaderValue::from(if message.is_some() { OK } else { UNIMPLEMENTED }));
    stream.send_trailers(trailers)
}
