//! Comparing the names that photos got with what they show.

use serde::Serialize;
use vote_recognize::Detection;

/// What a photo shows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Shown {
    /// The objects that should be found: an id for each copy.
    pub ids: Vec<String>,
    /// Others that are in view. They need not be found, and naming one is no mistake.
    pub also_visible: Vec<String>,
}

/// How the answers for some photos compare with the truth.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// The indexed objects that the photos show.
    pub objects: usize,
    /// Those of them that were named.
    pub found: usize,
    /// The photos that show any such object.
    pub known: usize,
    /// Those of them whose first answer is not in the photo.
    pub first_wrong: usize,
    /// The photos in which nothing indexed is in view.
    pub unknown: usize,
    /// Those of them that got a name.
    pub unknown_named: usize,
}

impl Shown {
    /// Whether the object `id` is in view.
    pub fn has(&self, id: &str) -> bool {
        self.ids.iter().chain(&self.also_visible).any(|own| own == id)
    }

    /// The name that `found` counts as: that of its twin in view, if it has one.
    pub fn name_of<'a>(&self, found: &'a Detection) -> &'a str {
        let mut names = [&found.label.id].into_iter().chain(&found.twins);
        names.find(|id| self.has(id)).unwrap_or(&found.label.id)
    }

    /// Whether any of the objects was `found` to have a twin, which would stand in for it if it were left out.
    pub fn has_twin_among<'a>(&self, found: impl IntoIterator<Item = &'a Detection>) -> bool {
        found.into_iter().any(|one| !one.twins.is_empty() && self.has(self.name_of(one)))
    }
}

impl Tally {
    /// Of one photo, which got the ids `named`, best first.
    pub fn of(shown: &Shown, named: &[&str], is_indexed: &dyn Fn(&str) -> bool) -> Self {
        let mut missed: Vec<&String> = shown.ids.iter().filter(|id| is_indexed(id)).collect();
        let objects = missed.len();
        for id in named {
            if let Some(position) = missed.iter().position(|own| own == id) {
                missed.swap_remove(position);
            }
        }
        let is_known = objects > 0;
        let is_unknown = !is_known && !shown.also_visible.iter().any(|id| is_indexed(id));
        Self {
            objects,
            found: objects - missed.len(),
            known: is_known.into(),
            first_wrong: (is_known && named.first().is_some_and(|id| !shown.has(id))).into(),
            unknown: is_unknown.into(),
            unknown_named: (is_unknown && !named.is_empty()).into(),
        }
    }

    /// The share of the objects that were found, if there were any.
    pub fn share_found(&self) -> Option<f64> {
        share(self.found, self.objects)
    }

    /// The share of the photos of known objects whose first answer is wrong.
    pub fn share_first_wrong(&self) -> Option<f64> {
        share(self.first_wrong, self.known)
    }

    /// The share of the photos of nothing known that got a name.
    pub fn share_unknown_named(&self) -> Option<f64> {
        share(self.unknown_named, self.unknown)
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            objects: a.objects + b.objects,
            found: a.found + b.found,
            known: a.known + b.known,
            first_wrong: a.first_wrong + b.first_wrong,
            unknown: a.unknown + b.unknown,
            unknown_named: a.unknown_named + b.unknown_named,
        })
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_count_apart_and_a_bystander_is_no_mistake() {
        let shown =
            Shown { ids: ["a", "a", "b"].map(Into::into).into(), also_visible: vec!["c".into()] };
        let tally =
            |named: &[&str], indexed: &str| Tally::of(&shown, named, &|id| indexed.contains(id));
        let some = Tally { objects: 3, found: 2, known: 1, ..Tally::default() };
        assert_eq!(tally(&["c", "b", "b", "a"], "abcd"), some);
        assert_eq!(tally(&["d", "a", "a"], "abcd"), Tally { first_wrong: 1, ..some });
        assert_eq!(tally(&["c"], "cd"), Tally::default());
        assert_eq!(tally(&["d"], "d").share_unknown_named(), Some(1.0));
        assert_eq!(tally(&[], "d").share_found(), None);
    }
}
