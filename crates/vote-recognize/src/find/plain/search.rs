//! From a photo to the exact poses of figures in it, each compared.

use std::f32::consts::{PI, TAU};

use rayon::prelude::*;
use vote_core::Picture;
use vote_core::progress::Stage;

use crate::error::Error;
use crate::figure::{Figure, ROUND, Vector, size_at};
use crate::find::compare::{EdgeEvidence, Traced};
use crate::find::decide::Weighed;
use crate::find::limits::Limits;
use crate::find::propose::propose_by_edges;
use crate::find::verify::{Aligned, align_roughly, best_at_each_place};
use crate::find::view::EdgeView;
use crate::pyramid::Pyramids;

/// Turns of a symmetrical figure are as good if they have this share of the best one's quality.
const AS_GOOD: f32 = 0.95;
/// A view with a greater pitch is too coarse to finish in. A closer one reaches so many sizes from the centre.
const COARSE: f32 = 1.3;
const CLOSE_REACH: f32 = 1.0;
/// Around a box, the photo is searched as far as the box is long, and at least so many pixels.
const MIN_MARGIN: f32 = 128.0;
/// A pose that scores less on its own is not worth polishing, and one that scores far less not worth keeping.
const PROMISING: f64 = 0.15;
const HOPELESS: f64 = 0.01;

pub(crate) struct EdgeSearch<'a> {
    pub(crate) photo: &'a Picture,
    pub(crate) pyramids: &'a Pyramids<'a>,
    pub(crate) limits: Limits,
    pub(crate) stage: &'a Stage<'a>,
}

impl EdgeSearch<'_> {
    /// Every pose of the `figures` that many edges bear out, apart from those at a place that `is_taken`.
    pub(crate) fn trace<'f>(
        &self,
        figures: &[&'f Figure],
        is_taken: Option<&(dyn Fn(Vector) -> bool + Sync)>,
    ) -> Result<Vec<Traced<'f>>, Error> {
        let view = &self.view_for(figures);
        let check = || Ok(self.stage.check()?);
        let rough = propose_by_edges(figures, view, &self.limits, is_taken, &check, |proposal| {
            align_roughly(&proposal, figures[proposal.figure], view)
        })?;
        let rough = best_at_each_place(rough, figures);
        let fine = rough.into_par_iter().filter_map(|one| one.refined(figures[one.figure], view));
        let fine = best_at_each_place(fine.collect(), figures);
        check()?;
        Ok(fine
            .into_par_iter()
            .filter_map(|one| self.finished(one, figures[one.figure], view, false))
            .collect())
    }

    /// Of where an object within the limits may lie, and no finer than the smallest of the `figures` needs.
    fn view_for(&self, figures: &[&Figure]) -> EdgeView {
        // An object whose middle is in the box may reach out of it.
        let region = self.limits.region();
        let sizes = |scale: f64| {
            figures.iter().map(move |figure| (scale * figure.size_in_reference()) as f32)
        };
        let margin = match self.limits.greatest_scale() {
            Some(scale) => CLOSE_REACH * sizes(scale).fold(0.0, f32::max),
            None => (region[0].len().max(region[1].len()) as f32).max(MIN_MARGIN),
        };
        let corners = [
            region.each_ref().map(|span| span.start as f32 - margin),
            region.map(|span| span.end as f32 + margin),
        ];
        let pitch = sizes(self.limits.least_scale().unwrap_or(0.0)).fold(f32::INFINITY, f32::min)
            / size_at(1);
        EdgeView::of(self.photo, corners, if pitch > COARSE { pitch } else { 1.0 })
    }

    /// What is promising in a coarse view is finished in a finer one of its own place.
    fn closely<'f>(&self, rough: Aligned, figure: &'f Figure) -> Option<Traced<'f>> {
        let size = rough.pose.size();
        let corners =
            [-1.0, 1.0].map(|side| rough.pose.center.map(|at| at + side * CLOSE_REACH * size));
        let view = EdgeView::of(self.photo, corners, (size / figure.finest).max(1.0));
        self.finished(rough.refined(figure, &view)?, figure, &view, true)
    }

    /// In the best of its turns, or the one nearest upright of those that are as good, and polished.
    fn finished<'f>(
        &self,
        aligned: Aligned,
        figure: &'f Figure,
        view: &EdgeView,
        is_close: bool,
    ) -> Option<Traced<'f>> {
        let trace = |aligned| Traced::new(aligned, figure, view, self.pyramids);
        let first = trace(aligned)?;
        let score = EdgeEvidence::verdict().score(&first.evidence(&[], &[]));
        if score < PROMISING {
            return (score >= HOPELESS).then_some(first);
        }
        if view.pitch() > COARSE && !is_close {
            return self.closely(first.aligned, figure);
        }
        let mut best = first.aligned;
        let upright = self.limits.nearest_upright().to_radians() as f32;
        let is_round = figure.symmetry == ROUND;
        if figure.symmetry > 1 {
            let start = if is_round { upright - best.pose.angle() } else { 0.0 };
            let turn = |step: usize| {
                let pose = best.pose.turned(start + TAU * step as f32 / figure.symmetry as f32);
                let turned = best.at(pose);
                trace(if is_round { turned } else { turned.refined(figure, view)? })
            };
            let turns: Vec<(f32, Aligned)> = (0..figure.symmetry)
                .filter_map(turn)
                .map(|one| (one.quality(), one.aligned))
                .collect();
            let most = turns.iter().map(|turn| turn.0).fold(0.0, f32::max);
            let as_good =
                turns.into_iter().filter(|turn| turn.0 >= AS_GOOD * most).map(|turn| turn.1);
            let unwanted = |one: &Aligned| {
                let angle = one.pose.angle();
                angle.abs() + TAU * f32::from(!self.limits.admit_angle(angle.to_degrees().into()))
            };
            best = as_good.min_by(|a, b| unwanted(a).total_cmp(&unwanted(b)))?;
        }
        let mut polished = best.polished(figure, view).unwrap_or(best);
        // Nothing but noise turns a round figure.
        if is_round && (best.pose.angle() - upright).abs() < PI / ROUND as f32 {
            polished.pose = polished.pose.turned(upright - polished.pose.angle());
        }
        trace(polished)
    }
}
