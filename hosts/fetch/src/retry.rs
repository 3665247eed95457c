//! Trying again after a failure that may pass.

use std::time::Duration;

/// Before the second try, and the third.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub(crate) enum Failure {
    /// With the pause that the server asked for.
    Passing(String, Option<Duration>),
    Lasting(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Lasting(message)
    }
}

impl From<Failure> for String {
    fn from((Failure::Passing(message, _) | Failure::Lasting(message)): Failure) -> String {
        message
    }
}

pub(crate) fn with_retries<T>(mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T, String> {
    let mut pauses = PAUSES.into_iter();
    loop {
        match (attempt(), pauses.next()) {
            (Err(Failure::Passing(reason, asked)), Some(pause)) => {
                tracing::info!(reason, "trying again");
                std::thread::sleep(asked.unwrap_or(pause).min(LONGEST_PAUSE));
            }
            (result, _) => return Ok(result?),
        }
    }
}
