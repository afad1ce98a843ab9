//! The hot paths, each as a fixed piece of work that criterion times and `count` counts.
//!
//! They are small, since valgrind runs them a few hundred times slower.

mod inputs;

use std::hint::black_box;

use anyhow::{Result, ensure};
use tensor_voting::classify::{Knn, TensorMetric, Tvbc1, Tvbc2};
use tensor_voting::{Field, VotingParams};
use vote_core::hough::{Circle, HoughParams, Line, Plane, Shape, Sphere, Tokens, detect};
use vote_core::{Classifier, GrayImage, Rows, Stream};
use vote_features::{EdgeParams, Sift, SiftParams, edges};
use vote_io::cloud::Cloud;
use vote_io::model::{Examples, Roles};
use vote_io::picture;
use vote_io::table::Table;
use vote_recognize::{FindParams, Index, IndexParams, Label};
use vote_trees::Forest;
use vote_trees::kmeans::{Hamming, KMeansParams, KMeansTree, SearchParams, Searcher};

/// What is measured.
pub type Work = Box<dyn Fn() -> Result<()>>;
/// Makes the input of a piece of work, which is not measured.
pub type Setup = fn() -> Result<Work>;

/// Every hot path, by name.
pub const HOT_PATHS: [(&str, Setup); 22] = [
    ("read/jpeg", read_jpeg),
    ("read/csv", read_csv),
    ("read/ply", read_ply),
    ("features/sift", sift),
    ("features/edges", find_edges),
    ("kmeans/build", build_kmeans),
    ("kmeans/search", search_kmeans),
    ("recognize/describe", describe),
    ("recognize/find", find),
    ("recognize/find-plain", find_plain),
    ("hough/lines", || hough::<Line, 2>(inputs::edges("gallery/hawaMahal.jpg")?)),
    ("hough/circles", || hough::<Circle, 2>(inputs::edges("coins.png")?)),
    ("hough/planes", || hough::<Plane, 3>(Tokens::bare(&inputs::ball_on_floor(4000)))),
    ("hough/spheres", || hough::<Sphere, 3>(Tokens::bare(&inputs::ball_on_floor(4000)))),
    ("tensor/3-d", || tensor_voting(inputs::ball_on_floor(6000))),
    ("tensor/10-d", || tensor_voting(inputs::sheet::<10>(500))),
    ("forest/train", || train::<Forest>(1000)),
    ("forest/predict", predict),
    ("knn/train", || train::<Knn>(1000)),
    ("tvbc1/train", || train::<Tvbc1>(100)),
    ("tvbc2/train", || train::<Tvbc2>(200)),
    ("tensor-metric/train", || train::<TensorMetric>(200)),
];

/// Makes the calling thread the only one that works, so that results do not depend on the cores.
pub fn use_one_thread() -> Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?)
}

fn work<T>(run: impl Fn() -> Result<T> + 'static) -> Result<Work> {
    Ok(Box::new(move || run().map(|result| drop(black_box(result)))))
}

fn read_jpeg() -> Result<Work> {
    let bytes = std::fs::read(inputs::dataset("scenes/table.jpg"))?;
    work(move || Ok(picture::decode(&bytes)?))
}

fn read_csv() -> Result<Work> {
    let bytes = std::fs::read(inputs::dataset("tables/svmguide3.csv"))?;
    work(move || {
        Ok(Examples::new(&Table::parse(&bytes, "", &Default::default())?, &Roles::default())?)
    })
}

fn read_ply() -> Result<Work> {
    let bytes = inputs::ply(&inputs::ball_on_floor(50_000));
    work(move || Ok(Cloud::parse(&bytes, "", &[], &Default::default())?))
}

fn sift() -> Result<Work> {
    let (sift, picture) =
        (Sift::new(SiftParams::default())?, inputs::picture("gallery/petra.jpg", 320)?);
    work(move || Ok(sift.extract(&picture.gray)))
}

