//! A photo's answer as text and as JSON.

use std::io;
use std::path::Path;

use serde_json::{Value, json};
use vote_jobs::recognize::{Detection, Finding, Outcome, PartMap, PartState, json};

use super::answer::Answer;
use crate::commands::index::describe_meta;
use crate::console::Console;

/// The states that are counted, each with its name and its mark in a map.
const STATES: [(PartState, &str, char); 4] = [
    (PartState::Agrees, "agree", '+'),
    (PartState::Shared, "shared", '='),
    (PartState::Contradicted, "contradicted", 'X'),
    (PartState::Hidden, "hidden", '.'),
];

pub(super) fn to_json(path: &Path, answer: &Answer) -> Value {
    let detections = json::detections(&answer.detections);
    let mut line = json!({"image": path.to_string_lossy(), "detections": detections});
    if let Some(frame) = answer.frame {
        line["frame"] = frame.into();
    }
    if let Some(candidates) = &answer.candidates {
        line["candidates"] = json::detections(candidates);
    }
    if let Some(findings) = &answer.findings {
        line["explanation"] = findings.iter().map(finding_json).collect();
    }
    line
}

fn finding_json(
    Finding { detection, outcome, evidence, edge_evidence, parts, .. }: &Finding,
) -> Value {
    let shares: Value =
        STATES.into_iter().map(|(state, name, _)| (name, parts.share(state))).collect();
    let (verdict, lost_to) = match outcome {
        Outcome::LostTo(id) => (json!("lost"), Some(id)),
        other => (json!(other), None),
    };
    json!({
        "id": detection.label.id, "score": detection.score, "verdict": verdict, "lost_to": lost_to,
        "outline": detection.outline, "parts": shares, "map": map_rows(parts), "evidence": edge_evidence.map_or_else(|| json!(evidence), |edges| json!(edges)),
    })
}

/// A mark for each part, as the reference has them.
fn map_rows(map: &PartMap) -> Vec<String> {
    let mark = |&(own, _): &(PartState, _)| {
        STATES.into_iter().find(|state| state.0 == own).map_or(' ', |state| state.2)
    };
    map.parts.chunks(map.columns).map(|row| row.iter().map(mark).collect()).collect()
}

pub(super) fn reason(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Named => "named".into(),
        Outcome::BelowMinScore => "below --min-score".into(),
        Outcome::Contradicted => "contradicted".into(),
        Outcome::OnlyShared => "only what it shares with others agrees".into(),
        Outcome::Mirrored => "a mirror image; --mirrored names those".into(),
        Outcome::LostTo(id) => format!("lost to {id}"),
        _ => "too little agrees".into(),
    }
}

pub(super) fn print(console: &Console, path: &Path, answer: &Answer) -> io::Result<()> {
    let frame = answer.frame.map(|frame| format!(", frame {frame}")).unwrap_or_default();
    print_detections(console, &format!("{}{frame}", path.display()), &answer.detections)?;
    match answer.candidates.as_deref() {
        None => {}
        Some([]) => console.line("  no candidates")?,
        Some(candidates) => print_objects(console, "candidate", candidates)?,
    }
    match answer.findings.as_deref() {
        None => Ok(()),
        Some([]) => console.line("  No picture had enough points or edges that agree on a pose."),
        Some(findings) => print_findings(console, findings),
    }
}

fn print_detections(console: &Console, photo: &str, detections: &[Detection]) -> io::Result<()> {
    if detections.is_empty() {
        return console.line(format_args!("{photo}: unknown"));
    }
    console.line(format_args!("{photo}:"))?;
    print_objects(console, "id", detections)
}

fn print_objects(console: &Console, heading: &str, objects: &[Detection]) -> io::Result<()> {
    let header = [&format!("  {heading}"), "score", "inliers", "centre", "scale", "angle"];
    let header = header.map(String::from).to_vec();
    let rows = objects.iter().map(|found| {
        let remarks = [
            found.mirrored.then(|| "mirrored".to_owned()),
            (!found.twins.is_empty())
                .then(|| format!("the same picture as {}", found.twins.join(", "))),
            (!found.label.meta.is_empty()).then(|| describe_meta(&found.label)),
        ];
        vec![
            format!("  {}", found.label.id),
            format!("{:.2}", found.score),
            found.inliers.to_string(),
            format!("{:.0}, {:.0}", found.center[0], found.center[1]),
            format!("{:.2}", found.scale),
            (found.angle.round() as i32).to_string(),
            remarks.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ]
    });
    console.table([header].into_iter().chain(rows))
}

fn print_findings(console: &Console, findings: &[Finding]) -> io::Result<()> {
    let states = STATES.map(|(_, name, mark)| format!("{name} ({mark})"));
    let header = ["  considered".to_owned()]
        .into_iter()
        .chain(states)
        .chain(["verdict".to_owned()])
        .collect();
    let rows = findings.iter().map(|finding| {
        let shares =
            STATES.map(|(state, ..)| format!("{:.0}%", 100.0 * finding.parts.share(state)));
        let id = format!("  {}", finding.detection.label.id);
        [id].into_iter().chain(shares).chain([reason(&finding.outcome)]).collect()
    });
    console.line("")?;
    console.table([header].into_iter().chain(rows))?;
    console.line(format_args!("  The parts of {}:", findings[0].detection.label.id))?;
    // A character is about twice as tall as it is wide.
    let doubled = |row: String| row.chars().flat_map(|mark| [mark; 2]).collect::<String>();
    map_rows(&findings[0].parts)
        .into_iter()
        .try_for_each(|row| console.line(format_args!("    {}", doubled(row).trim_end())))
}
