//! Each limit of `docs/limits.md`: input at it works, and input past it is refused at once.
//!
//! The caps on time are far above what is needed. They catch a hang, and say nothing about speed.

use std::fmt::Display;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use tensor_voting::classify::{Knn, TensorMetric, Tvbc1, Tvbc2};
use tensor_voting::{Field, MAX_TENSOR_ENTRIES};
use vote_core::accumulator::{Axis, Dense};
use vote_core::classify::{ClassifyError, Training};
use vote_core::{Classifier, Rows, Stream};
use vote_fuzz::MEMORY;
use vote_jobs::picture;
use vote_jobs::recognize::{Batch, Index, IndexParams, Label, MAX_PICTURES};
use vote_jobs::table::{Table, TableError};
use vote_trees::{Forest, Tree};

/// Runs a test alone, since the cap on memory is the whole process's.
fn alone(test: impl FnOnce()) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    MEMORY.set_limit(usize::MAX).unwrap();
    test();
}

/// Ends the process if `work` allocates more than `megabytes` or takes more than `seconds`.
fn capped<T>(megabytes: usize, seconds: u64, work: impl FnOnce() -> T) -> T {
    let (_running, done) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if done.recv_timeout(Duration::from_secs(seconds)) == Err(mpsc::RecvTimeoutError::Timeout) {
            std::process::abort();
        }
    });
    MEMORY.set_limit(MEMORY.allocated() + (megabytes << 20)).unwrap();
    let result = work();
    MEMORY.set_limit(usize::MAX).unwrap();
    result
}

#[track_caller]
fn works<T, E: Display>(megabytes: usize, work: impl FnOnce() -> Result<T, E>) -> T {
    match capped(megabytes, 900, work) {
        Ok(result) => result,
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn refused<T, E: Display>(naming: &str, work: impl FnOnce() -> Result<T, E>) {
    let message = capped(16, 60, work).err().expect("it should be refused").to_string();
    assert!(message.contains(naming), "{message}");
}

/// Random rows, whose labels go round `classes`.
struct Data(Vec<f64>, Vec<u32>);

impl Data {
    fn new(rows: usize, columns: usize, classes: u32) -> Self {
        let mut stream = Stream::new(0, 0);
        let values = (0..rows * columns).map(|_| stream.uniform(0.0, 1.0));
        Self(values.collect(), (0..classes).cycle().take(rows).collect())
    }

    fn rows(&self) -> Rows<'_> {
        Rows::new(&self.0, self.0.len() / self.1.len()).unwrap()
    }

    fn fit<C: Classifier>(&self) -> Result<C, ClassifyError> {
        C::fit(self.rows(), &self.1, &Default::default())
    }
}

fn striped_png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_depth(png::BitDepth::One);
    let stripes = vec![0b1111_0000; width.div_ceil(8) as usize * height as usize];
    encoder.write_header().unwrap().write_image_data(&stripes).unwrap();
    bytes
}

fn npy(rows: usize, columns: usize, values: usize) -> Vec<u8> {
    let header =
        format!("{{'descr': '|u1', 'fortran_order': True, 'shape': ({rows}, {columns}), }}\n");
    let mut bytes = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes()].concat();
    bytes.resize(bytes.len() + values, 0);
    bytes
}

fn table(bytes: &[u8]) -> Result<Table, TableError> {
    Table::parse(bytes, "table", &Default::default())
}

#[test]
fn pixels() {
    alone(|| {
        let (largest, over) = (striped_png(16_000, 16_000), striped_png(16_001, 16_000));
        assert_eq!(works(300, || picture::decode(&largest)).gray.height(), 16_000);
        refused("256000000 pixels", || picture::decode(&over));
        refused("only 500 bytes", || picture::decode(&largest[..500]));
    });
}

#[test]
fn cells_of_a_sparse_file() {
    alone(|| {
        let sparse = |last: usize| format!("a 1:1 {last}:1\n").repeat(1000);
        assert_eq!(works(200, || table(sparse(19_999).as_bytes())).width(), 20_000);
        refused("20000000 cells", || table(sparse(20_000).as_bytes()));

        let mut workbook = rust_xlsxwriter::Workbook::new();
        let sheet = workbook.add_worksheet();
        sheet.write_column(0, 0, 0..2000).unwrap().write(6000, 16_000, "astray").unwrap();
        let bytes = workbook.save_to_buffer().unwrap();
        refused("20000000 cells", || table(&bytes));
    });
}

#[test]
fn columns_classes_and_categories_of_trees() {
    alone(|| {
        for (rows, columns, classes) in [(50, 32_768, 2), (32_768, 2, 32_768)] {
            let largest = Data::new(rows, columns, classes);
            let tree = works(200, || largest.fit::<Tree>());
            assert_eq!(works(200, || tree.predict_all(largest.rows())), largest.1);
        }
        for over in [Data::new(2, 32_769, 2), Data::new(32_769, 1, 32_769)] {
            refused("32768", || over.fit::<Forest>());
        }

        let data = Data(
            (0..4 * 65_000).map(|row| f64::from(row % 65_000)).collect(),
            [0, 1].repeat(130_000),
        );
        let training = Training::new(data.rows(), &data.1).unwrap();
        let tree =
            works(100, || Tree::train(&training.with_categories(&[65_000])?, &Default::default()));
        assert_eq!(tree.predict_all(data.rows()).unwrap(), data.1);
        refused("65000", || training.with_categories(&[65_001]));
    });
}

