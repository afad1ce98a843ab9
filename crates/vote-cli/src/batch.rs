//! Doing one job on many inputs.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};

use crate::console::Console;

/// Why one input of a batch has no result.
pub(crate) enum Failure {
    /// The input is at fault, so the others go on.
    Input(anyhow::Error),
    /// Nothing more can be done.
    Job(anyhow::Error),
}

impl Failure {
    pub(crate) fn input(error: impl Into<anyhow::Error>) -> Self {
        Self::Input(error.into())
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Job(error.into())
    }
}

/// Runs `work` on all threads, and hands the results to `deliver` in the order of `inputs`, as soon
/// as they are ready. It is an error if no input can be read.
///
/// Each thread takes one input at a time. A parallel iterator would let a waiting thread start a
/// second, and memory would no longer be bounded by the number of threads.
pub(crate) fn run<I: Sync, R: Send>(
    console: &Console,
    what: &'static str,
    inputs: &[I],
    work: impl Fn(&I) -> Result<R, Failure> + Sync,
    mut deliver: impl FnMut(&I, R) -> Result<()> + Send,
) -> Result<()> {
    let mut delivered = 0;
    let settle = |input: &I, result| match result {
        Ok(result) => deliver(input, result).map(|()| delivered += 1),
        Err(Failure::Input(error)) if inputs.len() > 1 => {
            console.skip(error);
            Ok(())
        }
        Err(Failure::Input(error) | Failure::Job(error)) => Err(error),
    };
    let queue = Mutex::new(Queue { early: BTreeMap::new(), due: 0, settle, outcome: Ok(()) });
    let (next, bar) = (AtomicUsize::new(0), console.bar(what, inputs.len()));
    let worker = || {
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(input) = inputs.get(position) else { return };
            let result = work(input);
            bar.inc(1);
            let queue = &mut *queue.lock().expect("no worker panics");
            queue.early.insert(position, result);
            while let Some(result) =
                queue.early.remove(&queue.due).filter(|_| queue.outcome.is_ok())
            {
                queue.outcome = (queue.settle)(&inputs[queue.due], result);
                queue.due += 1;
            }
            if queue.outcome.is_err() {
                return;
            }
        }
    };
    rayon::scope(|scope| {
        (0..rayon::current_num_threads().min(inputs.len())).for_each(|_| scope.spawn(|_| worker()));
    });
    queue.into_inner().expect("no worker panics").outcome?;
    if delivered == 0 {
        bail!("none of the inputs could be read");
    }
    Ok(())
}

struct Queue<R, F> {
    /// Results that wait for earlier ones.
    early: BTreeMap<usize, R>,
    due: usize,
    settle: F,
    outcome: Result<()>,
}
