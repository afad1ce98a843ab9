//! Times one job of a Rust peer on one thread, and prints the seconds and the answer as JSON.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use imageproc::hough::{LineDetectionOptions, detect_lines};
use kornia_imgproc::features::{FirstOctave, SiftConfig, SiftWorkspace, sift_detect_and_compute};
use linfa::prelude::{Dataset, Fit, Predict};
use ndarray::{Array1, Array2};
use serde_json::{Value, json};
use smartcore::ensemble::random_forest_classifier::{
    RandomForestClassifier, RandomForestClassifierParameters,
};
use smartcore::linalg::basic::matrix::DenseMatrix;

#[derive(Parser)]
enum Job {
    /// kornia's SIFT with its fast descriptors, after one run that warms up
    Sift { picture: PathBuf, max_features: usize, contrast: f64, runs: usize },
    /// imageproc's Canny edges and Hough lines
    Lines { canny: f32, votes: u32, pictures: Vec<PathBuf> },
    /// linfa's forest of 100 trees. The last column of each table numbers the class
    Linfa { known: PathBuf, unseen: PathBuf },
    /// smartcore's forest of 100 trees
    Smartcore { known: PathBuf, unseen: PathBuf },
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let answer = match Job::parse() {
        Job::Sift { picture, max_features, contrast, runs } => {
            sift(&picture, max_features, contrast, runs)
        }
        Job::Lines { canny, votes, pictures } => lines(canny, votes, &pictures),
        Job::Linfa { known, unseen } => linfa(&known, &unseen),
        Job::Smartcore { known, unseen } => smartcore(&known, &unseen),
    };
    println!("{}", answer?);
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

fn sift(picture: &Path, n_features: usize, contrast_threshold: f64, runs: usize) -> Result<Value> {
    let gray = image::open(picture)?.into_luma8();
    let (width, height) = (gray.width() as usize, gray.height() as usize);
    let shades: Vec<f32> = gray.iter().map(|&shade| shade.into()).collect();
    let config = SiftConfig { n_features, contrast_threshold, ..SiftConfig::default() };
    let mut space = SiftWorkspace::new();
    let mut extract = || {
        Ok(sift_detect_and_compute(
            &mut space,
            &shades,
            width,
            height,
            &config,
            FirstOctave::Double,
            usize::MAX,
            true,
        )?)
    };
    let found = extract()?;
    let mut seconds = (0..runs).map(|_| Ok(timed(&mut extract)?.1)).collect::<Result<Vec<_>>>()?;
    seconds.sort_by(f64::total_cmp);
    // Like OpenCV's, its points lie a quarter pixel off; that is not held against it.
    let frames = found
        .keypoints
        .iter()
        .map(|p| json!({"x": p.x - 0.25, "y": p.y - 0.25, "scale": p.size / 2.0}));
    let (frames, descriptors): (Vec<_>, Vec<_>) =
        (frames.collect(), found.descriptors.chunks(128).collect());
    Ok(json!({"seconds": seconds[runs / 2], "frames": frames, "descriptors": descriptors}))
}

fn lines(canny: f32, vote_threshold: u32, pictures: &[PathBuf]) -> Result<Value> {
    let find = |path: &PathBuf| {
        let edges = imageproc::edges::canny(&image::open(path)?.into_luma8(), canny / 3.0, canny);
        let lines =
            detect_lines(&edges, LineDetectionOptions { vote_threshold, suppression_radius: 8 });
        Ok(lines
            .iter()
            .map(|line| [(line.angle_in_degrees as f32).to_radians(), -line.r])
            .collect())
    };
    let (lines, seconds) = timed(|| pictures.iter().map(find).collect::<Result<Vec<Vec<_>>>>())?;
    Ok(json!({"seconds": seconds, "lines": lines}))
}

fn read(path: &Path) -> Result<(Array2<f32>, Vec<usize>)> {
    let mut rows: Vec<Vec<f32>> =
        csv::Reader::from_path(path)?.deserialize().collect::<Result<_, _>>()?;
    let classes = rows.iter_mut().filter_map(|row| Some(row.pop()? as usize)).collect();
    Ok((Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat())?, classes))
}

fn linfa(known: &Path, unseen: &Path) -> Result<Value> {
    let (forest, training) = timed(|| {
        let (rows, classes) = read(known)?;
        // It draws columns for each tree, not each split, and the usual square root would starve them.
        let params = linfa_ensemble::RandomForestParams::new(linfa_trees::DecisionTree::params());
        let params = params.ensemble_size(100).bootstrap_proportion(1.0).feature_proportion(0.6);
        Ok(params.fit(&Dataset::new(rows, Array1::from(classes)))?)
    })?;
    let rows = read(unseen)?.0;
    let (labels, predicting) = timed(|| Ok(forest.predict(&rows).to_vec()))?;
    Ok(json!({"training": training, "predicting": predicting, "labels": labels}))
}

fn smartcore(known: &Path, unseen: &Path) -> Result<Value> {
    let dense = |rows: Array2<f32>| {
        DenseMatrix::new(rows.nrows(), rows.ncols(), rows.into_iter().collect(), false)
    };
    let (forest, training) = timed(|| {
        let ((rows, classes), params) = (read(known)?, RandomForestClassifierParameters::default());
        Ok(RandomForestClassifier::fit(&dense(rows)?, &classes, params.with_n_trees(100))?)
    })?;
    let rows = dense(read(unseen)?.0)?;
    let (labels, predicting) = timed(|| Ok(forest.predict(&rows)?))?;
    Ok(json!({"training": training, "predicting": predicting, "labels": labels}))
}
