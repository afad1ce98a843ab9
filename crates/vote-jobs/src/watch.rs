//! What a job says while it runs.

use crate::{Error, Notice, Progress};

/// Who follows a job. By default nobody does.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    /// Shows how far the job is, and can cancel it.
    pub progress: Progress<'a>,
    /// Hears of each input that is passed over. Without one, the first such input is an error, so
    /// that none is lost unnoticed.
    pub listener: Option<&'a (dyn Fn(Notice) + Sync)>,
}

impl Watch<'_> {
    /// Passes `notice` to the listener, or fails if there is none.
    pub fn tell(&self, notice: Notice) -> Result<(), Error> {
        match (self.listener, notice) {
            (Some(listener), notice) => listener(notice),
            (None, Notice::Unreadable(error)) => return Err(error),
            (None, notice) => return Err(Error::Unheard(Box::new(notice))),
        }
        Ok(())
    }
}

impl<'a> From<Progress<'a>> for Watch<'a> {
    fn from(progress: Progress<'a>) -> Self {
        Self { progress, listener: None }
    }
}
