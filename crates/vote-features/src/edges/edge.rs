/// A crest of the gradient, in the pixels of one size of a picture.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) at: [f32; 2],
    /// A unit vector; in a grey picture, towards the brighter side.
    pub(super) normal: [f32; 2],
    pub(super) strength: f32,
}
