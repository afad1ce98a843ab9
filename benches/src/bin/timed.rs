//! Times one library call without the reading and printing around it, for the scripts in `peers/`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use serde_json::json;
use vote_core::quantile::median;
use vote_features::{DescriptorKind, Sift, SiftParams};
use vote_io::{model::Model, table::Table};
use vote_trees::{Classifier, Forest};

#[derive(Parser)]
enum Call {
    /// SIFT on one thread: prints the median seconds, the frames and the descriptors
    Sift { picture: PathBuf, max_features: usize, contrast: f32, runs: usize },
    /// A saved forest on every row of a table: prints the median seconds and the labels
    Predict { model: PathBuf, table: PathBuf, threads: usize, runs: usize },
}

fn main() -> Result<()> {
    match Call::parse() {
        Call::Sift { picture, max_features, contrast, runs } => {
            let gray = vote_io::picture::read(picture)?.gray;
            let descriptor = DescriptorKind::Sift;
            let sift =
                Sift::new(SiftParams { max_features, contrast, descriptor, ..Default::default() })?;
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
            let (features, seconds) = pool.install(|| median_time(runs, || sift.extract(&gray)));
            let descriptors: Vec<&[f32]> =
                features.descriptors.iter().map(|row| &row[..]).collect();
            println!(
                "{}",
                json!({"seconds": seconds, "frames": features.frames, "descriptors": descriptors})
            );
        }
        Call::Predict { model, table, threads, runs } => {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
            let (model, table) =
                (Model::<Forest>::open(model)?, Table::read(table, &Default::default())?);
            let encoded = model.schema().encode(&table)?;
            let (_, seconds) = median_time(runs, || model.classifier().predict_all(encoded.rows()));
            println!("{}", json!({"seconds": seconds, "labels": model.predict(&table)?}));
        }
    }
    Ok(())
}

/// The result of a first run, which warms up, and the median time of `runs` more.
fn median_time<T>(runs: usize, work: impl Fn() -> T) -> (T, f64) {
    let result = work();
    let time = |_| {
        let start = Instant::now();
        std::hint::black_box(work());
        start.elapsed().as_secs_f64()
    };
    let mut seconds: Vec<f64> = (0..runs.max(1)).map(time).collect();
    (result, median(&mut seconds).expect("there was a run"))
}
