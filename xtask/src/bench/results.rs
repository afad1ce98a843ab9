//! The results of one commit, and what counts as worse.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// How far a count may rise, in percent.
const ALLOWED_RISE: f64 = 5.0;

#[derive(Serialize, Deserialize)]
pub(crate) struct Results {
    pub(crate) commit: String,
    pub(crate) instructions: BTreeMap<String, u64>,
    /// In percent.
    pub(crate) accuracies: BTreeMap<String, f64>,
}

impl Results {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(path)?)?);
        read().with_context(|| format!("cannot read results from {}", path.display()))
    }

    /// A line for each figure of `before` that `is_chosen` and is now worse or gone.
    pub(super) fn regressions(
        &self,
        before: &Self,
        is_chosen: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let mut worse = Vec::new();
        for (name, &old) in before.instructions.iter().filter(|(name, _)| is_chosen(name)) {
            match self.instructions.get(name).map(|&new| rise(old, new)) {
                Some(rise) if rise <= ALLOWED_RISE => {}
                Some(rise) => worse.push(format!("{name} takes {rise:.1}% more instructions")),
                None => worse.push(format!("{name} is no longer counted")),
            }
        }
        for (name, &old) in before.accuracies.iter().filter(|(name, _)| is_chosen(name)) {
            match self.accuracies.get(name) {
                Some(&new) if new >= old - 1e-9 => {}
                Some(new) => worse.push(format!("{name} fell from {old:.2}% to {new:.2}%")),
                None => worse.push(format!("{name} is no longer measured")),
            }
        }
        worse
    }

    /// A table of every count, and of the accuracies that have changed.
    pub(super) fn rows(&self, before: Option<&Self>) -> Vec<Vec<String>> {
        let mut rows = vec![vec![String::new(), self.commit.clone()]];
        rows[0].extend(before.map(|before| format!("since {}", before.commit)));
        for (name, &new) in &self.instructions {
            let change = before.map(|before| match before.instructions.get(name) {
                Some(&old) => format!("{:+.2}%", rise(old, new)),
                None => "new".to_owned(),
            });
            let count = format!("{:.2} M instructions", new as f64 / 1e6);
            rows.push([name.clone(), count].into_iter().chain(change).collect());
        }
        for (name, new) in &self.accuracies {
            if let Some(old) =
                before.and_then(|before| before.accuracies.get(name)).filter(|&old| old != new)
            {
                rows.push(vec![name.clone(), format!("{new:.2}%"), format!("{:+.2}", new - old)]);
            }
        }
        if let Some(mean) = self.mean_accuracy() {
            rows.push(vec![
                format!("eval, mean of {}", self.accuracies.len()),
                format!("{mean:.2}%"),
            ]);
        }
        rows
    }

    pub(crate) fn mean_accuracy(&self) -> Option<f64> {
        let count = self.accuracies.len();
        (count > 0).then(|| self.accuracies.values().sum::<f64>() / count as f64)
    }
}

fn rise(old: u64, new: u64) -> f64 {
    100.0 * (new as f64 - old as f64) / old as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(count: u64, accuracy: f64) -> Results {
        let (instructions, accuracies) =
            ([("sift".into(), count)].into(), [("eval".into(), accuracy)].into());
        Results { commit: String::new(), instructions, accuracies }
    }

    #[test]
    fn a_rise_past_five_percent_any_fall_and_a_lost_figure_are_regressions() {
        let worse = |now: Results| now.regressions(&results(1000, 90.0), |_| true);
        assert!(worse(results(1050, 90.0)).is_empty() && worse(results(10, 99.0)).is_empty());
        assert_eq!(worse(results(1051, 90.0)), ["sift takes 5.1% more instructions"]);
        assert_eq!(worse(results(1000, 89.99)), ["eval fell from 90.00% to 89.99%"]);
        assert_eq!(worse(results(1000, f64::NAN)).len(), 1);
        let nothing = Results { instructions: [].into(), accuracies: [].into(), ..results(0, 0.0) };
        assert_eq!(worse(nothing).len(), 2);
    }
}
