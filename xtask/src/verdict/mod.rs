//! `cargo xtask fit-verdict`: gathering evidence from labelled sets, and fitting the verdict to it.

pub(crate) mod corpus;
mod fit;
mod folder;
pub(crate) mod gather;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use vote_recognize::verdict::Verdict;

use crate::datasets::in_repository;
use crate::eval::print_table;
use crate::photos::percent;
use crate::rendered;
use corpus::Search;

const CORPUS: &str = "datasets/verdict";
const WEIGHTS: &str = "crates/vote-recognize/src/find/decide/weights.txt";
/// `eval` renders its photos with another.
const RENDERING_SEED: u64 = 1;

/// Fit the weights by which `find` names an object or none
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Gather evidence from these labelled sets, or folders of sets, and from the rendered ones. Other sets
    /// keep the evidence that the repository has
    #[arg(long, num_args = 0.., value_name = "DIR")]
    data: Option<Vec<PathBuf>>,
    /// The most photos of one set that are searched
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    photos: u32,
    /// Print the figures, and write nothing
    #[arg(long)]
    check: bool,
}

/// Each set's name, and its evidence as a table.
type Tables = BTreeMap<String, String>;

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut tables = corpus::tables_in(&in_repository(CORPUS))?;
    if let Some(roots) = &args.data {
        let mut sets = folder::sets_in(roots, args.photos as usize)?;
        sets.extend(rendered::sets(RENDERING_SEED)?);
        for set in sets {
            eprintln!("searching {} photos of {}", set.photos.len(), set.name);
            tables.insert(set.name.clone(), corpus::to_csv(&gather::searches(&set)?)?);
        }
    }
    // From the tables as they are saved, so that the repository alone gives the same weights.
    let sets = parsed(&tables)?;
    let sets: Vec<&[Search]> = sets.iter().map(Vec::as_slice).collect();
    let verdict = fit::fit(&sets);
    print_table(&figures(&tables, &sets, &verdict));
    if !args.check {
        for (name, table) in &tables {
            fs::write(in_repository(CORPUS).join(format!("{name}.csv")), table)?;
        }
        fs::write(in_repository(WEIGHTS), verdict.to_string())?;
        println!("wrote {WEIGHTS}");
    }
    Ok(())
}

fn parsed(tables: &Tables) -> Result<Vec<Vec<Search>>> {
    tables.iter().map(|(name, table)| corpus::from_csv(table, name)).collect()
}

/// A row for each set: with the present weights, with the new `verdict`, and when it is left out of the fit.
fn figures(tables: &Tables, sets: &[&[Search]], verdict: &Verdict) -> Vec<Vec<String>> {
    let names: Vec<&str> = tables.keys().map(String::as_str).collect();
    let of_set = |own: usize| {
        let others = (0..sets.len()).filter(|&other| !are_related(names[own], names[other]));
        let left_out = fit::fit(&Vec::from_iter(others.map(|other| sets[other])));
        let tallies = [Verdict::fitted(), verdict, &left_out]
            .map(|verdict| corpus::tally(sets[own], verdict));
        let found = tallies.map(|tally| percent(tally.share_found()));
        [found, tallies.map(|tally| percent(tally.share_unknown_named()))].concat()
    };
    let mut rows: Vec<(&str, Vec<f64>)> = tables
        .keys()
        .map(String::as_str)
        .zip((0..sets.len()).into_par_iter().map(of_set).collect::<Vec<_>>())
        .collect();
    let mean = |column: usize| {
        let real = rows.iter().filter(|(name, _)| !name.starts_with(rendered::PREFIX));
        let values: Vec<f64> =
            real.map(|(_, row)| row[column]).filter(|value| !value.is_nan()).collect();
        values.iter().sum::<f64>() / values.len() as f64
    };
    let header = [
        "set",
        "found now, %",
        "refitted",
        "left out",
        "unknowns named now, %",
        "refitted",
        "left out",
    ];
    rows.push(("mean of the real sets", (0..header.len() - 1).map(mean).collect()));
    let text = |(name, values): (&str, Vec<f64>)| {
        [name.to_owned()]
            .into_iter()
            .chain(values.iter().map(|value| format!("{value:.1}")))
            .collect()
    };
    [header.map(String::from).into()].into_iter().chain(rows.into_iter().map(text)).collect()
}

/// `covers-close-ups` shows the objects of `covers`, so they are left out together.
fn are_related(a: &str, b: &str) -> bool {
    let extends = |long: &str, short: &str| {
        long.strip_prefix(short).is_some_and(|rest| rest.starts_with('-'))
    };
    a == b || extends(a, b) || extends(b, a)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_evidence_gives_the_committed_weights() {
        let sets = parsed(&corpus::tables_in(&in_repository(CORPUS)).unwrap()).unwrap();
        let refitted = fit::fit(&sets.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let numbers = |verdict: &Verdict| {
            let of_terms =
                verdict.terms.iter().flat_map(|term| term.slopes.into_iter().chain([term.typical]));
            Vec::from_iter(of_terms.chain(verdict.biases))
        };
        for (new, old) in numbers(&refitted).into_iter().zip(numbers(Verdict::fitted())) {
            assert!((new - old).abs() < 0.01, "{new} is not {old}; run `cargo xtask fit-verdict`");
        }
    }
}
