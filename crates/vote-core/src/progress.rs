//! Watching and cancelling long calls. Each has a twin, ending in `_with`, that takes a [`Progress`].
//!
//! ```
//! use std::ops::ControlFlow;
//! use vote_core::progress::{Cancelled, Progress, Report};
//!
//! let halfway = |report: Report| match 2 * report.done < report.total {
//!     true => ControlFlow::Continue(()),
//!     false => ControlFlow::Break(()),
//! };
//! let stage = Progress::new(&halfway).stage("counting", 10)?;
//! assert_eq!(stage.advance(4), Ok(()));
//! assert_eq!(stage.advance(1), Err(Cancelled));
//! # Ok::<(), Cancelled>(())
//! ```

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// How far a call has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// What it is doing, such as "voting".
    pub stage: &'static str,
    /// The steps of this stage that are done. Threads may report slightly out of order.
    pub done: usize,
    /// The most steps that the stage can take.
    pub total: usize,
}

/// The watcher asked a call to stop. What the call was to change is as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Who watches a call. By default nobody does.
#[derive(Clone, Copy, Default)]
pub struct Progress<'a>(Option<&'a dyn Watcher>);

trait Watcher: Sync {
    fn hear(&self, report: Report) -> Result<(), Cancelled>;
}

impl<F: Fn(Report) -> ControlFlow<()> + Sync> Watcher for F {
    fn hear(&self, report: Report) -> Result<(), Cancelled> {
        self(report).continue_value().ok_or(Cancelled)
    }
}

impl<'a> Progress<'a> {
    /// Has `watcher` called, often and from any thread. It returns `Break` to cancel.
    pub fn new(watcher: &'a (impl Fn(Report) -> ControlFlow<()> + Sync)) -> Self {
        Self(Some(watcher))
    }

    /// Begins a stage of `total` steps.
    pub fn stage(self, name: &'static str, total: usize) -> Result<Stage<'a>, Cancelled> {
        let stage = Stage { progress: self, name, total, done: 0.into(), cancelled: false.into() };
        stage.check().map(|()| stage)
    }
}

impl std::fmt::Debug for Progress<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Progress").field("is_watched", &self.0.is_some()).finish()
    }
}

/// A part of a call whose steps are counted. Threads share it.
#[derive(Debug)]
pub struct Stage<'a> {
    progress: Progress<'a>,
    name: &'static str,
    total: usize,
    done: AtomicUsize,
    /// One refusal stops every thread, whatever the watcher says later.
    cancelled: AtomicBool,
}

impl Stage<'_> {
    /// Reports that `steps` more are done.
    #[inline]
    pub fn advance(&self, steps: usize) -> Result<(), Cancelled> {
        let Some(watcher) = self.progress.0 else { return Ok(()) };
        if self.cancelled.load(Relaxed) {
            return Err(Cancelled);
        }
        let done = self.done.fetch_add(steps, Relaxed) + steps;
        let report = Report { stage: self.name, done: done.min(self.total), total: self.total };
        watcher.hear(report).inspect_err(|_| self.cancelled.store(true, Relaxed))
    }

    /// Asks whether to go on, in the middle of a step.
    pub fn check(&self) -> Result<(), Cancelled> {
        self.advance(0)
    }

    /// For a long call within one step: it can be cancelled, but its own stages are not reported.
    pub fn nested(&self) -> Progress<'_> {
        Progress(self.progress.0.and(Some(self)))
    }
}

impl Watcher for Stage<'_> {
    fn hear(&self, _: Report) -> Result<(), Cancelled> {
        self.check()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn a_nested_call_is_heard_as_its_parent_and_one_refusal_is_final() {
        let heard = Mutex::new(Vec::new());
        let watcher = |report: Report| {
            let mut heard = heard.lock().unwrap();
            heard.push((report.stage, report.done));
            if heard.len() == 4 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let outer = Progress::new(&watcher).stage("outer", 3).unwrap();
        outer.advance(1).unwrap();
        let inner = outer.nested().stage("inner", 50).unwrap();
        assert_eq!([inner.advance(20), outer.advance(1)], [Err(Cancelled); 2]);
        assert_eq!(
            *heard.lock().unwrap(),
            [("outer", 0), ("outer", 1), ("outer", 1), ("outer", 1)]
        );
    }
}
