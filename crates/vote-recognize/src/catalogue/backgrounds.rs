//! Learning what is background, from several uncropped snapshots of one object.
//!
//! The object is what they have in common, near the middle of each.

use std::collections::BTreeMap;

use rayon::prelude::*;
use vote_core::Progress;
use vote_core::store::StoreError;

use super::overlap::poses_in;
use crate::error::Error;
use crate::find::compare::Candidate;
use crate::index::{Memory, Segment, Stored};
use crate::polygon::Polygon;
use crate::portrait::CELL;

/// How many of its object's other pictures each is compared with.
const OTHERS: usize = 6;
/// What is common to two pictures and less than this share of one is a logo, not the object.
const MIN_SHARE: f64 = 0.06;
/// Two pictures whose frames overlap by this share are both cropped to the object.
const SAME_FRAME: f64 = 0.85;
/// If this share of what two pictures both show agrees, they show no different backgrounds.
const ALL_AGREES: f32 = 0.65;
/// A portrait is far coarser than a photo, so less is asked of it.
const MIN_PRESENCE: f32 = -3.7;

/// Marks the backgrounds in a new `segment`, whose pictures have `ids`.
pub(super) fn learn_backgrounds(
    segment: &mut Segment,
    ids: &[String],
    memory: &Memory,
    progress: Progress,
) -> Result<(), Error> {
    let mut objects: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    (0..).zip(ids).for_each(|(picture, id)| objects.entry(id).or_default().push(picture));
    let views = objects.values().filter(|pictures| pictures.len() > 1);
    let tasks: Vec<(&[u32], usize)> =
        views.flat_map(|pictures| (0..pictures.len()).map(|own| (&pictures[..], own))).collect();
    if tasks.is_empty() {
        return Ok(());
    }
    let stage = progress.stage("comparing views", tasks.len())?;
    let learn = |&(pictures, own): &(&[u32], usize)| {
        let others = pictures.iter().cycle().skip(own + 1).take(OTHERS.min(pictures.len() - 1));
        let outline = object_in(
            &segment.picture(pictures[own])?,
            others.map(|&other| segment.picture(other)),
        )?;
        stage.advance(1)?;
        Ok(outline.map(|outline| (pictures[own], outline)))
    };
    let outlines: Vec<Option<(u32, Polygon)>> =
        tasks.par_iter().map(learn).collect::<Result<_, Error>>()?;
    Ok(segment.set_backgrounds(&outlines.into_iter().flatten().collect(), memory)?)
}

/// The outline of the object in `own`, if the `others` show that the rest is background.
fn object_in<'a>(
    own: &Stored,
    others: impl Iterator<Item = Result<Stored<'a>, StoreError>>,
) -> Result<Option<Polygon>, StoreError> {
    let frame = Polygon::around_pixels(own.size);
    let has_margin = own.portrait.outline().area() < 0.9 * frame.area();
    if has_margin {
        return Ok(None);
    }
    let mut common: Vec<Polygon> = Vec::new();
    for other in others {
        let other = other?;
        let their_frame =
            Polygon::around_pixels(other.portrait.grid().map(|cells| (cells * CELL) as u32));
        let poses = poses_in(own, &other)?;
        let regions = poses.iter().filter(|pose| teaches(pose, &their_frame)).filter_map(|pose| {
            let hull = pose.agreement.hull.grown(1.5 * CELL as f64);
            let (here, there) =
                (hull.mapped(&own.portrait.onto_reference()), hull.mapped(&pose.parts.to_photo));
            let off_center = off_center(&here, &frame).max(off_center(&there, &their_frame));
            let is_subject = off_center < 0.5 && here.area() > MIN_SHARE * frame.area();
            is_subject.then_some((off_center, here))
        });
        common.extend(regions.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, here)| here));
    }
    // A wall behind the object can be common to two as well. The object is where most regions meet.
    let backing =
        |region: &Polygon| common.iter().map(|other| region.share_within(other)).sum::<f64>();
    let Some(core) = common.iter().max_by(|a, b| backing(a).total_cmp(&backing(b))) else {
        return Ok(None);
    };
    let agreeing = common.iter().filter(|region| region.share_within(core) > 0.4);
    let object = Polygon::hull(agreeing.flat_map(|region| region.0.iter().copied()).collect())
        .intersection(&frame);
    Ok((object.area() > MIN_SHARE * frame.area() && object.area() < SAME_FRAME * frame.area())
        .then_some(object))
}

/// Whether `pose`, of one picture in another, shows something in common against different surroundings.
fn teaches(pose: &Candidate, their_frame: &Polygon) -> bool {
    let overlap =
        pose.outline.share_within(their_frame).min(their_frame.share_within(&pose.outline));
    pose.presence() > MIN_PRESENCE && pose.share() < ALL_AGREES && overlap < SAME_FRAME
}

/// How far the middle of `region` is from that of `frame`: 1 at its edge.
fn off_center(region: &Polygon, frame: &Polygon) -> f64 {
    let offset = |axis: usize| {
        (region.middle()[axis] - frame.middle()[axis]).abs() / (frame.sizes()[axis] / 2.0)
    };
    offset(0).max(offset(1))
}