fn find_edges() -> Result<Work> {
    let picture = inputs::picture("scenes/table.jpg", 640)?;
    work(move || Ok(edges(&picture.gray, &EdgeParams::default())?))
}

fn codes(count: usize, seed: u64) -> Vec<[u64; 2]> {
    let mut stream = Stream::new(seed, 0);
    (0..count).map(|_| [stream.bits(), stream.bits()]).collect()
}

fn tree_over(codes: &[[u64; 2]]) -> Result<KMeansTree<Hamming>> {
    Ok(KMeansTree::build(codes.into(), &KMeansParams::default())?)
}

fn build_kmeans() -> Result<Work> {
    let codes = codes(100_000, 0);
    work(move || tree_over(&codes))
}

fn search_kmeans() -> Result<Work> {
    let (tree, queries) = (tree_over(&codes(100_000, 0))?, codes(5000, 1));
    work(move || {
        let mut searcher = Searcher::new(&SearchParams::default())?;
        queries
            .iter()
            .try_fold(0, |sum, query| Ok(sum + searcher.nearest(&tree, query)?[0].distance))
    })
}

fn describe() -> Result<Work> {
    let (index, cover) =
        (Index::new(IndexParams::default())?, inputs::picture("gallery/crab.jpg", 240)?);
    work(move || Ok(index.describe(&cover)?))
}

fn find() -> Result<Work> {
    let mut index = Index::new(IndexParams::default())?;
    let describe = |id| {
        Ok((Label::new(id), index.describe(&inputs::picture(&format!("gallery/{id}.jpg"), 160)?)?))
    };
    index.add(
        ["colosseum", "hawaMahal", "petra"]
            .into_iter()
            .map(describe)
            .collect::<Result<Vec<_>>>()?,
    )?;
    let photo = inputs::picture("scenes/table.jpg", 400)?;
    work(move || found_any(index.find(&photo, &FindParams::default())?))
}

fn find_plain() -> Result<Work> {
    let (mut index, coins) =
        (Index::new(IndexParams::default())?, picture::read(inputs::dataset("coins.png"))?);
    let washer = |x: usize, y: usize| {
        let radius = (x as f32 - 23.5).hypot(y as f32 - 23.5);
        (255.0 * (0.5 + ((radius - 15.0).abs() - 6.0)).clamp(0.0, 1.0)) as u8
    };
    index.add(vec![(
        Label::new("washer"),
        index.describe(&GrayImage::from_fn(48, 48, washer).into())?,
    )])?;
    let with_washer =
        |x: usize, y: usize| if x < 48 && y < 48 { washer(x, y) } else { coins.gray.row(y)[x] };
    let photo = GrayImage::from_fn(coins.gray.width(), coins.gray.height(), with_washer).into();
    work(move || found_any(index.find(&photo, &FindParams::default())?))
}

fn hough<S: Shape<N>, const N: usize>(tokens: Tokens<N>) -> Result<Work> {
    work(move || found_any(detect::<S, N>(&tokens, &HoughParams::default())?))
}

/// A search that gives up early would look like a gain.
fn found_any<T>(found: Vec<T>) -> Result<()> {
    ensure!(!black_box(found).is_empty(), "nothing was found");
    Ok(())
}

fn tensor_voting<const N: usize>(points: Vec<[f64; N]>) -> Result<Work> {
    work(move || Ok(Field::vote(Rows::from(&points), &VotingParams::default())?))
}

fn train<C: Classifier>(count: usize) -> Result<Work> {
    let (rows, labels) = inputs::labelled(count, 0);
    work(move || Ok(C::fit(Rows::from(&rows), &labels, &Default::default())?))
}

fn predict() -> Result<Work> {
    let ((rows, labels), (unseen, _)) = (inputs::labelled(1000, 0), inputs::labelled(5000, 1));
    let forest = Forest::fit(Rows::from(&rows), &labels, &Default::default())?;
    work(move || Ok(forest.predict_all(Rows::from(&unseen))?))
}
