//! Keeping an index: describing pictures, adding and removing them, and listing twins. Each of these
//! seeks one picture in another, so they stand above the stages of [`find`](crate::find).

mod backgrounds;
mod describe;
mod edit;
mod overlap;
mod texture;
mod twins;
