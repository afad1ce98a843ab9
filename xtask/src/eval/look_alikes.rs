//! The right name or none, on each rendered kind of object.

use anyhow::Result;
use vote_jobs::recognize::Tally;

use super::report::Report;
use crate::photos::percent;
use crate::rendered;
use crate::verdict::{corpus, gather};

/// The verdict is fitted on photos that are rendered with another.
const SEED: u64 = 2;

pub(super) fn run(report: &mut Report) -> Result<()> {
    let mut rows = vec![
        ["kind", "known photos right, %", "unknown ones refused, %"].map(String::from).to_vec(),
    ];
    let mut plain = vec![["kind", "found, %", "false names a photo"].map(String::from).to_vec()];
    let mut tallies = Vec::new();
    for set in rendered::sets(SEED)? {
        let (searches, verdict) = (gather::searches(&set)?, &corpus::Verdicts::fitted());
        let tally = corpus::tally(&searches, verdict);
        let kind = set.name.trim_start_matches(rendered::PREFIX).to_owned();
        if !set.places.is_empty() {
            let (found, wrong) =
                (percent(tally.share_found()), corpus::false_names(&searches, verdict));
            let precision =
                100.0 * tally.found as f64 / (tally.found as f64 + wrong * searches.len() as f64);
            let rates = [("found", found), ("right", precision)];
            report
                .accuracies
                .extend(rates.map(|(name, rate)| (format!("plain/{kind}/{name}"), rate)));
            plain.push(vec![kind.clone(), format!("{found:.1}"), format!("{wrong:.2}")]);
            tallies.push((kind, tally));
            continue;
        }
        let is_right = |search: &&corpus::Search| {
            let named = search.named(verdict);
            let found = Tally::of(&search.shown, &named, &|_| true).found;
            found > 0 && found == named.len() && found == search.shown.ids.len()
        };
        let right = 100.0 * searches.iter().filter(is_right).count() as f64 / tally.known as f64;
        let refused = 100.0 - percent(tally.share_unknown_named());
        let rates = [("known", right), ("unknown", refused)];
        report
            .accuracies
            .extend(rates.map(|(name, rate)| (format!("look-alikes/{kind}/{name}"), rate)));
        rows.push(vec![kind.clone(), format!("{right:.1}"), format!("{refused:.1}")]);
        tallies.push((kind, tally));
    }
    let text = "Each photo is searched with its object indexed, and with it left out. It is right if it gets all its names and no other.";
    report.table("Look-alikes, and other hard kinds", text, &rows);
    let text = "Each photo has several objects, and unknown shapes among them. A name is false unless its object is at that place.";
    report.table("Plain objects", text, &plain);
    Ok(report.record("look_alikes", tallies)?)
}
