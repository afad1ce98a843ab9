//! Running a job without the GIL, so that other threads go on and Ctrl-C is heard.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use vote_jobs::{Error, Progress, Watch};

use crate::errors::to_python;

/// A job that is under way.
pub(crate) struct Job {
    pool: &'static ThreadPool,
    is_cancelled: AtomicBool,
    notices: Mutex<Vec<String>>,
}

impl Job {
    /// Does `work` on the pool. Locks must be taken before this: a thread of the pool that waits takes
    /// up other jobs, and would then wait for itself.
    pub(crate) fn install<T: Send>(
        &self,
        work: impl FnOnce(Watch) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let watcher = |_| {
            if self.is_cancelled.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let listener = |notice: vote_jobs::Notice| {
            self.notices.lock().unwrap_or_else(PoisonError::into_inner).push(notice.to_string())
        };
        let mut work = Some(work);
        let mut attempt = || {
            let _lead = Lead::take()?;
            let watch = Watch { progress: Progress::new(&watcher), listener: Some(&listener) };
            work.take().map(|work| work(watch))
        };
        loop {
            if let Some(result) = self.pool.install(&mut attempt) {
                return result;
            }
        }
    }
}

/// The mark of a thread that leads a job. While it waits for a helper it is offered other jobs, and
/// must decline them, or its own would stall until they were done.
struct Lead;

thread_local!(static IS_LEADING: Cell<bool> = const { Cell::new(false) });

impl Lead {
    fn take() -> Option<Self> {
        if IS_LEADING.replace(true) { None } else { Some(Self) }
    }
}

impl Drop for Lead {
    fn drop(&mut self) {
        IS_LEADING.set(false);
    }
}

/// [`run_locking`], for work that takes no lock.
pub(crate) fn run<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(Watch) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    run_locking(py, |job| job.install(work))
}

/// Waits for `work`, and turns its notices into warnings. On a signal it cancels the work and raises
/// at once, since some steps cannot be interrupted.
pub(crate) fn run_locking<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Job) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    const PATIENCE: Duration = Duration::from_millis(50);
    let job =
        Arc::new(Job { pool: pool(py)?, is_cancelled: false.into(), notices: Mutex::default() });
    let (sender, receiver) = channel();
    let own = Arc::clone(&job);
    std::thread::Builder::new().spawn(move || drop(sender.send(work(&own))))?;
    let outcome = py.detach(move || {
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("this is a bug in vote"));
                }
            }
        }
    });
    job.is_cancelled.store(true, Ordering::Relaxed);
    let result = outcome?;
    let notices = std::mem::take(&mut *job.notices.lock().unwrap_or_else(PoisonError::into_inner));
    for notice in notices {
        py.import("warnings")?.call_method1("warn", (notice, py.None(), 2))?;
    }
    result.map_err(to_python)
}

/// A forked process has none of its parent's threads, so it makes a pool of its own. The GIL keeps a
/// fork from happening while the lock is held.
fn pool(_: Python) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut kept = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = kept.filter(|&(process, _)| process == std::process::id()) {
        return Ok(pool);
    }
    vote_jobs::keep_freed_memory();
    let pool =
        ThreadPoolBuilder::new().build().map_err(|error| PyOSError::new_err(error.to_string()))?;
    Ok(kept.insert((std::process::id(), Box::leak(Box::new(pool)))).1)
}
