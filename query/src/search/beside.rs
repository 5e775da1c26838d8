//! Shares one search between two threads. A thread of its own never queues behind indexing, as the pool would.

use crate::error::Result;

/// Runs `other` on a new thread while `own` runs on this one.
pub(super) fn beside<A, B: Send>(own: impl FnOnce() -> A, other: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let other = scope.spawn(other);
        (own(), other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// What `work` makes of each of `items` and its place, in their order.
pub(super) fn map_beside<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(usize, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = std::sync::atomic::AtomicUsize::new(0);
    let take = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
        places.map_while(|place| Some((place, work(place, items.get(place)?)))).collect::<Vec<_>>()
    };
    let (mut done, other) = beside(take, take);
    done.extend(other);
    done.sort_by_key(|(place, _)| *place);
    done.into_iter().map(|(_, result)| result).collect()
}
