//! Hierarchical shrinkage (Agarwal and others, 2022): each step from a node's answer to its child's is
//! divided by 1 + strength / (the node's rows). The trees stay, and small leaves lose their say.

use super::node::Grown;

/// The strengths that are tried, in order, for as long as each does better than the last.
pub(super) const STRENGTHS: [f32; 6] = [2.0, 6.0, 18.0, 54.0, 162.0, 486.0];

impl Grown {
    /// The mean answer below each node, of `outputs` numbers. `answer` writes that of a leaf.
    pub(super) fn means(&self, outputs: usize, answer: impl Fn(u32, &mut [f32])) -> Vec<f32> {
        let mut means = vec![0.0; self.nodes.len() * outputs];
        for (position, node) in self.nodes.iter().enumerate().rev() {
            if node.is_leaf() {
                answer(position as u32, &mut means[position * outputs..][..outputs]);
                continue;
            }
            let left = node.left as usize;
            let share = self.weights[left + 1] / (self.weights[left] + self.weights[left + 1]);
            for output in 0..outputs {
                let [of_left, of_right] =
                    [left, left + 1].map(|child| means[child * outputs + output]);
                means[position * outputs + output] = of_left + share * (of_right - of_left);
            }
        }
        means
    }

    /// Each class's share below each node.
    pub(super) fn class_means(&self, classes: usize) -> Vec<f32> {
        self.means(classes, |leaf, shares| self.add_shares(leaf, shares))
    }

    /// What each node answers, given its `means`.
    pub(super) fn shrunk(&self, means: &[f32], strength: f32) -> Vec<f32> {
        // The usual sizes get loops of their own.
        match means.len() / self.nodes.len() {
            1 => self.shrunk_by(1, means, strength),
            2 => self.shrunk_by(2, means, strength),
            outputs => self.shrunk_by(outputs, means, strength),
        }
    }

    #[inline(always)]
    fn shrunk_by(&self, outputs: usize, means: &[f32], strength: f32) -> Vec<f32> {
        let mut values = means.to_vec();
        for (position, node) in self.nodes.iter().enumerate().filter(|(_, node)| !node.is_leaf()) {
            let kept = self.weights[position] / (self.weights[position] + strength);
            for own in position * outputs..(position + 1) * outputs {
                let left = own + (node.left as usize - position) * outputs;
                for child in [left, left + outputs] {
                    values[child] = values[own] + kept * (means[child] - means[own]);
                }
            }
        }
        values
    }
}
