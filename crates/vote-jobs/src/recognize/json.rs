//! Results under the names that the program, Python and the browser all give them.

use serde_json::{Value, json};

use super::{Detection, Miss, Object, SearchResults, Tally, TestReport, WrongName};

/// One of the `detections` of `vote find --json`.
pub fn detection(found: &Detection) -> Value {
    json!({
        "id": found.label.id, "score": found.score, "inliers": found.inliers,
        "corners": found.corners, "center": found.center, "scale": found.scale,
        "angle": found.angle, "meta": found.label.meta, "outline": found.outline,
        "homography": found.pose, "reference": found.label.source.as_ref().map(|source| &source.name),
        "mirrored": found.mirrored, "twins": found.twins, "alignment_error": found.alignment_error,
    })
}

/// A list of them.
pub fn detections(found: &[Detection]) -> Value {
    found.iter().map(detection).collect()
}

/// The two lists of `vote find --top K --json`.
pub fn search_results(results: &SearchResults) -> Value {
    json!({"detections": detections(&results.detections), "candidates": detections(&results.candidates)})
}

/// What `vote test --json` prints for an index.
pub fn test_report(report: &TestReport) -> Value {
    let at_min_score = |&(min_score, tally): &(f64, Tally)| {
        let mut row = self::tally(&tally);
        row["min_score"] = min_score.into();
        row
    };
    let wrong_name = |WrongName { photo, shown, named, left_out }: &WrongName| json!({"photo": photo.to_string_lossy(), "shown": shown, "named": named, "left_out": left_out});
    let miss = |Miss { photo, id, nearest }: &Miss| json!({"photo": photo.to_string_lossy(), "id": id, "nearest": nearest});
    let mut fields = at_min_score(&(report.min_score, report.tally));
    fields["photos"] = report.photos.into();
    fields["left_out"] = json!(report.left_out);
    fields["by_min_score"] = report.by_min_score.iter().map(at_min_score).collect();
    fields["wrong_names"] = report.wrong_names.iter().map(wrong_name).collect();
    fields["misses"] = report.misses.iter().map(miss).collect();
    fields
}

/// Its three shares, each null if there was nothing to count, and the counts behind them.
pub fn tally(tally: &Tally) -> Value {
    json!({
        "found": tally.share_found(), "first_wrong": tally.share_first_wrong(),
        "unknown_named": tally.share_unknown_named(), "counts": tally,
    })
}

/// One line of `vote index list --json`.
pub fn object(Object { label, pictures, features, sources }: &Object) -> Value {
    json!({"id": label.id, "pictures": pictures, "features": features, "meta": label.meta, "sources": sources})
}
