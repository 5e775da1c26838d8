//! The retry loop of every request to a provider or a service.

use std::time::Duration;

use super::Failure;

/// A request that can be made more than once.
pub trait Attempt: Send {
    /// What a request that succeeds gives.
    type Output;

    /// Makes the request once.
    fn run(&mut self) -> impl Future<Output = Result<Self::Output, Failure>> + Send;

    /// Changes the request to avoid `failure`, and says whether it did. Such a retry is not counted.
    fn adapt(&mut self, _failure: &Failure) -> bool {
        false
    }

    /// Called when the request is about to be made again, after `pause`.
    fn before_retry(&mut self, _failure: &Failure, _pause: Duration) {}
}

/// Makes a request, and up to `limit` times again while its failure is one that may pass.
pub async fn retry<A: Attempt>(mut attempt: A, limit: u32) -> Result<A::Output, Failure> {
    let mut retries = 0;
    loop {
        let failure = match attempt.run().await {
            Ok(output) => return Ok(output),
            Err(failure) => failure,
        };
        let pause = if attempt.adapt(&failure) {
            Duration::ZERO
        } else if let Some(pause) = failure.pause_after(retries).filter(|_| retries < limit) {
            retries += 1;
            pause
        } else {
            return Err(failure);
        };
        attempt.before_retry(&failure, pause);
        tokio::time::sleep(pause).await;
    }
}
