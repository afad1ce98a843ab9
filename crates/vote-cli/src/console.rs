//! Everything that reaches the terminal: results, notes, warnings, progress and the exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;
use vote_jobs::table::csv_cell;
use vote_jobs::{Notice, Progress, Watch};

use crate::advice::explain;
use crate::bar::Bar;

pub(crate) struct Console {
    quiet: bool,
    bar: Bar,
    skipped_input: AtomicBool,
}

impl Console {
    pub(crate) fn new(quiet: bool) -> Self {
        Self { quiet, bar: Bar::default(), skipped_input: AtomicBool::new(false) }
    }

    /// Prints one line of results.
    pub(crate) fn line(&self, text: impl Display) -> io::Result<()> {
        self.print(&printable(text))
    }

    /// Prints `value` as one line of JSON.
    pub(crate) fn json(&self, value: &impl Serialize) -> io::Result<()> {
        self.print(&json_line(value)?)
    }

    /// Prints one row of CSV.
    pub(crate) fn csv(&self, cells: Vec<String>) -> io::Result<()> {
        self.print(&cells.iter().map(|cell| csv_cell(cell)).collect::<Vec<_>>().join(","))
    }

    /// Prints rows in aligned columns.
    pub(crate) fn table(&self, rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
        let rows: Vec<Vec<String>> =
            rows.into_iter().map(|row| row.iter().map(printable).collect()).collect();
        let mut widths = Vec::new();
        for row in &rows {
            widths.resize(row.len().max(widths.len()), 0);
            widths
                .iter_mut()
                .zip(row)
                .for_each(|(width, cell)| *width = cell.width().max(*width).min(200));
        }
        rows.iter().try_for_each(|row| {
            let padded = |(cell, width): (&String, &usize)| {
                cell.clone() + &" ".repeat(width.saturating_sub(cell.width()) + 2)
            };
            let line: String = row.iter().zip(&widths).map(padded).collect();
            self.print(line.trim_end())
        })
    }

    /// Says what was done or chosen.
    pub(crate) fn note(&self, text: impl Display) {
        if !self.quiet {
            self.tell(text);
        }
    }

    pub(crate) fn warn(&self, text: impl Display) {
        self.tell(format_args!("warning: {text}"));
    }

    /// Runs `job` with a watch that shows its progress, on a terminal, and its notices.
    pub(crate) fn watching<T>(&self, job: impl FnOnce(Watch) -> T) -> T {
        let show = |report| {
            self.bar.show(report);
            ControlFlow::Continue(())
        };
        let progress =
            if self.shows_progress() { Progress::new(&show) } else { Progress::default() };
        let result = job(Watch { progress, listener: Some(&|notice| self.notice(notice)) });
        self.bar.clear();
        result
    }

    /// Shows a spinner during `work`, whose length is unknown.
    pub(crate) fn spinning<T>(&self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        if self.shows_progress() {
            self.bar.spin(stage);
        }
        let result = work();
        self.bar.clear();
        result
    }

    /// Keeps the bar out of the way of what `write` prints.
    pub(crate) fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }

    /// Gives the exit status.
    pub(crate) fn finish(&self, outcome: anyhow::Result<()>) -> u8 {
        let is_closed_pipe = |error: &anyhow::Error| {
            error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
        };
        match outcome {
            Err(error) if !is_closed_pipe(&error) => {
                self.tell(format_args!("error: {}", explain(&error)));
                2
            }
            _ => u8::from(self.skipped_input.load(Ordering::Relaxed)),
        }
    }

    fn shows_progress(&self) -> bool {
        !self.quiet && !self.bar.is_hidden()
    }

    /// After an input that could not be read, the job goes on, and ends with status 1.
    fn notice(&self, notice: Notice) {
        let Notice::Unreadable(error) = notice else { return self.warn(notice) };
        self.skipped_input.store(true, Ordering::Relaxed);
        self.tell(format_args!("error: {}", explain(&error.into())));
    }

    fn print(&self, line: &str) -> io::Result<()> {
        self.suspend(|| writeln!(io::stdout(), "{line}"))
    }

    fn tell(&self, text: impl Display) {
        // If standard error is closed, there is nowhere left to report that.
        drop(self.suspend(|| writeln!(io::stderr(), "{}", printable(text))));
    }
}

/// `text` with whatever could move the cursor or reorder a line spelled out as an escape.
pub(crate) fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for c in text.to_string().chars() {
        match is_control(c) {
            true => shown.extend(c.escape_default()),
            false => shown.push(c),
        }
    }
    shown
}

/// `value` as one line of JSON that is safe to show.
pub(crate) fn json_line(value: &impl Serialize) -> io::Result<String> {
    // JSON escapes only the controls below U+0020. Escaping the rest changes no value.
    let escape = |c: char| if is_control(c) { format!("\\u{:04x}", c as u32) } else { c.into() };
    let text = serde_json::to_string(value)?;
    let is_plain = text.bytes().max() < Some(0x7f);
    Ok(if !is_plain && text.contains(is_control) {
        text.chars().map(escape).collect()
    } else {
        text
    })
}

/// "1 picture", "2 pictures".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
