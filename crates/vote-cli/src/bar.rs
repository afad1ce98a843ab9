//! The one progress bar, which shows whichever stage the job is in.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use vote_jobs::Report;

#[derive(Default)]
pub(crate) struct Bar {
    terminal: MultiProgress,
    shown: Mutex<Option<ProgressBar>>,
}

impl Bar {
    pub(crate) fn is_hidden(&self) -> bool {
        self.terminal.is_hidden()
    }

    pub(crate) fn show(&self, Report { stage, done, total, .. }: Report) {
        let mut shown = self.shown();
        if done == total {
            return drop(shown.take());
        }
        let is_this_stage =
            |bar: &ProgressBar| bar.length() == Some(total as u64) && bar.message() == stage;
        let bar = shown.take().filter(is_this_stage).unwrap_or_else(|| {
            self.add(ProgressBar::new(total as u64), stage, "{msg} {wide_bar} {pos}/{len} {eta}")
        });
        bar.set_position(done as u64);
        *shown = Some(bar);
    }

    /// For work of unknown length.
    pub(crate) fn spin(&self, stage: &'static str) {
        let mut shown = self.shown();
        drop(shown.take());
        *shown = Some(self.add(ProgressBar::no_length(), stage, "{msg} {spinner}"));
    }

    pub(crate) fn clear(&self) {
        drop(self.shown().take());
    }

    /// Keeps the bar out of the way of what `write` prints.
    pub(crate) fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.terminal.suspend(write)
    }

    fn add(&self, bar: ProgressBar, stage: &'static str, template: &str) -> ProgressBar {
        let style = ProgressStyle::with_template(template).expect("the template is well formed");
        let bar = self
            .terminal
            .add(bar.with_style(style).with_message(stage).with_finish(ProgressFinish::AndClear));
        bar.enable_steady_tick(Duration::from_millis(100));
        bar
    }

    fn shown(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
