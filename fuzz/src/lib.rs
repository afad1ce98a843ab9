//! Each reader as a function of bytes, which goes on to use what it read. An error is a fine outcome;
//! a panic, a hang or an allocation past the cap is not.

mod reseal;

use std::alloc::System;
use std::error::Error;
use std::io::sink;

use cap::Cap;
use vote_jobs::classify::{self, Method, Model, Roles};
use vote_jobs::clouds::Cloud;
use vote_jobs::recognize::{FindParams, Index, Label};
use vote_jobs::saved::{Contents, Saved};
use vote_jobs::table::Table;
use vote_jobs::{Progress, Rows, Source, picture};

pub use reseal::resealed;

/// Ends the process at an allocation that takes it past its limit.
#[global_allocator]
pub static MEMORY: Cap<System> = Cap::new(System, 1 << 30);

/// Whether a file could be read and used.
pub type Outcome = Result<(), Box<dyn Error>>;
/// Reads and uses a file.
pub type Reader = fn(&[u8]) -> Outcome;

/// Each reader, under the name of its folder in `seeds/`, which also begins its files in `findings/`.
pub const READERS: [(&str, Reader); 4] = [
    ("table", table),
    ("cloud", cloud),
    ("picture", pictures),
    // With its checksums left alone, a changed file would get no further than those.
    ("saved", |bytes| saved(&resealed(bytes))),
];

fn pictures(bytes: &[u8]) -> Outcome {
    // An animation can have any number of frames, and each takes time.
    const MAX_FRAMES: usize = 4;
    let frames = picture::Frames::of(Source::from_bytes(bytes.to_vec()), "picture".as_ref())?;
    frames.take(MAX_FRAMES).for_each(drop);
    Ok(picture::decode(bytes).map(drop)?)
}

fn table(bytes: &[u8]) -> Outcome {
    let table = Table::parse(bytes, "table", &Default::default())?;
    let examples = classify::examples(&table, &Roles::default())?;
    let model = Model::train(&examples, &Method::Tree.into(), Progress::default())?;
    Ok(model.predict_table(&table, Progress::default()).map(drop)?)
}

fn cloud(bytes: &[u8]) -> Outcome {
    let name = if bytes.starts_with(b"v ") { "cloud.obj" } else { "cloud.xyz" };
    let cloud = Cloud::parse(bytes, name, &[], &Default::default())?;
    let rows: Vec<usize> = (0..cloud.points().len()).collect();
    cloud.write_csv(&rows, &mut sink())?;
    Ok(cloud.write_ply(&rows, &mut sink())?)
}

/// Opens and uses an index or a model.
pub fn saved(bytes: &[u8]) -> Outcome {
    match Saved::from_bytes(bytes)?.contents {
        Contents::Index(index) => use_index(*index),
        Contents::Model(model) => use_model(&model),
    }
}

fn use_index(mut index: Index) -> Outcome {
    let photo = picture::decode(include_bytes!("../seeds/picture/indexed.jpg"))?;
    index.entries()?;
    index.find(&photo, &FindParams::default())?;
    index.replace(vec![(Label::new("indexed"), index.describe(&photo)?)])?;
    Ok(index.find(&photo, &FindParams::default()).map(drop)?)
}

fn use_model(model: &Model) -> Outcome {
    model.rules();
    let width = model.schema().features.len();
    let values = [1.0, 25.0, f64::NAN].map(|value| vec![value; width]).concat();
    let rows = Rows::new(&values, width)?;
    drop(model.explain(rows));
    if model.schema().is_regression() {
        return Ok(model.intervals(&model.estimate(rows, Progress::default())?, 0.9).map(drop)?);
    }
    model.probabilities(rows, Progress::default())?;
    let table = Table::parse(b"size,colour,tax\n2,red,5\n,blue,5\n", "new", &Default::default())?;
    Ok(model.predict_table(&table, Progress::default()).map(drop)?)
}
