//! A plain object as a detection, and why it was named or not.

use super::explanation::{Finding, Outcome, PartMap, PartState};
use crate::detection::Detection;
use crate::find::compare::{EdgeEvidence, Evidence, Traced, TracedEdge};
use crate::label::Label;

/// The parts along the longer side of a figure.
const PARTS: f64 = 16.0;

impl Traced<'_> {
    /// Of a reference of `size`.
    pub(crate) fn detection(&self, size: [u32; 2], label: Label, score: f64) -> Detection {
        let (pose, (inliers, alignment_error)) = (&self.aligned.pose, self.inliers());
        let outline = self.figure.outline().iter().map(|&corner| pose.apply(corner).map(f64::from));
        let whole = Detection::under(
            self.figure.from_reference.then(&pose.homography()),
            size,
            label,
            score,
            inliers,
        );
        Detection { outline: outline.collect(), alignment_error, ..whole }
    }

    pub(crate) fn finding(
        &self,
        detection: Detection,
        outcome: Outcome,
        evidence: EdgeEvidence,
    ) -> Finding {
        Finding {
            detection,
            outcome,
            evidence: Evidence::default(),
            edge_evidence: Some(evidence),
            parts: self.part_map(),
        }
    }

    /// A part agrees if most of its edges are found, and is contradicted if it has more of the photo's others.
    fn part_map(&self) -> PartMap {
        let hull = &self.figure.hull.polygon;
        let ([low, _], spacing) = (hull.bounds(), hull.extent() / PARTS);
        let [columns, rows] = hull.sizes().map(|side| ((side / spacing).round() as usize).max(1));
        let part_of = |edge: &TracedEdge| {
            let [column, row] =
                [0, 1].map(|axis| ((f64::from(edge.at[axis]) - low[axis]) / spacing) as usize);
            row.min(rows - 1) * columns + column.min(columns - 1)
        };
        let (mut found, mut missed, mut strays) =
            (vec![0.0; columns * rows], vec![0.0; columns * rows], vec![0.0; columns * rows]);
        for edge in &self.edges {
            found[part_of(edge)] += edge.weight * edge.found;
            missed[part_of(edge)] += edge.weight * (1.0 - edge.found);
        }
        self.strays.iter().for_each(|edge| strays[part_of(edge)] += edge.weight);
        let judge = |at: usize| {
            let state = if strays[at] > f32::max(found[at], 1.0) {
                PartState::Contradicted
            } else if found[at] > missed[at] {
                PartState::Agrees
            } else if missed[at] > 0.0 {
                PartState::Hidden
            } else {
                PartState::Blank
            };
            let middle = [(0, at % columns), (1, at / columns)]
                .map(|(axis, step)| (low[axis] + (step as f64 + 0.5) * spacing) as f32);
            (state, self.aligned.pose.apply(middle).map(f64::from))
        };
        let parts = (0..columns * rows).map(judge).collect();
        PartMap { columns, parts, spacing: spacing * f64::from(self.aligned.pose.size()) }
    }
}
