//! Spreads the steps of one question over the cores.

use std::sync::{LazyLock, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The steps take well under a millisecond, which more threads would spend on waking up.
const MAX_THREADS: usize = 4;

/// Questions have threads of their own, so that they never queue behind indexing. They are kept,
/// since a new thread can take a millisecond to start.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let helpers = cores.min(MAX_THREADS) - 1;
    let pool = ThreadPoolBuilder::new().num_threads(helpers);
    (helpers > 0).then(|| pool.build().ok())?
});

/// A caller that is itself one of many parallel jobs gets none. While it waited for them it would
/// take up the next job, and so on until its stack ran out.
fn helpers() -> Option<&'static ThreadPool> {
    match rayon::current_thread_index() {
        Some(_) => None,
        None => HELPERS.as_ref(),
    }
}

/// Runs `own` on the calling thread, and `beside` on another if there is a core for it. Only `own`
/// may wait for a server.
pub fn join<A, B: Send>(own: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    let Some(pool) = helpers() else {
        return (own(), beside());
    };
    let mut other = None;
    let own = pool.in_place_scope(|scope| {
        scope.spawn(|_| other = Some(beside()));
        own()
    });
    (own, other.expect("a scope waits for its tasks"))
}

/// `work` for each of `items`, in their order. The calling thread starts at once, and others join it.
pub fn map_in_parallel<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    let Some(pool) = (items.len() > 1).then(helpers).flatten() else {
        return items.into_iter().map(work).collect();
    };
    let wanted = pool.current_num_threads().min(items.len() - 1);
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let waiting = Mutex::new(items.into_iter().zip(&mut results));
    let next = || waiting.lock().expect("no work is done under it").next();
    let work_off = || {
        while let Some((item, result)) = next() {
            *result = Some(work(item));
        }
    };
    pool.in_place_scope(|scope| {
        for _ in 0..wanted {
            scope.spawn(|_| work_off());
        }
        work_off();
    });
    results.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parallel_job_stays_on_its_thread() {
        let thread = || std::thread::current().id();
        rayon::scope(|_| {
            assert_eq!(join(thread, thread), (thread(), thread()));
            assert_eq!(map_in_parallel(0..100, |_| thread()), [thread(); 100]);
        });
    }

    #[test]
    fn results_keep_the_order_of_their_items() {
        for count in [0, 1, 2, 1000] {
            let doubled: Vec<u32> = (0..count).map(|number| 2 * number).collect();
            assert_eq!(map_in_parallel(0..count, |number| 2 * number), doubled);
        }
    }
}
