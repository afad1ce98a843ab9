//! `cargo xtask scale`: the default recogniser on a catalogue of any size.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use vote_core::{GrayImage, Stream};
use vote_io::picture::{self, GalleryFile};
use vote_jobs::Watch;
use vote_jobs::recognize::{self, Gallery, LabelledPhoto, Tally};
use vote_recognize::{Batch, FindParams, Index, IndexParams, Label, Reference};

use crate::photos::{self, percent};

/// One photo in so many is timed alone.
const WAITS_ONE_IN: usize = 5;

/// Measure building, opening, finding and adding with a large catalogue
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Real photos, with gallery/, distractors/, photos/ and truth.csv
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// The size of the catalogue. It is filled up with mirrored and recombined distractors
    #[arg(long)]
    pictures: usize,
    /// Fill it up with generated codes instead, which skips describing them
    #[arg(long)]
    generated: bool,
    /// Keep the index here
    #[arg(long, value_name = "INDEX")]
    keep: Option<PathBuf>,
    /// The most memory for the index, such as 4GB [default: half of the machine's]
    #[arg(long, value_name = "SIZE")]
    memory: Option<bytesize::ByteSize>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (gallery, distractors) =
        (photos::list(&args.data.join("gallery"))?, photos::list(&args.data.join("distractors"))?);
    ensure!(
        !gallery.is_empty() && !distractors.is_empty(),
        "there must be pictures in gallery/ and distractors/"
    );
    let (folder, missing) =
        (tempfile::tempdir()?, args.pictures.saturating_sub(gallery.len() + distractors.len()));
    if !args.generated {
        recombine(&distractors, missing, folder.path())?;
    }
    let files = [gallery.clone(), distractors.clone(), photos::list(folder.path())?].concat();

    let path = args.keep.clone().unwrap_or(folder.path().join("catalogue.vote"));
    let bound = args.memory.map(|size| size.as_u64() as usize);
    let memory = recognize::memory(bound, Some(&path))?;
    let start = Instant::now();
    let mut index = Index::new(IndexParams::default())?;
    index.set_memory(memory.clone());
    let pictures: Gallery =
        files.into_iter().map(|file| (file.path, Label::new(file.id))).collect();
    let watch = Watch { listener: Some(&|notice| eprintln!("{notice}")), ..Watch::default() };
    let mut batch = pictures.describe(&index, watch)?;
    if args.generated {
        generate(&references(&index, &distractors)?, missing, &mut batch);
    }
    let tree_start = Instant::now();
    index.add(batch)?;
    index.save(&path)?;
    let (count, bytes) = (index.len(), path.metadata()?.len());
    println!(
        "{count} pictures, {:.1} kB each, {:.0} MB in all",
        bytes as f64 / count as f64 / 1e3,
        bytes as f64 / 1e6
    );
    println!(
        "built in {:.1?}, {:.1?} of it for the tree and saving; peak memory {}",
        start.elapsed(),
        tree_start.elapsed(),
        peak_memory()
    );
    drop(index);

    let start = Instant::now();
    let mut index = Index::open(&path)?;
    index.set_memory(memory.clone());
    println!("opened in {:.1?}", start.elapsed());
    let (photos, start) = (photos::of_flat_objects(&args.data)?, Instant::now());
    let tally = find_all(&index, &photos, &HashSet::new())?;
    println!(
        "{:.1}% found, in {:.1?} a photo on all cores",
        percent(tally.share_found()),
        start.elapsed() / photos.len() as u32
    );
    let absent: Vec<&str> = gallery.iter().step_by(2).map(|file| file.id.as_str()).collect();
    let index = index.without(&absent)?;
    let absent: HashSet<&str> = absent.into_iter().collect();
    let tally = find_all(&index, &photos, &absent)?;
    println!(
        "without half of the gallery: {} of {} unknown objects named",
        tally.unknown_named, tally.unknown
    );
    let is_known =
        |photo: &&LabelledPhoto| photo.shown.ids.iter().any(|id| !absent.contains(&**id));
    let (known, unknown): (Vec<_>, Vec<_>) =
        photos.iter().step_by(WAITS_ONE_IN).partition(is_known);
    println!(
        "median wait for a known photo {:.0?}, and an unknown one {:.0?}; peak memory {}",
        median_wait(&index, &known)?,
        median_wait(&index, &unknown)?,
        peak_memory()
    );

    let (new, start) = (index.describe(&picture::read(&gallery[0].path)?)?, Instant::now());
    Index::update(&path, |index| {
        index.set_memory(memory);
        index.add(vec![(Label::new("one more"), new)])
    })?;
    println!(
        "one picture added in {:.1?}, by appending {} kB",
        start.elapsed(),
        path.metadata()?.len().saturating_sub(bytes) / 1000
    );
    Ok(())
}

