//! Building a segment's tree. Codes that do not fit in memory are dealt out by the root's clusters, as
//! in an external sort, until each piece does. So an index of any size has one tree to search.

use std::ops::Range;

use vote_core::progress::Stage;
use vote_core::store::{Array, Spool, StoreError};
use vote_core::{Progress, Rows, Stream};
use vote_trees::kmeans::{Hamming, KMeansParams, KMeansTree, Node, Parts, Trunk};

use super::memory::Memory;
use crate::code::Code;
use crate::error::Error;

/// Equal codes cannot be told apart. A piece that is still too large at this depth, or that its parent's
/// division left whole, is dealt out evenly.
const LOPSIDED_DEPTH: usize = 24;
/// However little memory there is, a piece may have so many codes.
const SMALLEST_PIECE: usize = 1 << 12;
/// The codes that are dealt out at a time.
const HANDFUL: usize = 1 << 16;

/// Codes on their way into a tree.
#[derive(Debug, Default)]
pub(super) struct Arrivals {
    pub(super) codes: Spool<Code>,
    pub(super) ids: Spool<u32>,
}

/// The arrays of a segment that go by the tree.
pub(super) struct CodeTree {
    pub(super) nodes: Vec<Node>,
    pub(super) centers: Vec<u64>,
    pub(super) codes: Array<u64>,
    pub(super) owners: Array<u32>,
}

impl Arrivals {
    pub(super) fn within(memory: &Memory) -> Self {
        Self { codes: memory.spool(), ids: memory.spool() }
    }

    #[inline]
    pub(super) fn push(&mut self, code: Code, id: u32) {
        self.codes.push(code);
        self.ids.push(id);
    }

    /// `tree` with its ids renumbered and these inserted, all in memory.
    pub(super) fn inserted_into(
        self,
        tree: &KMeansTree<Hamming>,
        renumber: impl Fn(u32) -> Option<u32> + Sync,
        params: &KMeansParams,
        progress: Progress,
    ) -> Result<Parts<Hamming>, Error> {
        let codes = self.codes.finish()?.into_vec()?.into_flattened();
        let ids = self.ids.finish()?.into_vec()?;
        Ok(tree.update_with(renumber, codes, ids, params, progress)?.into_parts())
    }

    /// A tree of just these.
    pub(super) fn into_tree(
        self,
        params: &KMeansParams,
        memory: &Memory,
        progress: Progress,
    ) -> Result<CodeTree, Error> {
        let piece = memory.codes_at_once().max(SMALLEST_PIECE);
        if self.ids.len() <= piece {
            return Ok(self.inserted_into(&KMeansTree::empty(2), Some, params, progress)?.into());
        }
        let on_disk = memory.exhausted();
        let mut builder = PieceBuilder {
            trunk: Trunk::new(2),
            codes: on_disk.spool(),
            owners: on_disk.spool(),
            on_disk,
            piece,
            params,
            stage: progress.stage("building the tree", self.ids.len())?,
        };
        builder.grow(0, self, 0)?;
        let PieceBuilder { trunk: Trunk { nodes, centers, .. }, codes, owners, .. } = builder;
        Ok(CodeTree { nodes, centers, codes: codes.finish()?, owners: owners.finish()? })
    }
}

impl From<Parts<Hamming>> for CodeTree {
    fn from(Parts { nodes, centers, points, ids, .. }: Parts<Hamming>) -> Self {
        Self { nodes, centers, codes: points.into(), owners: ids.into() }
    }
}

struct PieceBuilder<'a> {
    trunk: Trunk<Hamming>,
    codes: Spool<u64>,
    owners: Spool<u32>,
    on_disk: Memory,
    /// The most codes in a piece.
    piece: usize,
    params: &'a KMeansParams,
    stage: Stage<'a>,
}

