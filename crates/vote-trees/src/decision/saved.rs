//! Trees and forests as format 1 has them. [`Grown`] and [`Ranking`] are saved as they are.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use vote_core::classify::{ClassifyError, MAX_CLASSES, MAX_COLUMNS};

use super::ensemble::Ensemble;
use super::node::Grown;
use super::ranks::Ranking;

#[derive(Serialize, Deserialize)]
#[serde(remote = "Ensemble")]
struct EnsembleV1 {
    rankings: Vec<Ranking>,
    classes: usize,
    trees: Vec<Grown>,
    importances: Vec<f64>,
    out_of_bag_accuracy: Option<f64>,
}

impl Serialize for Ensemble {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        EnsembleV1::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Ensemble {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = EnsembleV1::deserialize(deserializer)?;
        is_sound(&read)
            .then_some(read)
            .ok_or_else(|| serde::de::Error::custom(ClassifyError::Malformed))
    }
}

fn is_sound(Ensemble { rankings, classes, trees, importances, .. }: &Ensemble) -> bool {
    let is_within_limits =
        (1..=MAX_CLASSES).contains(classes) && (1..=MAX_COLUMNS).contains(&rankings.len());
    let columns_are_sound =
        importances.len() == rankings.len() && rankings.iter().all(Ranking::is_sound);
    if !is_within_limits || !columns_are_sound || trees.is_empty() {
        return false;
    }
    let is_categorical = |&column: &usize| matches!(rankings[column], Ranking::Categories(_));
    let orders_its_categories = |tree: &Grown| {
        tree.orders.iter().map(|order| order.0).eq((0..rankings.len()).filter(is_categorical))
    };
    trees.iter().all(|tree| tree.is_sound(rankings, *classes) && orders_its_categories(tree))
}