/// For one photo at a time, with its reading.
fn median_wait(index: &Index, photos: &[&LabelledPhoto]) -> Result<Duration> {
    let wait = |photo: &&LabelledPhoto| {
        let start = Instant::now();
        index.find(&picture::read(&photo.path)?, &FindParams::default())?;
        Ok(start.elapsed())
    };
    let mut waits: Vec<Duration> = photos.iter().map(wait).collect::<Result<_>>()?;
    waits.sort_unstable();
    Ok(waits.get(waits.len() / 2).copied().unwrap_or_default())
}

/// What stand-ins are made from. Pictures that are too plain have nothing to give.
fn references(index: &Index, files: &[GalleryFile]) -> Result<Vec<Reference>> {
    let one = |file: &GalleryFile| Ok(index.describe(&picture::read(&file.path)?).ok());
    files.par_iter().map(one).filter_map(Result::transpose).collect()
}

fn find_all(index: &Index, photos: &[LabelledPhoto], absent: &HashSet<&str>) -> Result<Tally> {
    let tally = |photo: &LabelledPhoto| {
        let found = index.find(&picture::read(&photo.path)?, &FindParams::default())?;
        let named: Vec<&str> = found.iter().map(|one| one.label.id.as_str()).collect();
        Ok(Tally::of(&photo.shown, &named, &|id| !absent.contains(id)))
    };
    photos.par_iter().map(tally).sum()
}

/// Writes `count` new covers, each of three bands from mirrored and stretched `sources`.
fn recombine(sources: &[GalleryFile], count: usize, folder: &Path) -> Result<()> {
    const SIZE: [usize; 2] = [290, 440];
    let sources: Vec<GrayImage> = sources
        .par_iter()
        .map(|file| Ok(picture::read(&file.path)?.gray))
        .collect::<Result<_>>()?;
    (0..count).into_par_iter().try_for_each(|number| {
        let (mut stream, mut pixels) = (Stream::new(0, number as u64), Vec::new());
        for band in 0..3 {
            let [width, height] =
                SIZE.map(|side| (side as f64 * stream.uniform(1.0, 1.25)) as usize);
            let source =
                vote_features::resize(&sources[stream.below(sources.len())], width, height);
            let (left, top) =
                (stream.below(width - SIZE[0] + 1), stream.below(height - SIZE[1] + 1));
            (band * SIZE[1] / 3..(band + 1) * SIZE[1] / 3)
                .for_each(|y| pixels.extend(source.row(top + y)[left..][..SIZE[0]].iter().rev()));
        }
        let jpeg = picture::encode_jpeg(SIZE[0], 1, &pixels, 75)?;
        Ok(std::fs::write(folder.join(format!("made{number}.jpg")), jpeg)?)
    })
}

/// Adds `count` references whose codes are drawn from all of `sources`, with an eighth of their bits flipped.
fn generate(sources: &[Reference], count: usize, batch: &mut Batch) {
    let codes: Vec<[u64; 2]> = sources.iter().flat_map(Reference::codes).copied().collect();
    for first in (0..count).step_by(1024) {
        let make = |number: usize| {
            let (mut stream, mut reference) =
                (Stream::new(0, number as u64), sources[number % sources.len()].clone());
            for code in reference.codes_mut() {
                *code = codes[stream.below(codes.len())]
                    .map(|word| word ^ stream.bits() & stream.bits() & stream.bits());
            }
            (Label::new(format!("generated{number}")), reference)
        };
        let made: Vec<_> = (first..count.min(first + 1024)).into_par_iter().map(make).collect();
        made.into_iter().for_each(|(label, reference)| batch.push(label, reference));
    }
}

/// As Linux reports it.
fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok()
    });
    kilobytes.map_or("unknown".to_owned(), |kilobytes| format!("{:.0} MB", kilobytes * 1.024e-3))
}
