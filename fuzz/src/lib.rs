//! Each reader as a function of bytes, which goes on to use what it read. An error is a fine outcome;
//! a panic, a hang or an allocation past the cap is not.

mod reseal;

use std::alloc::System;
use std::error::Error;
use std::io::sink;
use std::path::Path;

use cap::Cap;
use serde::{Serialize, de::DeserializeOwned};
use tensor_voting::classify::{Classifier, Knn, TensorMetric, Tvbc1, Tvbc2};
use vote_core::{Rows, store};
use vote_io::cloud::Cloud;
use vote_io::model::{Examples, Model, Roles, saved_method};
use vote_io::picture;
use vote_io::table::Table;
use vote_recognize::{FindParams, Index, Label};
use vote_trees::{Forest, Names, Tree};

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
    ("picture", |bytes| Ok(picture::decode(bytes).map(drop)?)),
    // With its checksums left alone, a changed file would get no further than those.
    ("saved", |bytes| saved(&resealed(bytes))),
];

fn table(bytes: &[u8]) -> Outcome {
    let table = Table::parse(bytes, "table", &Default::default())?;
    let model =
        Model::<Tree>::train(&Examples::new(&table, &Roles::default())?, &Default::default())?;
    Ok(model.predict(&table).map(drop)?)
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
    let folder = tempfile::tempdir()?;
    let path = &folder.path().join("saved.vote");
    std::fs::write(path, bytes)?;
    if store::Reader::open(path)?.kind() == store::Kind::Index {
        return index(path);
    }
    match saved_method(path)?.as_str() {
        Forest::NAME => model::<Forest>(path),
        Knn::NAME => model::<Knn>(path),
        Tvbc1::NAME => model::<Tvbc1>(path),
        Tvbc2::NAME => model::<Tvbc2>(path),
        TensorMetric::NAME => model::<TensorMetric>(path),
        _ => {
            Model::<Tree>::open(path)?.classifier().rules(&Names::default()).for_each(drop);
            model::<Tree>(path)
        }
    }
}

fn index(path: &Path) -> Outcome {
    let photo = picture::decode(include_bytes!("../seeds/picture/indexed.jpg"))?;
    let mut index = Index::open(path)?;
    index.verify()?;
    index.entries()?;
    index.find(&photo, &FindParams::default())?;
    index.replace(vec![(Label::new("indexed"), index.describe(&photo)?)])?;
    Ok(index.find(&photo, &FindParams::default()).map(drop)?)
}

fn model<C: Classifier + Serialize + DeserializeOwned>(path: &Path) -> Outcome {
    let model = Model::<C>::open(path)?;
    let width = model.classifier().width();
    let values = [1.0, 25.0, f64::NAN].map(|value| vec![value; width]).concat();
    model.classifier().probabilities(Rows::new(&values, width)?)?;
    let table = Table::parse(b"size,colour,tax\n2,red,5\n,blue,5\n", "new", &Default::default())?;
    Ok(model.predict(&table).map(drop)?)
}