impl PieceBuilder<'_> {
    /// Makes the node at `position` a tree of `arrivals`.
    fn grow(&mut self, position: usize, arrivals: Arrivals, depth: usize) -> Result<(), Error> {
        let size = arrivals.ids.len();
        if size <= self.piece {
            let empty = KMeansTree::empty(2);
            let tree = arrivals.inserted_into(&empty, Some, self.params, self.stage.nested())?;
            self.trunk.graft(position, &tree);
            self.codes.extend(&tree.points);
            self.owners.extend(&tree.ids);
            self.codes.check()?;
            return Ok(self.stage.advance(size)?);
        }
        let (codes, ids) = (arrivals.codes.finish()?, arrivals.ids.finish()?);
        let mut stream = Stream::new(self.params.seed, position as u64);
        let drawn = stream.sample(size, self.params.sample_size).into_iter();
        let sample: Vec<Code> = drawn.map(|row| codes.item(row)).collect::<Result<_, _>>()?;
        let children = self.trunk.divide(position, rows(&sample), size, self.params, &mut stream);
        let pieces = self.dealt(&children, codes, ids, depth >= LOPSIDED_DEPTH)?;
        for (child, piece) in children.zip(pieces) {
            let is_undivided = piece.ids.len() == size;
            self.grow(child, piece, if is_undivided { LOPSIDED_DEPTH } else { depth + 1 })?;
        }
        Ok(())
    }

    /// The `codes` and `ids` of each of `children`.
    fn dealt(
        &self,
        children: &Range<usize>,
        codes: Array<Code>,
        ids: Array<u32>,
        is_even: bool,
    ) -> Result<Vec<Arrivals>, Error> {
        let mut pieces = Vec::from_iter(children.clone().map(|_| Arrivals::within(&self.on_disk)));
        for (codes, ids) in codes.chunks(HANDFUL).zip(ids.chunks(HANDFUL)) {
            self.stage.check()?;
            let (codes, ids) = (codes?, ids?);
            let nearest = self.trunk.nearest(children, rows(&codes));
            for (row, (&code, &id)) in codes.iter().zip(&*ids).enumerate() {
                let child = if is_even { row % children.len() } else { nearest[row].into() };
                pieces[child].push(code, id);
            }
        }
        pieces.iter().try_for_each(Arrivals::check)?;
        Ok(pieces)
    }
}

impl Arrivals {
    pub(super) fn check(&self) -> Result<(), StoreError> {
        self.codes.check().and(self.ids.check())
    }
}

fn rows(codes: &[Code]) -> Rows<'_, u64> {
    Rows::new(codes.as_flattened(), 2).expect("a code has two words")
}

#[cfg(test)]
mod tests {
    use vote_trees::kmeans::SearchParams;

    use super::*;

    fn built_in_pieces(codes: &[Code]) -> KMeansTree<Hamming> {
        let memory = Memory { bytes: 0, folder: None };
        let mut arrivals = Arrivals::within(&memory);
        codes.iter().zip(0..).for_each(|(&code, id)| arrivals.push(code, id));
        let tree = arrivals.into_tree(&KMeansParams::default(), &memory, Progress::default());
        let CodeTree { nodes, centers, codes, owners } = tree.unwrap();
        let (points, ids) = (codes.into_vec().unwrap(), owners.into_vec().unwrap());
        Parts { width: 2, nodes, centers, points, ids }.try_into().unwrap()
    }

    #[test]
    fn a_tree_that_is_built_in_pieces_finds_each_code() {
        let mut stream = Stream::new(0, 0);
        let codes: Vec<Code> = (0..100_000).map(|_| [stream.bits(), stream.bits()]).collect();
        let tree = built_in_pieces(&codes);
        assert_eq!(tree.len(), codes.len());
        for (code, id) in codes.iter().zip(0..).step_by(97) {
            let greedy = SearchParams { neighbours: 1, beam: 1 };
            assert_eq!(tree.nearest(code, &greedy).unwrap()[0].id, id);
        }
    }

    #[test]
    fn equal_codes_are_dealt_out_evenly() {
        assert_eq!(built_in_pieces(&vec![[7, 7]; 80_000]).len(), 80_000);
    }
}
