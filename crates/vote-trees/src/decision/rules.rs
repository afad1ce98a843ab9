//! A tree in words.

use super::node::{Grown, Node};
use super::ranks::{MISSING, Ranking};

/// What to call things in [`Tree::rules`](super::Tree::rules). What has no name is numbered.
#[derive(Debug, Clone, Default)]
pub struct Names<'a> {
    /// The name of each column.
    pub columns: Vec<&'a str>,
    /// For each column, the names of its categories.
    pub categories: Vec<Vec<&'a str>>,
    /// The name of each class.
    pub classes: Vec<&'a str>,
}

/// `answer` says what a leaf gives.
pub(super) fn lines(
    tree: &Grown,
    rankings: &[Ranking],
    names: &Names,
    answer: impl Fn(u32) -> String,
) -> impl Iterator<Item = String> {
    // Each entry is a node, its depth, and the words that lead to it.
    let mut pending = vec![(0, 0, "always".to_owned())];
    std::iter::from_fn(move || {
        loop {
            let (position, depth, lead) = pending.pop()?;
            let node: Node = tree.nodes[position as usize];
            let indent = "  ".repeat(depth.max(1) - 1);
            if node.is_leaf() {
                return Some(format!("{indent}{lead}: {}", answer(position)));
            }
            pending.push((node.left + 1, depth + 1, "else".to_owned()));
            pending.push((
                node.left,
                depth + 1,
                format!("if {}", goes_left(tree, node, rankings, names)),
            ));
            if depth > 0 {
                return Some(format!("{indent}{lead}:"));
            }
        }
    })
}

pub(super) fn class_at(tree: &Grown, leaf: u32, names: &Names) -> String {
    let node = tree.nodes[leaf as usize];
    let share = tree.shares_of(leaf).map(|(_, share)| share).fold(0.0, f32::max);
    let purity = if node.is_pure() { String::new() } else { format!(" ({:.0}%)", 100.0 * share) };
    name(&names.classes, node.subject(), "class") + &purity
}

fn goes_left(tree: &Grown, node: Node, rankings: &[Ranking], names: &Names) -> String {
    let (column, or_missing) =
        (node.subject(), if node.sends_right(MISSING) { "" } else { " or missing" });
    let subject = name(&names.columns, column, "column");
    match &rankings[column] {
        Ranking::Thresholds(_) if node.cut == MISSING => format!("{subject} is missing"),
        Ranking::Thresholds(thresholds) => {
            // Fifteen digits hide the rounding of the midpoint.
            let threshold: f64 = format!("{:.14e}", thresholds[usize::from(node.cut) - 1])
                .parse()
                .unwrap_or_default();
            format!("{subject} <= {}{or_missing}", format!("{threshold:?}").trim_end_matches(".0"))
        }
        Ranking::Categories(_) => {
            let known = names.categories.get(column).map_or(&[][..], Vec::as_slice);
            let order = tree
                .orders
                .iter()
                .filter(|order| order.0 == column)
                .flat_map(|order| &order.1[1..]);
            let left = order.enumerate().filter(|&(_, &rank)| !node.sends_right(rank));
            let left: Vec<String> =
                left.map(|(category, _)| name(known, category, "category")).collect();
            format!("{subject} is one of {{{}}}{or_missing}", left.join(", "))
        }
    }
}

fn name(names: &[&str], number: usize, kind: &str) -> String {
    names.get(number).map_or_else(|| format!("{kind} {number}"), |&name| name.to_owned())
}
