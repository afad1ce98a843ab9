//! Growing the trees of a forest (chapter 11.4.3), for classes or for measurements.

use rayon::prelude::*;
use vote_core::classify::{ClassifyError, Training};
use vote_core::{Progress, Stream};

use super::bootstrap::Sampler;
use super::categories::Rarity;
use super::criterion::Criterion;
use super::grow::{RankedData, grow};
use super::node::Grown;
use super::pool::Item;
use super::ranks::Ranking;
use super::row_set::RowSet;
use super::{TreeParams, copies, importance};

/// What to grow.
#[derive(Clone, Copy)]
pub(super) enum Plan {
    /// One tree on all rows. Its importances are what its splits gained.
    Tree,
    /// This many on bootstrap samples, with the same importances.
    Bagged(usize),
    /// The same, with importances measured on the rows that each left out.
    Scored(usize),
}

pub(super) struct Grower<'a> {
    pub(super) data: RankedData<'a>,
    pub(super) sampler: Sampler<'a>,
    /// The rows that count for anything.
    counting: RowSet,
    copies: Vec<[usize; 2]>,
    progress: Progress<'a>,
}

pub(super) struct Trees {
    pub(super) trees: Vec<Grown>,
    /// For each tree, the rows that it never saw.
    pub(super) left_out: Vec<RowSet>,
    /// Each column's share.
    pub(super) importances: Vec<f64>,
}

impl<'a> Grower<'a> {
    /// `distance` is the squared difference of two labels.
    pub(super) fn new<L: Copy + Sync>(
        training: &Training<'a, L>,
        params: &'a TreeParams,
        sampler: Sampler<'a>,
        distance: impl Fn(L, L) -> f64,
    ) -> Result<Self, ClassifyError> {
        params.check(training.rows().width())?;
        let (labels, progress) = (training.labels(), training.progress());
        progress.stage("ranking", 1)?;
        let (rankings, columns) = Ranking::of_columns(training, params.max_thresholds());
        let counts = |row: usize| sampler.weight(row) > 0.0;
        let copies =
            copies::find(&columns, |a, b| counts(b) && distance(labels[a], labels[b]) == 0.0);
        let rarity = |(ranking, ranks): (&Ranking, &Vec<_>)| match ranking {
            Ranking::Categories(_) => {
                Rarity::of(ranks, ranking.levels(), &copies, |a, b| distance(labels[a], labels[b]))
            }
            Ranking::Thresholds(_) => Rarity::default(),
        };
        let rarities = rankings.iter().zip(&columns).map(rarity).collect();
        let counting = RowSet::counting(labels.len(), training.weights());
        Ok(Self {
            data: RankedData { rankings, columns, rarities, params },
            sampler,
            counting,
            copies,
            progress,
        })
    }

    pub(super) fn max_levels(&self) -> usize {
        self.data.rankings.iter().map(Ranking::levels).max().unwrap_or(0)
    }

    /// The trees are numbered from `first`, which decides their samples. `loss` is that of a row at a leaf of a tree.
    pub(super) fn grow<C: Criterion>(
        &self,
        plan: Plan,
        first: usize,
        criterion: impl Fn(&[Item]) -> C + Sync,
        loss: impl Fn(&Grown, usize, u32) -> f64 + Sync,
    ) -> Result<Trees, ClassifyError> {
        let count = if let Plan::Bagged(count) | Plan::Scored(count) = plan { count } else { 1 };
        let (stage, columns) = (self.progress.stage("growing trees", count)?, &self.data.columns);
        let grow_one = |number: usize| {
            let stream = &mut Stream::new(self.data.params.seed, (first + number) as u64);
            let pool = match plan {
                Plan::Tree => self.sampler.all(),
                _ => self.sampler.sample(number, count, &self.copies, stream),
            };
            let (left_out, criterion) = (self.counting.without(&pool), criterion(&pool));
            let (tree, gains) = grow(&self.data, pool, criterion, stream, &stage)?;
            let changes = matches!(plan, Plan::Scored(_)).then(|| {
                let loss = |row, leaf| loss(&tree, row, leaf);
                importance::swap_columns(&tree, count, columns, loss, &left_out, stream)
            });
            stage.advance(1).map(|()| ((tree, left_out), (gains, changes)))
        };
        let ((trees, left_out), (gains, changes)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) =
            (0..count).into_par_iter().with_max_len(1).map(grow_one).collect::<Result<_, _>>()?;

        let importance = |column: usize| match plan {
            Plan::Scored(_) => {
                importance::worth(column, changes.iter().flatten().map(Vec::as_slice))
            }
            _ => gains.iter().map(|gains| gains[column]).sum(),
        };
        let mut importances: Vec<f64> = (0..columns.len()).map(importance).collect();
        let total = importances.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        importances.iter_mut().for_each(|importance| *importance /= total);
        Ok(Trees { trees, left_out, importances })
    }
}
