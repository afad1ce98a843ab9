//! Drawing for the Python package, with the program's pen and lettering.

use anyhow::Result;
use vote_jobs::picture::Picture;

use crate::canvas::{self, Canvas};

/// A JPEG of `picture` with each of `lines` over it, and its caption at its highest point.
pub fn sketch(picture: &Picture, lines: &[(Vec<[f64; 2]>, String)]) -> Result<Vec<u8>> {
    let mut canvas = Canvas::over(picture)?;
    for (number, (points, _)) in lines.iter().enumerate() {
        canvas.edged_line(points, 2.0, canvas::color(number));
    }
    for (number, (points, caption)) in
        lines.iter().enumerate().filter(|(_, line)| !line.1.is_empty())
    {
        if let Some(&top) = points.iter().min_by(|a, b| a[1].total_cmp(&b[1])) {
            canvas.tag(top, caption, canvas::color(number));
        }
    }
    canvas.jpeg()
}
