//! Results under the names that the program, Python and the browser all give them.

use serde_json::{Value, json};

use super::{Detection, Object};

/// One of the `detections` of `vote find --json`.
pub fn detection(found: &Detection) -> Value {
    json!({
        "id": found.label.id, "score": found.score, "inliers": found.inliers,
        "corners": found.corners, "center": found.center, "scale": found.scale,
        "angle": found.angle, "meta": found.label.meta, "outline": found.outline,
        "homography": found.pose, "reference": found.label.source.as_ref().map(|source| &source.name),
        "mirrored": found.mirrored, "twins": found.twins,
    })
}

/// One line of `vote index list --json`.
pub fn object(Object { label, pictures, features, sources }: &Object) -> Value {
    json!({"id": label.id, "pictures": pictures, "features": features, "meta": label.meta, "sources": sources})
}
