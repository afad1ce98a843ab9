use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Axis, Cell};

/// A cell with no fewer votes than any cell that touches it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Peak<const N: usize> {
    /// Where it is. Of a plateau, the cell that sorts first.
    #[serde(with = "crate::array")]
    pub cell: Cell<N>,
    /// Its total.
    pub votes: f32,
}

pub(super) fn find<const N: usize>(
    axes: &[Axis; N],
    occupied: impl Iterator<Item = (Cell<N>, f32)>,
    total: impl Fn(Cell<N>) -> f32,
    min_votes: f32,
) -> Vec<Peak<N>> {
    let mut candidates: Vec<_> = occupied.filter(|&(_, votes)| votes >= min_votes).collect();
    candidates.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));

    let mut flooded = FxHashSet::default();
    let mut peaks = Vec::new();
    for (cell, votes) in candidates {
        let beaten = || neighbours(axes, cell).any(|other| total(other) > votes);
        if flooded.contains(&cell) || beaten() {
            continue;
        }
        // Walk the whole plateau: it may be the shoulder of a higher cell further on.
        let (mut frontier, mut is_summit) = (vec![cell], true);
        flooded.insert(cell);
        while let Some(member) = frontier.pop() {
            for other in neighbours(axes, member) {
                let theirs = total(other);
                is_summit &= theirs <= votes;
                if theirs == votes && flooded.insert(other) {
                    frontier.push(other);
                }
            }
        }
        if is_summit {
            peaks.push(Peak { cell, votes });
        }
    }
    peaks
}

/// `cell` and the cells that touch it, corners included.
fn neighbours<const N: usize>(axes: &[Axis; N], cell: Cell<N>) -> impl Iterator<Item = Cell<N>> {
    (0..3usize.pow(N as u32)).filter_map(move |mut steps| {
        let mut other = cell;
        for (index, axis) in other.iter_mut().zip(axes) {
            *index = axis.resolve(*index + [0, -1, 1][steps % 3])?;
            steps /= 3;
        }
        Some(other)
    })
}
