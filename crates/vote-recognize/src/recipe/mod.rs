//! The chapter's recipes (11.2 to 11.4), for seeing what each step gains.
//!
//! A [`Recipe`] is a few independent choices, and [`LADDER`] names the ones that the chapter climbs
//! through. They name one object a photo and live in memory. For real work, use [`Index`](crate::Index).

mod censor;
mod choices;
mod leaves;
mod recognizer;
mod tokens;

pub use choices::{Censor, LADDER, LeafVote, Recipe, TokenKind, Trees};
pub use recognizer::{Recognizer, Verdict};
pub use tokens::Described;
