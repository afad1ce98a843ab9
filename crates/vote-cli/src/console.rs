//! Everything that reaches the terminal: results, notes, warnings, progress and the exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

pub(crate) struct Console {
    quiet: bool,
    bars: MultiProgress,
    skipped_input: AtomicBool,
}

impl Console {
    pub(crate) fn new(quiet: bool) -> Self {
        Self { quiet, bars: MultiProgress::new(), skipped_input: AtomicBool::new(false) }
    }

    /// Prints one line of results.
    pub(crate) fn line(&self, text: impl Display) -> io::Result<()> {
        self.print(&printable(text))
    }

    /// Prints `value` as one line of JSON.
    pub(crate) fn json(&self, value: &impl Serialize) -> io::Result<()> {
        self.print(&json_line(value)?)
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
                .for_each(|(width, cell)| *width = cell.chars().count().max(*width).min(200));
        }
        rows.iter().try_for_each(|row| {
            let line: String =
                row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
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

    /// Names an input that could not be read. The job goes on, and ends with status 1.
    pub(crate) fn skip(&self, why: impl Display) {
        self.skipped_input.store(true, Ordering::Relaxed);
        self.tell(format_args!("error: {why:#}"));
    }

    /// A bar for `steps` steps, gone when dropped. It shows only on a terminal.
    pub(crate) fn bar(&self, what: &'static str, steps: usize) -> ProgressBar {
        self.progress(ProgressBar::new(steps as u64), what, "{msg} {wide_bar} {pos}/{len} {eta}")
    }

    /// Like a bar, for work of unknown length.
    pub(crate) fn spinner(&self, what: &'static str) -> ProgressBar {
        let spinner = self.progress(ProgressBar::no_length(), what, "{msg} {spinner}");
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
        spinner
    }

    pub(crate) fn finish(&self, outcome: anyhow::Result<()>) -> ExitCode {
        let is_closed_pipe = |error: &anyhow::Error| {
            error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
        };
        match outcome {
            Err(error) if !is_closed_pipe(&error) => {
                self.tell(format_args!("error: {error:#}"));
                ExitCode::from(2)
            }
            _ => ExitCode::from(u8::from(self.skipped_input.load(Ordering::Relaxed))),
        }
    }

    fn progress(&self, bar: ProgressBar, what: &'static str, template: &str) -> ProgressBar {
        if self.quiet {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template(template).expect("the template is well formed");
        self.bars
            .add(bar.with_style(style).with_message(what).with_finish(ProgressFinish::AndClear))
    }

    fn print(&self, line: &str) -> io::Result<()> {
        self.bars.suspend(|| writeln!(io::stdout(), "{line}"))
    }

    fn tell(&self, text: impl Display) {
        // If standard error is closed, there is nowhere left to report that.
        drop(self.bars.suspend(|| writeln!(io::stderr(), "{}", printable(text))));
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
    Ok(if text.contains(is_control) { text.chars().map(escape).collect() } else { text })
}

/// A callback for training that moves `bar` on.
pub(crate) fn stepper(bar: &ProgressBar) -> impl Fn(usize) + Sync {
    |steps| {
        bar.set_length(steps as u64);
        bar.inc(1);
    }
}

/// "1 picture", "2 pictures".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
