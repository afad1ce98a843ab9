//! Leaving no stray files on Ctrl-C.

use std::io;

/// Has an interrupt remove the drafts and lock files, and then end the program as it would have.
#[cfg(unix)]
pub(crate) fn tidy_up_first() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let wait = move || {
        if let Some(signal) = signals.forever().next() {
            vote_jobs::saved::abandon_writes();
            drop(signal_hook::low_level::emulate_default_handler(signal));
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

#[cfg(not(unix))]
pub(crate) fn tidy_up_first() -> io::Result<()> {
    Ok(())
}
