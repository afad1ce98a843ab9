//! Small SVG plots.

use base64::prelude::*;
use vote_core::GrayImage;
use vote_io::picture::encode_jpeg;

pub(crate) type Point = [f64; 2];

pub(crate) const BLUE: &str = "#3b7dd8";
pub(crate) const RED: &str = "#e0524d";
pub(crate) const GREEN: &str = "#15a34a";
pub(crate) const BLACK: &str = "#1c2128";
pub(crate) const GREY: &str = "#9aa4af";

/// Room for the labels of axes.
const MARGIN: f64 = 40.0;

/// A drawing in the coordinates of its data, with y up.
pub(crate) struct Plot {
    size: Point,
    low: Point,
    high: Point,
    margin: f64,
    body: String,
}

impl Plot {
    /// `size` pixels that show from `low` to `high`.
    pub(crate) fn new(size: Point, low: Point, high: Point) -> Self {
        Self { size, low, high, margin: 0.0, body: String::new() }
    }

    /// A square that shows all of `points`, at one scale both ways.
    pub(crate) fn around(side: f64, points: &[Point]) -> Self {
        let span = |axis: usize| {
            points
                .iter()
                .fold([f64::MAX, f64::MIN], |[low, high], p| [low.min(p[axis]), high.max(p[axis])])
        };
        let spans = [0, 1].map(span);
        let half = 0.54 * (spans[0][1] - spans[0][0]).max(spans[1][1] - spans[1][0]);
        let middle = spans.map(|[low, high]| low.midpoint(high));
        Self::new([side; 2], middle.map(|at| at - half), middle.map(|at| at + half))
    }

    /// Adds named axes, with a label at each of their ticks. Call it first.
    pub(crate) fn with_axes(mut self, names: [&str; 2], ticks: [&[(f64, String)]; 2]) -> Self {
        self.margin = MARGIN;
        for (x, label) in ticks[0] {
            self.text([self.place([*x, 0.0])[0], self.size[1] - 26.0], label, BLACK, "");
        }
        for (y, label) in ticks[1] {
            self.line(&[[self.low[0], *y], [self.high[0], *y]], 0.5, "#d8dee4");
            self.text([27.0, self.place([0.0, *y])[1] + 4.0], label, BLACK, "");
        }
        self.text([self.size[0] / 2.0, self.size[1] - 8.0], names[0], BLACK, "");
        self.text([-self.size[1] / 2.0, 12.0], names[1], BLACK, "transform='rotate(-90)'");
        self
    }

    /// Fills the plot with `image`.
    pub(crate) fn backdrop(&mut self, image: &GrayImage) -> anyhow::Result<()> {
        let [width, height] = self.size.map(|side| 2 * side as usize);
        let jpeg = encode_jpeg(width, 1, vote_features::resize(image, width, height).pixels(), 75)?;
        self.body += &format!(
            "<image width='100%' height='100%' href='data:image/jpeg;base64,{}'/>",
            BASE64_STANDARD.encode(jpeg)
        );
        Ok(())
    }

    pub(crate) fn dots(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        radius: f64,
        color: &str,
    ) {
        let dots: String = points
            .into_iter()
            .map(|point| self.place(point))
            .map(|[x, y]| format!("M{x:.1} {y:.1}h0"))
            .collect();
        self.body += &format!(
            "<path d='{dots}' stroke='{color}' stroke-width='{}' stroke-linecap='round'/>",
            2.0 * radius
        );
    }

    pub(crate) fn line(&mut self, points: &[Point], width: f64, color: &str) {
        let points: String = points
            .iter()
            .map(|&point| self.place(point))
            .map(|[x, y]| format!("{x:.1},{y:.1} "))
            .collect();
        self.body += &format!(
            "<polyline points='{points}' fill='none' stroke='{color}' stroke-width='{width}'/>"
        );
    }

    /// Fills the box between two corners.
    pub(crate) fn patch(&mut self, from: Point, to: Point, color: &str) {
        let ([left, bottom], [right, top]) = (self.place(from), self.place(to));
        self.body += &format!(
            "<path d='M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}' fill='{color}' shape-rendering='crispEdges'/>"
        );
    }

    pub(crate) fn label(&mut self, at: Point, text: &str, color: &str) {
        let [x, y] = self.place(at);
        self.text([x, y - 6.0], text, color, "");
    }

    pub(crate) fn svg(self) -> String {
        let [width, height] = self.size;
        format!("<svg width='{width}' height='{height}'>{}</svg>", self.body)
    }

    pub(crate) fn captioned(self, caption: impl Into<String>) -> (String, String) {
        (self.svg(), caption.into())
    }

    fn text(&mut self, [x, y]: Point, text: &str, color: &str, attributes: &str) {
        self.body += &format!(
            "<text x='{x:.1}' y='{y:.1}' fill='{color}' font-size='12' text-anchor='middle' {attributes}>{}</text>",
            escape(text)
        );
    }

    fn place(&self, point: Point) -> Point {
        let [x, y] = [0, 1].map(|axis| {
            let share = (point[axis] - self.low[axis]) / (self.high[axis] - self.low[axis]);
            self.margin + share * (self.size[axis] - 1.4 * self.margin)
        });
        [x, self.size[1] - y]
    }
}

pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
