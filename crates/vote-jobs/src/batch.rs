//! Doing one job on many inputs.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Error, Notice, Progress, Watch};

/// Why one input of a batch has no result.
#[derive(Debug)]
pub enum Failure<E> {
    /// The input is at fault, so the others go on.
    Input(Error),
    /// Nothing more can be done.
    Job(E),
}

impl<E> Failure<E> {
    /// Blames the input for `error`.
    pub fn input(error: impl Into<Error>) -> Self {
        Self::Input(error.into())
    }
}

impl<E> From<E> for Failure<E> {
    fn from(error: E) -> Self {
        Self::Job(error)
    }
}

/// Runs `work` on all threads, and hands the results to `deliver` in the order of `inputs`, as soon
/// as they are ready. It is an error if no input can be read.
///
/// Each thread takes one input at a time. A parallel iterator would let a waiting thread start a
/// second, and memory would no longer be bounded by the number of threads.
pub fn run<I: Sync, R: Send, E: From<Error> + Send>(
    stage: &'static str,
    inputs: &[I],
    watch: Watch,
    work: impl Fn(&I, Progress) -> Result<R, Failure<E>> + Sync,
    mut deliver: impl FnMut(&I, R) -> Result<(), E> + Send,
) -> Result<(), E> {
    let is_alone = inputs.len() == 1;
    let mut delivered = 0;
    let settle = |input: &I, result| match result {
        Ok(result) => deliver(input, result).map(|()| delivered += 1),
        Err(Failure::Input(error)) if is_alone || matches!(error, Error::Cancelled(_)) => {
            Err(error.into())
        }
        Err(Failure::Input(error)) => Ok(watch.tell(Notice::Unreadable(error))?),
        Err(Failure::Job(error)) => Err(error),
    };
    let queue = Mutex::new(Queue { early: BTreeMap::new(), due: 0, settle, outcome: Ok(()) });
    let next = AtomicUsize::new(0);
    let stage = watch.progress.stage(stage, inputs.len()).map_err(Error::from)?;
    // A lone input shows its own stages.
    let progress = if is_alone { watch.progress } else { stage.nested() };
    let worker = || {
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(input) = inputs.get(position) else { return };
            let result = work(input, progress);
            let result = stage.advance(1).map_err(Failure::input).and(result);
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
        return Err(Error::NothingRead.into());
    }
    Ok(())
}

struct Queue<R, F, E> {
    /// Results that wait for earlier ones.
    early: BTreeMap<usize, R>,
    due: usize,
    settle: F,
    outcome: Result<(), E>,
}