#[test]
fn rows_coordinates_and_classes_of_the_distance_methods() {
    alone(|| {
        let (largest, over) = (Data::new(250_000, 2, 2), Data::new(250_001, 2, 2));
        works(100, || largest.fit::<Knn>());
        refused("250000", || over.fit::<Knn>());
        refused("250000", || over.fit::<Tvbc1>());
        refused("250000", || over.fit::<Tvbc2>());
        refused("250000", || over.fit::<TensorMetric>());

        let (largest, over) = (Data::new(3, 256, 2), Data::new(3, 257, 2));
        works(100, || largest.fit::<Tvbc1>());
        works(100, || largest.fit::<Tvbc2>());
        refused("to 256", || over.fit::<Tvbc1>());
        refused("to 256", || over.fit::<Tvbc2>());

        let (largest, over) = (Data::new(10, 10_000, 2), Data::new(10, 10_001, 2));
        works(200, || largest.fit::<TensorMetric>());
        works(200, || largest.fit::<Knn>());
        refused("to 10000", || over.fit::<TensorMetric>());
        refused("to 10000", || over.fit::<Knn>());

        let (largest, over) = (Data::new(600, 2, 200), Data::new(603, 2, 201));
        assert_eq!(works(100, || largest.fit::<Tvbc1>()).boundaries().len(), 200 * 199 / 2);
        refused("to 200", || over.fit::<Tvbc1>());

        let over = Data::new(16_385, 256, 2);
        refused("to 16384", || over.fit::<Tvbc1>());
        refused("to 16384", || over.fit::<Tvbc2>());
    });
}

#[test]
fn dimensions_and_points_of_tensor_voting() {
    alone(|| {
        let vote = |data: &Data| Field::vote(data.rows(), &Default::default());
        let (largest, over) = (Data::new(6, 256, 1), Data::new(6, 257, 1));
        assert_eq!(works(100, || vote(&largest)).tensors().len(), 6);
        refused("to 256", || vote(&over));
        let over = Data::new(MAX_TENSOR_ENTRIES / 256 / 256 + 1, 256, 1);
        refused("to 16384", || vote(&over));
    });
}

#[test]
fn cells_of_an_accumulator() {
    alone(|| {
        let grid = |cells: [usize; 2]| {
            Dense::new(cells.map(|cells| Axis::bounded(0.0, 1.0, cells).unwrap()))
        };
        assert_eq!(works(520, || grid([1 << 14, 1 << 13])).totals().len(), 1 << 27);
        refused("134217728", || grid([1 << 14, (1 << 13) + 1]));
    });
}

#[test]
#[ignore = "takes 9 GB; .ci/run runs it"]
fn cells_of_a_table() {
    alone(|| {
        let largest = npy(10_000_000, 100, 1_000_000_000);
        assert_eq!(works(7700, || table(&largest)).rows(), 10_000_000);
        drop(largest);
        let over = npy(10_000_001, 100, 1_000_000_100);
        refused("1000000000 cells", || table(&over));
        let over = ("1,".repeat(99) + "1\n").repeat(10_000_001);
        refused("1000000000 cells", || table(over.as_bytes()));
    });
}

#[test]
#[ignore = "takes 5 GB; .ci/run runs it"]
fn rows_of_trees() {
    alone(|| {
        let alternating = |rows: usize| Data([0.0, 1.0].repeat(rows / 2), [0, 1].repeat(rows / 2));
        let largest = alternating(100_000_000);
        assert_eq!(works(3500, || largest.fit::<Tree>()).predict(&[1.0]), Ok(1));
        let over = alternating(100_000_002);
        refused("to 100000000", || over.fit::<Forest>());
    });
}

#[test]
#[ignore = "takes 5 GB; .ci/run runs it"]
fn pictures_of_an_index() {
    alone(|| {
        let mut params = IndexParams::default();
        params.features.max_features = 12;
        let (mut index, mut stream) = (Index::new(params).unwrap(), Stream::new(0, 0));
        let photo = picture::decode(include_bytes!("../seeds/picture/indexed.jpg")).unwrap();
        let mut reference = index.describe(&photo).unwrap();
        let mut batch_of = |numbers: std::ops::Range<usize>| {
            let mut batch = Batch::default();
            for number in numbers {
                reference.codes_mut().fill_with(|| [stream.bits(), stream.bits()]);
                batch.push(Label::new(number.to_string()), reference.clone());
            }
            batch
        };
        // The whole limit would take 17 GB.
        works(7000, || index.add(batch_of(0..MAX_PICTURES / 4)));
        assert_eq!(index.len(), MAX_PICTURES / 4);
    });
}
