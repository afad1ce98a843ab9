//! Where differences lie. Another word or symbol differs in one piece, where noise and glare are
//! scattered. It is an island, where a hand or a band around the object comes in from an edge.

use super::part::{AROUND, PartGrid};
use super::standing::{MIN_DETAIL, Standing, detail};

/// Sums over the connected patches of parts that differ.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Patches {
    /// The parts in the largest patch that is contradicted.
    pub(super) largest: f32,
    /// The parts in patches that reach no edge of the object.
    pub(super) island: f32,
    /// The contradicted parts of those that do.
    pub(super) crossing: f32,
}

impl Patches {
    pub(super) fn of(parts: &PartGrid, standings: &[Standing]) -> Self {
        let is_seen = |at: usize| parts.list[at].is_seen();
        let contradicted = |at: usize| {
            f32::from(standings[at].is_surrounded && is_seen(at)) * standings[at].differs
        };
        let unlike = |at: usize| {
            let part = &standings[at];
            part.differs.max(part.discoloured).max(part.other_hue)
        };
        let is_off = |at: usize| {
            let part = &standings[at];
            let lost_detail = part.has_detail - detail(parts.list[at].seen_texture);
            is_seen(at) && unlike(at).max((1.0 - part.agrees) * lost_detail) > MIN_DETAIL
        };
        let is_at_an_edge =
            |&at: &usize| parts.around(at).filter(|&at| is_seen(at)).count() < AROUND;
        let total = |patch: &[usize], of: &dyn Fn(usize) -> f32| -> f32 {
            patch.iter().map(|&at| of(at)).sum()
        };

        let mut sums = Self::default();
        for_each_patch(parts, &|at| contradicted(at) >= MIN_DETAIL, &mut |patch| {
            sums.largest = sums.largest.max(total(patch, &contradicted));
        });
        for_each_patch(parts, &is_off, &mut |patch| match patch.iter().any(is_at_an_edge) {
            true => sums.crossing += total(patch, &contradicted),
            false => sums.island += total(patch, &|at| unlike(at) * (1.0 - standings[at].glare)),
        });
        sums
    }
}

/// Calls `visit` with each connected set of the parts that `belong`.
fn for_each_patch(
    parts: &PartGrid,
    belongs: &dyn Fn(usize) -> bool,
    visit: &mut dyn FnMut(&[usize]),
) {
    let mut is_left: Vec<bool> = (0..parts.list.len()).map(belongs).collect();
    let mut patch = Vec::new();
    for first in 0..is_left.len() {
        if !std::mem::take(&mut is_left[first]) {
            continue;
        }
        patch.splice(.., [first]);
        let mut next = 0;
        while let Some(&at) = patch.get(next) {
            patch.extend(parts.around(at).filter(|&other| std::mem::take(&mut is_left[other])));
            next += 1;
        }
        visit(&patch);
    }
}
