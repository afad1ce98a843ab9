//! The classifiers that `train`, `predict` and `cv` can run, and their settings.

use clap::ValueEnum;
use vote_jobs::classify::{Method, Settings, Training};

use crate::console::Console;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum MethodName {
    /// A random forest
    Forest,
    /// One decision tree, which `info --rules` can print
    Tree,
    /// k nearest neighbours
    Knn,
    /// Local planes through the midpoints between classes
    Tvbc1,
    /// Alignment with each class's tangents
    Tvbc2,
    /// Nearest neighbours under metrics that each class votes for
    TensorMetric,
}

impl From<MethodName> for Method {
    fn from(name: MethodName) -> Self {
        match name {
            MethodName::Forest => Self::Forest,
            MethodName::Tree => Self::Tree,
            MethodName::Knn => Self::Knn,
            MethodName::Tvbc1 => Self::Tvbc1,
            MethodName::Tvbc2 => Self::Tvbc2,
            MethodName::TensorMetric => Self::TensorMetric,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Settings of the methods")]
pub(crate) struct MethodOptions {
    /// The trees in a forest
    #[arg(long, value_name = "N", default_value_t = Settings::default().trees)]
    trees: usize,
    /// The most splits on the way to a leaf [default: no limit]
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// The fewest rows that are still split
    #[arg(long, value_name = "N", default_value_t = Settings::default().min_pool)]
    min_pool: usize,
    /// The fewest rows that a split leaves on each side
    #[arg(long, value_name = "N", default_value_t = Settings::default().min_leaf)]
    min_leaf: usize,
    /// The columns tried at each split [default: their square root for a forest, a third if it regresses, all for a tree]
    #[arg(long, value_name = "N")]
    features: Option<usize>,
    /// Try every threshold in a forest, as a single tree does, not a sample of them
    #[arg(long)]
    exact: bool,
    /// Let every class count the same in a forest or a tree, so that rare ones are found
    #[arg(long)]
    balanced: bool,
    /// The neighbours of knn and tensor-metric [default: tuned]
    #[arg(long)]
    k: Option<usize>,
    /// The scale of voting, as a multiple of the median distance between rows [default: tuned]
    #[arg(long, value_name = "S")]
    sigma: Option<f64>,
    /// Follow the paper to the letter: pairs in row order, and Eq. 3 and Eq. 7 as printed
    #[arg(long)]
    as_written: bool,
}

impl MethodOptions {
    pub(crate) fn settings(&self, method: MethodName, seed: u64) -> Settings {
        let Self {
            trees,
            max_depth,
            min_pool,
            min_leaf,
            features,
            exact,
            balanced,
            k,
            sigma,
            as_written,
        } = *self;
        let method = method.into();
        Settings {
            method,
            trees,
            max_depth,
            min_pool,
            min_leaf,
            features,
            exact,
            balanced,
            k,
            sigma,
            as_written,
            seed,
        }
    }

    /// Names each option that was given, and that none of `methods` has.
    pub(crate) fn warn_unused(
        &self,
        methods: &[MethodName],
        is_regression: bool,
        console: &Console,
    ) {
        use MethodName::*;
        let usual = Settings::default();
        let options: [(&str, bool, &[MethodName]); 9] = [
            ("--trees", self.trees != usual.trees, &[Forest]),
            ("--max-depth", self.max_depth.is_some(), &[Forest, Tree]),
            ("--min-pool", self.min_pool != usual.min_pool, &[Forest, Tree]),
            ("--min-leaf", self.min_leaf != usual.min_leaf, &[Forest, Tree]),
            ("--features", self.features.is_some(), &[Forest, Tree]),
            ("--exact", self.exact, &[Forest, Tree]),
            ("--k", self.k.is_some(), &[Knn, TensorMetric]),
            ("--sigma", self.sigma.is_some(), &[Tvbc1, Tvbc2, TensorMetric]),
            ("--as-written", self.as_written, &[Tvbc1, Tvbc2]),
        ];
        for (option, is_given, owners) in options {
            if is_given && !owners.iter().any(|owner| methods.contains(owner)) {
                let owners = Vec::from_iter(owners.iter().map(|&owner| Method::from(owner).name()));
                console.warn(format_args!(
                    "{option} does nothing here; it is for --method {}",
                    owners.join(" or ")
                ));
            }
        }
        if self.balanced && is_regression {
            console.warn("--balanced does nothing here; it is for classes");
        }
    }
}

pub(crate) fn warn_unweighted(console: &Console, settings: &Settings, training: &Training) {
    if !settings.method.takes_weights() && (settings.balanced || training.weights().is_some()) {
        let what = if settings.balanced { "--balanced" } else { "the rows' weights" };
        let method = settings.method.name();
        console.warn(format_args!(
            "{method} counts every row the same; only forest and tree follow {what}"
        ));
    }
}
