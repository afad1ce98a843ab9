//! A regressor as format 3 has it.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use vote_core::classify::ClassifyError;

use super::super::node::Grown;
use super::super::ranks::Ranking;
use super::super::saved::{PerNode, are_sound, give_out};
use super::{Regressor, Summary};

impl Serialize for Regressor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values = Vec::from_iter(self.trees.iter().map(|tree| PerNode(Cow::from(&tree.values))));
        (&self.rankings, &self.trees, values, &self.summary).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Regressor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (rankings, mut trees, values, summary): (Vec<Ranking>, Vec<Grown>, _, Summary) =
            Deserialize::deserialize(deserializer)?;
        let is_sound = summary.first_round <= trees.len()
            && are_sound(&rankings, 1, &trees, &summary.importances)
            && give_out(values, &mut trees, |tree| &mut tree.values);
        let malformed = || serde::de::Error::custom(ClassifyError::Malformed);
        is_sound.then_some(Self { rankings, trees, summary }).ok_or_else(malformed)
    }
}
