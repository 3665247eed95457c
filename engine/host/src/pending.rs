use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use futures_util::stream::{BoxStream, StreamExt};

use crate::Error;

/// The answer to a question that has been asked: `.await` it, or [`wait`](Pending::wait) for it.
#[must_use = "the answer is lost unless it is awaited"]
pub struct Pending<T>(BoxFuture<'static, Result<T, Error>>);

pub fn pending<T>(answer: impl Future<Output = Result<T, Error>> + Send + 'static) -> Pending<T> {
    Pending(Box::pin(answer))
}

impl<T> Pending<T> {
    /// Blocks this thread until the answer is there. In async code, `.await` instead.
    pub fn wait(self) -> Result<T, Error> {
        pollster::block_on(self)
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.as_mut().poll(context)
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Pending").finish_non_exhaustive()
    }
}

/// Items that arrive over time. It is also a `futures` stream.
#[must_use = "the items are lost unless they are read"]
pub struct Stream<T>(BoxStream<'static, T>);

pub fn stream<T>(items: impl futures_util::Stream<Item = T> + Send + 'static) -> Stream<T> {
    Stream(items.fuse().boxed())
}

impl<T> Stream<T> {
    /// The next item, or `None` after the last.
    pub async fn next(&mut self) -> Option<T> {
        self.0.next().await
    }

    /// The items as an iterator that blocks this thread for each.
    pub fn blocking(mut self) -> impl Iterator<Item = T> {
        std::iter::from_fn(move || pollster::block_on(self.next()))
    }
}

impl<T> futures_util::Stream for Stream<T> {
    type Item = T;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        self.0.poll_next_unpin(context)
    }
}

impl<T> fmt::Debug for Stream<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Stream").finish_non_exhaustive()
    }
}
