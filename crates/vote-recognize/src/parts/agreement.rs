//! What the measurements of an object's parts amount to, before any rival is heard.
//!
//! The levels here are of the correlation, and were set by eye on maps of true and false matches in
//! all of the sets that the verdict was fitted on.

use vote_core::quantile::quantile;

use super::colour::Colours;
use super::{FOUND, Part, Parts, glare};
use crate::polygon::Polygon;

/// 0 up to `low`, 1 from `high`, and in proportion between.
#[inline]
pub(crate) fn ramp(value: f32, low: f32, high: f32) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}

/// One part's standing. All but `weight` are degrees, from 0 to 1.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Standing {
    /// What its agreement counts for: 1 for detail, less for a straight edge, and 0 if it is blank.
    pub(crate) weight: f32,
    pub(crate) has_detail: f32,
    pub(crate) agrees: f32,
    /// The photo has other detail there.
    pub(crate) differs: f32,
    /// Whether it is within the convex hull of the agreeing parts, and whether well within. What
    /// covers an object comes from an edge, so a difference in there is the object's own.
    pub(crate) is_within: bool,
    pub(crate) is_surrounded: bool,
    /// It is in or beside a highlight.
    pub(super) glare: f32,
    /// Its colour is off, by the measure of the object's other colours; or is of another hue.
    pub(crate) discoloured: f32,
    pub(crate) other_hue: f32,
}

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
}

impl Agreement {
    /// The weight of the parts that are plainly found: a quick stand-in for `agreeing`.
    pub(crate) fn roughly(parts: &Parts) -> f32 {
        let on_object = parts.list.iter().filter(|part| part.is_object);
        on_object.map(|part| weight(part) * ramp(part.correlation, 0.55, 0.8)).sum()
    }

    pub(crate) fn of(parts: &Parts) -> Self {
        let best = usual_best(parts);
        let standing = |part: &Part| {
            let in_view = f32::from(part.is_in_view);
            let is_unlike = in_view * (1.0 - ramp(part.correlation, best - 0.5, best - 0.25));
            Standing {
                weight: weight(part),
                has_detail: detail(part.texture),
                agrees: in_view
                    * ramp(part.correlation, (best - 0.25).max(0.5), (best - 0.08).max(0.7)),
                differs: is_unlike * detail(part.seen_texture) * detail(part.texture).max(0.5),
                ..Standing::default()
            }
        };
        let mut standings: Vec<Standing> = parts.list.iter().map(standing).collect();
        drop_background(parts, &mut standings);

        let hull = hull_of_agreeing(parts, &standings);
        for (at, standing) in standings.iter_mut().enumerate() {
            standing.is_within = hull.contains(parts.center(at));
        }
        for at in 0..standings.len() {
            let is_surrounded = standings[at].is_within
                && parts.around(at).filter(|&other| standings[other].is_within).count() == 9;
            standings[at].is_surrounded = is_surrounded && parts.list[at].is_object;
        }
        glare::judge(parts, &mut standings);
        // Most candidates are chance, and have no place where colours could be compared.
        let colours = (!hull.0.is_empty()).then(|| Colours::fit(parts, &standings)).flatten();
        colours.iter().for_each(|colours| colours.judge(parts, &mut standings));

        let total = |value: &dyn Fn(&Part, &Standing) -> f32| {
            parts.list.iter().zip(&standings).map(|(p, s)| value(p, s)).sum::<f32>()
        };
        let agreeing = total(&|_, standing| standing.weight * standing.agrees);
        // Rivals each have their own usual best, so they are also compared on one scale.
        let closely = total(&|part, standing| standing.weight * ramp(part.correlation, 0.7, 0.9));
        let differing = total(&|_, standing| f32::from(standing.is_within) * standing.differs);
        let same_colours = colours.map_or(1.0, |colours| colours.likeness.max(0.1));
        Self {
            agreeing,
            in_view: total(&|part, standing| standing.weight * f32::from(part.is_in_view)),
            whole: total(&|_, standing| standing.weight),
            merit: (agreeing + closely - differing) / 2.0 * same_colours,
            hull,
            parts: standings,
        }
    }
}

pub(super) fn detail(texture: f32) -> f32 {
    ramp(texture, 0.03, 0.2)
}

fn weight(part: &Part) -> f32 {
    detail(part.texture) * (0.25 + 0.75 * ramp(part.isotropy, 0.1, 0.6))
}

/// How well a part correlates in this photo when it is the same. A sharp photo is held to more.
fn usual_best(parts: &Parts) -> f32 {
    let is_found =
        |part: &&Part| part.is_object && part.correlation > FOUND && detail(part.texture) > 0.5;
    let mut correlations: Vec<f32> =
        parts.list.iter().filter(is_found).map(|part| part.correlation).collect();
    match correlations.len() {
        ..4 => FOUND,
        _ => quantile(&mut correlations, 0.7).unwrap_or(FOUND),
    }
}

/// What was taken for a snapshot's background never counts against an object. It counts for one
/// only if the object itself agrees, since then it may be more of the object.
fn drop_background(parts: &Parts, standings: &mut [Standing]) {
    const MIN_SHARE: f32 = 0.4;
    let on_object = || {
        parts
            .list
            .iter()
            .zip(&*standings)
            .filter(|(part, _)| part.is_object)
            .map(|(_, standing)| standing)
    };
    let object_agrees = on_object().map(|s| s.weight * s.agrees).sum::<f32>()
        > MIN_SHARE * on_object().map(|s| s.weight).sum::<f32>();
    for (_, standing) in parts.list.iter().zip(standings).filter(|(part, _)| !part.is_object) {
        if !object_agrees || standing.agrees < 1.0 {
            *standing = Standing::default();
        }
    }
}

fn hull_of_agreeing(parts: &Parts, standings: &[Standing]) -> Polygon {
    /// A part agrees by luck now and then, but seldom with three of its neighbours.
    const MIN_CLUSTER: usize = 4;
    let agrees = |at: usize| standings[at].agrees > 0.7 && standings[at].has_detail > 0.4;
    let is_anchor = |&at: &usize| {
        agrees(at) && parts.around(at).filter(|&other| agrees(other)).count() >= MIN_CLUSTER
    };
    let mut ends = Vec::new();
    for start in (0..standings.len()).step_by(parts.columns) {
        let mut anchors = (start..start + parts.columns).filter(is_anchor);
        let first = anchors.next();
        for [x, y] in first.into_iter().chain(anchors.next_back()).map(|at| parts.center(at)) {
            ends.extend([
                [x - 1.0, y - 1.0],
                [x + 1.0, y - 1.0],
                [x + 1.0, y + 1.0],
                [x - 1.0, y + 1.0],
            ]);
        }
    }
    Polygon::hull(ends)
}
