//! Seeking figures in the picture of one.

use vote_core::{Picture, Progress};

use super::search::EdgeSearch;
use crate::error::Error;
use crate::figure::{Figure, FigurePose, Rendition};
use crate::find::compare::{EdgeEvidence, Traced};
use crate::find::decide::Weighed;
use crate::find::limits::Limits;
use crate::find::params::{ACCEPTED, FindParams};
use crate::find::verify::Aligned;
use crate::find::view::EdgeView;
use crate::pyramid::Pyramids;

/// A figure's picture is drawn at up to this size.
const SIZE: f32 = 54.0;
/// A figure needs no trial if its edges are so many sizes long, and its hull has this area.
const USUAL_INTRICACY: std::ops::Range<f32> = 2.5..9.0;
const STOUT: f64 = 0.5;
/// Edges that all run one way give no place along it. The ends of a thin rod are enough.
const MIN_VARIETY: f32 = 0.01;
/// A rival with this share of the leader's quality may be its twin.
const AS_GOOD: f32 = 0.95;
/// A twin has this quality, and no patch, slant, clutter or difference in colour beyond these.
const MIN_QUALITY: f32 = 0.9;
const MAX_PATCH: f32 = 0.2;
const MAX_SLANT: f32 = 0.04;
const MAX_CLUTTER: f32 = 0.02;
const MAX_RECOLOURING: f32 = 0.1;

/// Whether `figure` is named in its own picture, as a straight edge or a fine pattern is not.
pub(crate) fn finds_itself(figure: &Figure) -> Result<bool, Error> {
    if USUAL_INTRICACY.contains(&drawn(figure).intricacy()) && figure.hull.polygon.area() > STOUT {
        return Ok(true);
    }
    let is_named = |traced: &Traced| {
        let evidence = traced.evidence(&[], &[]);
        evidence.variety >= MIN_VARIETY && EdgeEvidence::verdict().score(&evidence) >= ACCEPTED
    };
    Ok(traced_in(&drawn(figure).picture, &[figure])?.iter().any(is_named))
}

/// The positions of those of the `others` that have the same picture as `figure`.
pub(crate) fn twins_among(figure: &Figure, others: &[&Figure]) -> Result<Vec<usize>, Error> {
    let rendition = drawn(figure);
    let traced = traced_in(&rendition.picture, others)?;
    Ok(traced
        .iter()
        .filter(|one| is_all_of(one, rendition))
        .map(|one| one.aligned.figure)
        .collect())
}

/// Whether two figures that were found at one place have the same picture, even where the photo hides them.
pub(super) fn are_twins(leader: &Traced, rival: &Traced) -> bool {
    if rival.quality() < AS_GOOD * leader.quality() {
        return false;
    }
    let (own, theirs, rendition) = (&leader.aligned.pose, &rival.aligned.pose, drawn(rival.figure));
    let center = rendition.pixel_at(theirs.back(own.center, [1.0, 0.0]).0);
    let pose = FigurePose::new(
        center,
        rendition.size * own.size() / theirs.size(),
        own.angle() - theirs.angle(),
    );
    let (view, pyramids) = (EdgeView::whole(&rendition.picture), Pyramids::of(&rendition.picture));
    let aligned = Aligned::known(0, pose).refined(leader.figure, &view);
    let traced = aligned.and_then(|aligned| Traced::new(aligned, leader.figure, &view, &pyramids));
    traced.is_some_and(|traced| is_all_of(&traced, rendition))
}

fn drawn(figure: &Figure) -> &Rendition {
    figure.rendition(figure.finest.min(SIZE))
}

fn traced_in<'f>(picture: &Picture, figures: &[&'f Figure]) -> Result<Vec<Traced<'f>>, Error> {
    let limits =
        Limits::new(&FindParams::default(), [picture.gray.width(), picture.gray.height()])?;
    let (pyramids, stage) = (&Pyramids::of(picture), &Progress::default().stage("comparing", 1)?);
    EdgeSearch { photo: picture, pyramids, limits, stage }.trace(figures, None)
}

/// Whether nothing tells the `rendition` that it was traced in from the figure's own.
fn is_all_of(traced: &Traced, rendition: &Rendition) -> bool {
    let evidence = traced.evidence(&[], &[]);
    let has_its_size = (traced.aligned.pose.size() / rendition.size - 1.0).abs() < 2.0 * MAX_SLANT;
    let has_its_shape = evidence.slant < MAX_SLANT && evidence.clutter < MAX_CLUTTER;
    let has_its_shades = evidence.inverted == 0.0 && evidence.patch < MAX_PATCH;
    let recolouring = evidence.other_hue.max(evidence.colour_lost).max(evidence.colour_gained);
    evidence.quality > MIN_QUALITY
        && has_its_size
        && has_its_shape
        && has_its_shades
        && recolouring < MAX_RECOLOURING
}
