//! The k-means tree against brute force.

use vote_core::Stream;
use vote_trees::kmeans::{Euclidean, Hamming, KMeansError, KMeansParams, KMeansTree, SearchParams};

const SMALL_LEAVES: KMeansParams = KMeansParams {
    branching: 8,
    leaf_size: 32,
    sample_size: 512,
    iterations: 6,
    starts: 2,
    seed: 1,
};

fn flip(mut code: [u64; 2], bits: usize, stream: &mut Stream) -> [u64; 2] {
    for bit in stream.sample(128, bits) {
        code[bit / 64] ^= 1 << (bit % 64);
    }
    code
}

fn clustered_codes(count: usize) -> Vec<[u64; 2]> {
    let mut stream = Stream::new(2, 0);
    let themes: Vec<_> = (0..60).map(|_| [stream.bits(), stream.bits()]).collect();
    (0..count).map(|i| flip(themes[i * 60 / count], 16, &mut stream)).collect()
}

/// The share of `codes` that are found from a noisy copy.
fn recall(tree: &KMeansTree<Hamming>, codes: &[[u64; 2]]) -> f64 {
    let mut stream = Stream::new(3, 0);
    let found = (0..).zip(codes).filter(|&(id, &code)| {
        tree.nearest(&flip(code, 10, &mut stream), &SearchParams::default()).unwrap()[0].id == id
    });
    found.count() as f64 / codes.len() as f64
}

fn largest_leaf(tree: &KMeansTree<Hamming>) -> usize {
    let leaves = tree.parts().nodes.iter().filter(|node| node.is_leaf());
    leaves.map(|leaf| leaf.range().len()).max().unwrap()
}

#[test]
fn a_beam_over_every_leaf_equals_brute_force() {
    let mut stream = Stream::new(0, 0);
    let mut point = || [(); 11].map(|()| stream.normal() as f32);
    let points: Vec<_> = (0..900).map(|_| point()).collect();
    let tree = KMeansTree::<Euclidean>::build((&points).into(), &SMALL_LEAVES).unwrap();
    for query in (0..20).map(|_| point()) {
        let distance = |&id: &u32| -> f32 {
            points[id as usize].iter().zip(query).map(|(a, b)| (a - b).powi(2)).sum()
        };
        let mut ids: Vec<u32> = (0..900).collect();
        ids.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let found = tree.nearest(&query, &SearchParams { neighbours: 7, beam: 900 }).unwrap();
        assert_eq!(found.iter().map(|n| n.id).collect::<Vec<_>>(), ids[..7]);
    }
}

#[test]
fn a_grown_tree_finds_as_much_as_a_built_one() {
    let codes = clustered_codes(6000);
    let built = KMeansTree::<Hamming>::build((&codes).into(), &SMALL_LEAVES).unwrap();
    let mut grown = KMeansTree::<Hamming>::empty(2);
    for (first, batch) in (0..).step_by(50).zip(codes.chunks(50)) {
        let ids: Vec<u32> = (first..first + 50).collect();
        grown = grown.update(Some, batch.concat(), ids, &SMALL_LEAVES).unwrap();
    }
    let (built_recall, grown_recall) = (recall(&built, &codes), recall(&grown, &codes));
    assert!(
        built_recall > 0.85 && grown_recall > built_recall - 0.05,
        "{built_recall} {grown_recall}"
    );
    assert!(largest_leaf(&built) <= 32 && largest_leaf(&grown) <= 32);
    assert_eq!(KMeansTree::try_from(grown.parts().clone()).unwrap(), grown);
}

#[test]
fn removed_points_are_gone_and_the_rest_renamed() {
    let codes = clustered_codes(1000);
    let tree = KMeansTree::<Hamming>::build((&codes).into(), &SMALL_LEAVES).unwrap();
    let keep = |id: u32| (!id.is_multiple_of(3)).then_some(id + 5000);
    let tree = tree.update(keep, Vec::new(), Vec::new(), &SMALL_LEAVES).unwrap();
    for (id, code) in (0..).zip(&codes) {
        let nearest = tree.nearest(code, &SearchParams { neighbours: 1, beam: 100 }).unwrap()[0];
        assert_eq!((nearest.distance == 0).then_some(nearest.id), keep(id));
    }
}

#[test]
fn equal_points_still_make_bounded_leaves() {
    let tree = KMeansTree::<Hamming>::build((&vec![[7, 7]; 3000]).into(), &SMALL_LEAVES).unwrap();
    assert!(largest_leaf(&tree) <= 32);
    assert_eq!(tree.nearest(&[7, 6], &SearchParams::default()).unwrap().len(), 5);
}

#[test]
fn threads_change_nothing() {
    let codes = clustered_codes(5000);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| KMeansTree::<Hamming>::build((&codes).into(), &SMALL_LEAVES).unwrap())
    };
    assert_eq!(on(1), on(4));
}

#[test]
fn bad_input_is_an_error() {
    let build =
        |points: Vec<[f32; 2]>| KMeansTree::<Euclidean>::build((&points).into(), &SMALL_LEAVES);
    assert_eq!(build(vec![[0.0; 2], [f32::NAN, 0.0]]), Err(KMeansError::NotFinite { row: 1 }));
    let empty = build(Vec::new()).unwrap();
    assert_eq!(empty.nearest(&[0.0; 2], &SearchParams::default()), Ok(Vec::new()));
    assert!(matches!(
        empty.nearest(&[0.0; 3], &SearchParams::default()),
        Err(KMeansError::Width { .. })
    ));

    let mut parts = build((0..99).map(|i| [i as f32, 0.0]).collect()).unwrap().into_parts();
    parts.nodes.swap(0, 1);
    assert_eq!(KMeansTree::try_from(parts), Err(KMeansError::Malformed));
}
