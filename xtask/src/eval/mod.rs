//! `cargo xtask eval`: measurements as text, JSON and one self-contained HTML page.

mod boundaries;
mod forests;
mod ladder;
mod lines;
mod look_alikes;
mod report;
mod table1;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::datasets::in_repository;
use crate::fetch;
use report::Report;
pub(crate) use report::print_table;

/// Reproduce the paper's and the chapter's results, and write a report
#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// Run only these parts
    #[arg(long, value_delimiter = ',', value_name = "PART,..")]
    only: Vec<Part>,
    /// How many times cross-validation is repeated, each time with other folds [default: 5, or 1 on tables of over 1,000 rows]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=100))]
    shuffles: Option<u64>,
    /// Use the publishers' originals in place of the bundled tables
    #[arg(long)]
    fetch: bool,
    #[command(flatten)]
    source: fetch::Args,
    /// Climb the ladder on real photos, with gallery/, photos/ and truth.csv, not on rendered ones
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Where report.html and results.json go [default: target/eval]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// The paper's Table 1 and Figures 1 to 4
    Classifiers,
    /// A forest's log loss, and its R2 in regression
    Forests,
    /// The chapter's Figure 11.1, and lines against noise and clutter
    Lines,
    /// The chapter's recipes for recognition, side by side
    Ladder,
    /// Series, close-ups, pages, forms and other hard kinds, rendered
    LookAlikes,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let report = measure(args, Report::default())?;
    let out = args.out.clone().unwrap_or_else(|| in_repository("target/eval"));
    fs::create_dir_all(&out)?;
    fs::write(out.join("results.json"), report.json()?)?;
    fs::write(out.join("report.html"), report.html())?;
    println!("\nwrote results.json and report.html in {}", out.display());
    Ok(())
}

/// The accuracies of a whole run on the bundled data, in percent.
pub(crate) fn accuracies() -> Result<BTreeMap<String, f64>> {
    Ok(measure(&Args::default(), Report::quiet())?.accuracies)
}

fn measure(args: &Args, mut report: Report) -> Result<Report> {
    let wanted = |part| args.only.is_empty() || args.only.contains(&part);
    if wanted(Part::Classifiers) {
        if args.fetch {
            fetch::run(&args.source)?;
        }
        let tasks = table1::tasks(&if args.fetch {
            fetch::cache()
        } else {
            in_repository("datasets/tables")
        })?;
        table1::run(&tasks, args.shuffles, &mut report)?;
        boundaries::run(&tasks, &mut report)?;
    }
    if wanted(Part::Forests) {
        forests::run(&mut report)?;
    }
    if wanted(Part::Lines) {
        lines::run(&mut report)?;
    }
    if wanted(Part::Ladder) {
        ladder::run(args.data.as_deref(), &mut report)?;
    }
    if wanted(Part::LookAlikes) {
        look_alikes::run(&mut report)?;
    }
    Ok(report)
}
