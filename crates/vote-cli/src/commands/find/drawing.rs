//! A photo with its answer drawn over it.

use anyhow::Result;
use vote_jobs::picture::Picture;
use vote_jobs::recognize::{Detection, Finding, Outcome, PartState};

use super::answer::Answer;
use super::report::reason;
use crate::canvas::{self, Canvas, Color};

const REFUSED: Color = [215; 3];
const KEY: [(PartState, &str, Color); 4] = [
    (PartState::Agrees, "agrees", [0, 230, 118]),
    (PartState::Shared, "shared", [90, 170, 255]),
    (PartState::Contradicted, "contradicted", [255, 70, 70]),
    (PartState::Hidden, "hidden", [170; 3]),
];

pub(super) fn draw(photo: &Picture, answer: &Answer) -> Result<Canvas> {
    let mut canvas = Canvas::over(photo)?;
    let findings = answer.findings.as_deref().unwrap_or_default();
    let leaders =
        || findings.iter().filter(|finding| !matches!(finding.outcome, Outcome::LostTo(_)));
    let refused = || leaders().filter(|finding| finding.outcome != Outcome::Named);
    leaders().rev().for_each(|finding| draw_parts(&mut canvas, finding));
    refused().for_each(|finding| draw_outline(&mut canvas, &finding.detection, 1.5, REFUSED));
    for (number, found) in answer.detections.iter().enumerate() {
        draw_outline(&mut canvas, found, 3.0, canvas::color(number));
    }

    // Names go on last, so that no outline crosses them.
    if answer.detections.is_empty() {
        canvas.tag([0.0; 2], "unknown", [255; 3]);
    }
    for (number, found) in answer.detections.iter().enumerate() {
        let name = found.label.meta.get("title").unwrap_or(&found.label.id);
        let name: String = name.chars().take(50).collect();
        canvas.tag(top_of(found), &format!("{name}  {:.2}", found.score), canvas::color(number));
    }
    for Finding { detection, outcome, .. } in
        findings.iter().filter(|finding| finding.outcome != Outcome::Named)
    {
        canvas.tag(
            top_of(detection),
            &format!("{}: {}", detection.label.id, reason(outcome)),
            REFUSED,
        );
    }
    if !findings.is_empty() {
        KEY.into_iter().for_each(|(_, name, color)| canvas.tag([0.0; 2], name, color));
    }
    Ok(canvas)
}

fn draw_parts(canvas: &mut Canvas, finding: &Finding) {
    let side = ((0.45 * finding.parts.spacing) as usize).max(2);
    for &(state, at) in
        finding.parts.parts.iter().filter(|(_, at)| at.iter().all(|&along| along >= 0.0))
    {
        if let Some((.., color)) = KEY.into_iter().find(|key| key.0 == state) {
            canvas.dot(at, side, color);
        }
    }
}

fn draw_outline(canvas: &mut Canvas, found: &Detection, weight: f32, color: Color) {
    // Past the start again, so that the last corner is joined like the others.
    let closed: Vec<[f64; 2]> =
        found.outline.iter().chain(found.outline.iter().take(2)).copied().collect();
    canvas.edged_line(&closed, weight, color);
}

/// The middle of the object's own top edge.
fn top_of(found: &Detection) -> [f64; 2] {
    let (sin, cos) = found.angle.to_radians().sin_cos();
    let count = found.outline.len() as f64;
    let [x, y] =
        [0, 1].map(|axis| found.outline.iter().map(|corner| corner[axis]).sum::<f64>() / count);
    let height = found
        .outline
        .iter()
        .map(|corner| (corner[0] - x) * sin - (corner[1] - y) * cos)
        .fold(0.0, f64::max);
    [x + height * sin, y - height * cos]
}
