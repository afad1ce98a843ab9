/// A crest of the gradient, in the pixels of one size of a picture.
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub struct Edge {
    pub at: [f32; 2],
    /// A unit vector; in a grey picture, towards the brighter side.
    pub normal: [f32; 2],
    pub strength: f32,
}
