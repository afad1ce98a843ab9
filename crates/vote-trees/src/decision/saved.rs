//! Trees and forests as they are saved. [`Grown`] and [`Ranking`] are saved as they are.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use vote_core::classify::{ClassifyError, MAX_CLASSES, MAX_COLUMNS};

use super::calibration::Calibration;
use super::ensemble::Ensemble;
use super::node::Grown;
use super::ranks::Ranking;

#[derive(Serialize, Deserialize)]
struct EnsembleV3<'a> {
    rankings: Cow<'a, [Ranking]>,
    classes: usize,
    trees: Cow<'a, [Grown]>,
    importances: Cow<'a, [f64]>,
    out_of_bag_accuracy: Option<f64>,
    /// Formats 1 and 2 end before this: the weights of each tree's nodes, and any calibration.
    #[serde(default, deserialize_with = "unless_ended")]
    added: Option<(Vec<PerNode<'a>>, Option<Box<Calibration>>)>,
}

/// A number for each node of a tree.
#[derive(Serialize)]
pub(super) struct PerNode<'a>(#[serde(with = "vote_core::raw")] pub(super) Cow<'a, [f32]>);

impl<'de> Deserialize<'de> for PerNode<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        vote_core::raw::deserialize(deserializer).map(|values| Self(Cow::Owned(values)))
    }
}

fn unless_ended<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::deserialize(deserializer).unwrap_or(None))
}

impl Serialize for Ensemble {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let weights = self.trees.iter().map(|tree| PerNode(Cow::from(&tree.weights))).collect();
        let saved = EnsembleV3 {
            rankings: Cow::from(&self.rankings),
            classes: self.classes,
            trees: Cow::from(&self.trees),
            importances: Cow::from(&self.importances),
            out_of_bag_accuracy: self.out_of_bag_accuracy,
            added: (!self.trees[0].weights.is_empty()).then(|| (weights, self.calibration.clone())),
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Ensemble {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let EnsembleV3 { rankings, classes, trees, importances, out_of_bag_accuracy, added } =
            EnsembleV3::deserialize(deserializer)?;
        let (rankings, mut trees, importances) =
            (rankings.into_owned(), trees.into_owned(), importances.into_owned());
        let (weights, calibration) = added.unzip();
        let calibration = calibration.flatten();
        let is_sound = are_sound(&rankings, classes, &trees, &importances)
            && weights
                .is_none_or(|weights| give_out(weights, &mut trees, |tree| &mut tree.weights))
            && calibration.as_ref().is_none_or(|calibration| calibration.is_sound(classes));
        if !is_sound {
            return Err(serde::de::Error::custom(ClassifyError::Malformed));
        }
        Ok(Self { rankings, classes, trees, importances, out_of_bag_accuracy, calibration }
            .shrunk())
    }
}

/// Puts each of `lists` in a `field` of its tree, and says whether they fit.
pub(super) fn give_out(
    lists: Vec<PerNode>,
    trees: &mut [Grown],
    field: fn(&mut Grown) -> &mut Vec<f32>,
) -> bool {
    lists.len() == trees.len()
        && trees.iter_mut().zip(lists).all(|(tree, PerNode(list))| {
            *field(tree) = list.into_owned();
            tree.nodes.len() == field(tree).len()
        })
}

pub(super) fn are_sound(
    rankings: &[Ranking],
    classes: usize,
    trees: &[Grown],
    importances: &[f64],
) -> bool {
    let is_within_limits =
        (1..=MAX_CLASSES).contains(&classes) && (1..=MAX_COLUMNS).contains(&rankings.len());
    let columns_are_sound =
        importances.len() == rankings.len() && rankings.iter().all(Ranking::is_sound);
    if !is_within_limits || !columns_are_sound || trees.is_empty() {
        return false;
    }
    let is_categorical = |&column: &usize| matches!(rankings[column], Ranking::Categories(_));
    let orders_its_categories = |tree: &Grown| {
        tree.orders.iter().map(|order| order.0).eq((0..rankings.len()).filter(is_categorical))
    };
    trees.iter().all(|tree| tree.is_sound(rankings, classes) && orders_its_categories(tree))
}
