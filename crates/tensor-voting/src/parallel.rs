//! Spreading work over the caller's rayon pool.
//!
//! Each use of a parallel iterator compiles rayon's machinery again. These share one.

use std::convert::Infallible;
use std::sync::Mutex;

use rayon::prelude::*;
use vote_core::Cancelled;
use vote_core::progress::Stage;

/// The points that a thread takes at a time: whole leaves of their tree.
pub(crate) const RUN: usize = 512;

/// The result of `work` on each of `tasks`, in order. It stops soon after an error.
pub(crate) fn try_map<T: Send, R: Send, E: Send>(
    tasks: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let slots: Vec<_> = tasks.into_iter().map(|task| Mutex::new((Some(task), None))).collect();
    while_true(slots.len(), &|at| {
        let (task, result) = &mut *slots[at].lock().expect("each slot is locked once");
        *result = task.take().map(&work);
        matches!(result, Some(Ok(_)))
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

fn while_true(count: usize, work: &(dyn Fn(usize) -> bool + Sync)) {
    (0..count).into_par_iter().all(work);
}

pub(crate) fn map<T: Send, R: Send>(
    tasks: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let Ok(results) = try_map(tasks, |task| Ok::<_, Infallible>(work(task)));
    results
}

/// Gives `work` each run of `out`, and where it starts. Each item is a step of `stage`.
pub(crate) fn in_runs<T: Send>(
    out: &mut [T],
    stage: &Stage,
    work: impl Fn(usize, &mut [T]) + Sync,
) -> Result<(), Cancelled> {
    let advance = |(number, run): (usize, &mut [T])| {
        work(number * RUN, run);
        stage.advance(run.len())
    };
    try_map(out.chunks_mut(RUN).enumerate(), advance).map(drop)
}

/// The `value` at each position up to `count`, where each is too cheap to be a task.
pub(crate) fn tabulate<T: Clone + Default + Send>(
    count: usize,
    value: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let mut values = vec![T::default(); count];
    map(values.chunks_mut(RUN).enumerate(), |(number, run)| {
        (number * RUN..).zip(run).for_each(|(at, out)| *out = value(at));
    });
    values
}
