//! Rearranging points where they lie, so that building a tree takes little more room than the tree.

use vote_core::Rows;

/// Some consecutive points of a tree that is being built, and their ids.
pub(super) struct Run<'a, T> {
    pub(super) width: usize,
    pub(super) points: &'a mut [T],
    pub(super) ids: &'a mut [u32],
}

impl<T: Copy> Run<'_, T> {
    pub(super) fn len(&self) -> usize {
        self.ids.len()
    }

    /// The first `count` points.
    pub(super) fn rows(&self, count: usize) -> Rows<'_, T> {
        Rows::new(&self.points[..count * self.width], self.width).expect("runs hold whole rows")
    }

    /// Sorts the first points by their `clusters`, of which there are `k`, and returns the size of each.
    pub(super) fn sort(&mut self, mut clusters: Vec<u8>, k: usize) -> Vec<usize> {
        let mut sizes = vec![0; k];
        clusters.iter().for_each(|&cluster| sizes[usize::from(cluster)] += 1);
        let (mut next, mut end) = (starts(&sizes), 0);
        for (cluster, size) in sizes.iter().enumerate() {
            end += size;
            // Each swap sends one point home. Going on to the next point rather than following the
            // cycle keeps the swaps independent of each other.
            while next[cluster] < end {
                for at in next[cluster]..end {
                    let home = &mut next[usize::from(clusters[at])];
                    clusters.swap(at, *home);
                    self.ids.swap(at, *home);
                    (0..self.width).for_each(|i| {
                        self.points.swap(at * self.width + i, *home * self.width + i)
                    });
                    *home += 1;
                }
            }
        }
        sizes
    }

    /// Moves consecutive groups of `sizes` points to the starts of consecutive `rooms`, none smaller.
    pub(super) fn spread(&mut self, sizes: &[usize], rooms: &[usize]) {
        for ((from, to), size) in starts(sizes).into_iter().zip(starts(rooms)).zip(sizes).rev() {
            self.ids.copy_within(from..from + size, to);
            self.points.copy_within(from * self.width..(from + size) * self.width, to * self.width);
        }
    }

    pub(super) fn split(self, sizes: &[usize]) -> Vec<Self> {
        let Self { width, mut points, mut ids } = self;
        let take = |&size: &usize| {
            Some(Self {
                width,
                points: points.split_off_mut(..size * width)?,
                ids: ids.split_off_mut(..size)?,
            })
        };
        sizes.iter().map(take).collect::<Option<_>>().expect("the sizes add up to the run")
    }
}

fn starts(sizes: &[usize]) -> Vec<usize> {
    sizes.iter().scan(0, |start, size| Some(std::mem::replace(start, *start + size))).collect()
}
