//! Labelled sets that are rendered from the demo gallery, or drawn: one for each way in which a verdict
//! can go wrong.

mod camera;
mod ink;
mod plain;
mod printed;
mod series;
mod stencil;
mod things;

use anyhow::Result;

use crate::datasets;
use crate::labelled::LabelledSet;
pub(crate) use camera::PREFIX;
pub(crate) use series::photographed;
pub(crate) use stencil::Stencil;

/// Every set. Another `seed` gives other photos, and other pages and forms.
pub(crate) fn sets(seed: u64) -> Result<Vec<LabelledSet>> {
    let gallery = datasets::gallery()?;
    let cards = series::cards(&gallery);
    let gallery: Vec<_> = gallery.into_iter().map(|(_, picture)| picture).collect();
    Ok(vec![
        series::alone(&cards, seed),
        series::fans(&cards, seed),
        series::boxes(&cards, seed),
        things::banners(&gallery, seed),
        things::close_ups(&gallery, seed),
        things::cans(&gallery, seed),
        things::rims(&gallery, seed),
        printed::prose(seed),
        printed::forms(seed),
        printed::tiles(seed),
        printed::buttons(seed),
        plain::icons(seed),
        plain::parts(seed),
        plain::shiny_parts(seed),
        plain::blocks(seed),
        plain::covered(seed),
        plain::signs(&gallery, seed),
        plain::stickers(&gallery, seed),
    ])
}
