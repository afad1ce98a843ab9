//! What the measurements of an object's parts amount to, before any rival is heard.
//!
//! The levels here are of the correlation, and were set by eye on maps of true and false matches in
//! all of the sets that the verdict was fitted on.

use vote_core::quantile::quantile;

use super::colour::{Colours, has_colour};
use super::glare;
use super::part::{AROUND, FOUND, Part, PartGrid};
use super::standing::{Standing, detail, ramp, weight};
use crate::polygon::Polygon;

/// Chance makes about this many parts agree.
pub(crate) const BY_CHANCE: f32 = 25.0;
/// The correlations between which a part comes to agree, whatever the photo's usual best: for a quick
/// estimate, and to compare rivals on one scale.
const ROUGHLY_AGREES: [f32; 2] = [0.55, 0.8];
const CLOSELY_AGREES: [f32; 2] = [0.7, 0.9];
/// The usual best is this quantile over the found parts with this much detail, if there are so many.
const BEST_QUANTILE: f64 = 0.7;
const WITNESS_DETAIL: f32 = 0.5;
const MIN_WITNESSES: usize = 4;
/// The hull goes round parts that agree this far and have this much detail. One agrees by luck now
/// and then, but seldom with three of its neighbours.
const ANCHOR_AGREES: f32 = 0.7;
const ANCHOR_DETAIL: f32 = 0.4;
const MIN_CLUSTER: usize = 4;
/// The share of an object that must agree for its background to count.
const MIN_OBJECT_SHARE: f32 = 0.4;
/// Wrong colours leave this share of the merit.
const MIN_LIKENESS: f32 = 0.1;
/// A grey photo may show a coloured object, and a grey picture stand for one. But a picture that is
/// grey or coloured as the photo is explains it better.
const ONE_GREY_LIKENESS: f32 = 0.9;

#[derive(Debug, Clone)]
pub(crate) struct Agreement {
    pub(crate) parts: Vec<Standing>,
    /// The weight of the parts that agree, of those in view, and of all.
    pub(crate) agreeing: f32,
    pub(crate) in_view: f32,
    pub(crate) whole: f32,
    /// The hull of the agreeing parts, in pixels of the portrait.
    pub(crate) hull: Polygon,
    /// How it ranks against rivals for the same place.
    pub(crate) merit: f32,
    /// 1 if the colours are the same where parts agree; about 0 by chance.
    pub(crate) likeness: f32,
    /// How well a part that is the same usually correlates in this photo.
    pub(crate) usual_best: f32,
}

impl Agreement {
    /// The weight of the parts that are plainly found: a quick stand-in for `agreeing`.
    pub(super) fn roughly(parts: &PartGrid) -> f32 {
        let on_object = parts.list.iter().filter(|part| part.is_object);
        on_object.map(|part| weight(part) * ramp(part.correlation, ROUGHLY_AGREES)).sum()
    }

    pub(crate) fn of(parts: &PartGrid) -> Self {
        let best = usual_best(parts);
        let mut standings: Vec<_> =
            parts.list.iter().map(|part| Standing::of(part, best)).collect();
        drop_background(parts, &mut standings);

        let hull = hull_of_agreeing(parts, &standings);
        for (at, standing) in standings.iter_mut().enumerate() {
            standing.is_within = hull.contains(parts.center(at));
        }
        for at in 0..standings.len() {
            let is_surrounded = standings[at].is_within
                && parts.around(at).filter(|&other| standings[other].is_within).count() == AROUND;
            standings[at].is_surrounded = is_surrounded && parts.list[at].is_object;
        }
        glare::judge(parts, &mut standings);
        // Most candidates are chance, and have no place where colours could be compared.
        let colours = (!hull.0.is_empty()).then(|| Colours::fit(parts, &standings)).flatten();
        colours.iter().for_each(|colours| colours.judge(parts, &mut standings));

        let total = |value: &dyn Fn(&Part, &Standing) -> f32| {
            parts.list.iter().zip(&standings).map(|(p, s)| value(p, s)).sum::<f32>()
        };
        let agreeing = total(&|_, standing| standing.agreeing());
        let closely =
            total(&|part, standing| standing.weight * ramp(part.correlation, CLOSELY_AGREES));
        let differing = total(&|_, standing| f32::from(standing.is_within) * standing.differs);
        let is_one_grey =
            has_colour(parts, |part| part.colour) != has_colour(parts, |part| part.seen_colour);
        let unmeasured = if is_one_grey { ONE_GREY_LIKENESS } else { 1.0 };
        let likeness = colours.map_or(unmeasured, |colours| colours.likeness);
        Self {
            agreeing,
            in_view: total(&|part, standing| standing.weight * f32::from(part.is_in_view)),
            whole: total(&|_, standing| standing.weight),
            merit: (agreeing + closely - differing) / 2.0 * likeness.max(MIN_LIKENESS),
            likeness,
            usual_best: best,
            hull,
            parts: standings,
        }
    }
}

/// How well a part correlates in this photo when it is the same. A sharp photo is held to more.
fn usual_best(parts: &PartGrid) -> f32 {
    let is_found = |part: &&Part| {
        part.is_object && part.correlation > FOUND && detail(part.texture) > WITNESS_DETAIL
    };
    let mut correlations: Vec<f32> =
        parts.list.iter().filter(is_found).map(|part| part.correlation).collect();
    match correlations.len() {
        ..MIN_WITNESSES => FOUND,
        _ => quantile(&mut correlations, BEST_QUANTILE).unwrap_or(FOUND),
    }
}

/// What was taken for a snapshot's background never counts against an object. It counts for one
/// only if the object itself agrees, since then it may be more of the object.
fn drop_background(parts: &PartGrid, standings: &mut [Standing]) {
    let on_object = parts.list.iter().zip(&*standings).filter(|(part, _)| part.is_object);
    let agreeing: f32 = on_object.clone().map(|(_, standing)| standing.agreeing()).sum();
    let whole: f32 = on_object.map(|(_, standing)| standing.weight).sum();
    let object_agrees = agreeing > MIN_OBJECT_SHARE * whole;
    for (_, standing) in parts.list.iter().zip(standings).filter(|(part, _)| !part.is_object) {
        if !object_agrees || standing.agrees < 1.0 {
            *standing = Standing::default();
        }
    }
}

fn hull_of_agreeing(parts: &PartGrid, standings: &[Standing]) -> Polygon {
    let agrees = |at: usize| {
        standings[at].agrees > ANCHOR_AGREES && standings[at].has_detail > ANCHOR_DETAIL
    };
    let is_anchor = |&at: &usize| {
        agrees(at) && parts.around(at).filter(|&other| agrees(other)).count() >= MIN_CLUSTER
    };
    let mut ends = Vec::new();
    for start in (0..standings.len()).step_by(parts.columns) {
        let mut anchors = (start..start + parts.columns).filter(is_anchor);
        let first = anchors.next();
        for [x, y] in first.into_iter().chain(anchors.next_back()).map(|at| parts.center(at)) {
            ends.extend(Polygon::rectangle([x - 1.0, y - 1.0], [x + 1.0, y + 1.0]).0);
        }
    }
    Polygon::hull(ends)
}
