//! One search of one labelled photo.

use super::folds::Folds;
use super::mistakes::{Miss, Named, WrongName};
use crate::recognize::{LabelledPhoto, Tally};

pub(super) struct Trial<'a> {
    photo: LabelledPhoto,
    folds: &'a Folds,
    /// The fold that was not in the index.
    left_out: Option<usize>,
    /// The best object for each place, by falling score, however low.
    answers: Vec<Named>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(
        photo: &LabelledPhoto,
        folds: &'a Folds,
        left_out: Option<usize>,
        answers: Vec<Named>,
    ) -> Self {
        Self { photo: photo.clone(), folds, left_out, answers }
    }

    pub(super) fn is_left_out(&self) -> bool {
        self.left_out.is_some()
    }

    pub(super) fn tally(&self, min_score: f64) -> Tally {
        let named = self.answers.iter().filter(|answer| answer.score >= min_score);
        let ids: Vec<&str> = named.map(|answer| answer.id.as_str()).collect();
        Tally::of(&self.photo.shown, &ids, &|id| self.folds.has(id, self.left_out))
    }

    pub(super) fn wrong_name(&self, min_score: f64) -> Option<WrongName> {
        let tally = self.tally(min_score);
        (tally.first_wrong + tally.unknown_named > 0).then(|| WrongName {
            photo: self.photo.path.clone(),
            shown: self.photo.shown.ids.clone(),
            named: self.answers[0].clone(),
            left_out: self.is_left_out(),
        })
    }

    pub(super) fn misses(&self, min_score: f64) -> Vec<Miss> {
        let shown = &self.photo.shown;
        let mut spare: Vec<&Named> = self.answers.iter().collect();
        let mut missed = Vec::new();
        for id in shown.ids.iter().filter(|id| self.folds.has(id, self.left_out)) {
            match spare.iter().position(|answer| answer.id == *id && answer.score >= min_score) {
                Some(position) => drop(spare.remove(position)),
                None => missed.push(id),
            }
        }
        let miss = |id: &String| {
            // Another object that is in the photo stands for itself, not for this one.
            let is_for_it = |answer: &&Named| answer.id == *id || !shown.has(&answer.id);
            let nearest = spare.iter().position(is_for_it).map(|at| spare.remove(at).clone());
            Miss { photo: self.photo.path.clone(), id: id.clone(), nearest }
        };
        missed.into_iter().map(miss).collect()
    }
}
