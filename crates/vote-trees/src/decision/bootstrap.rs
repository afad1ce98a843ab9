//! The rows that a tree is grown on, as weights.

use vote_core::Stream;

use super::split::Item;

/// The most draws of one row that count. It is passed once in 10^14 rows.
pub(super) const MAX_DRAWS: u8 = 15;
/// The largest class weight that fits one [`Item`] however often its row is drawn.
pub(super) const ONE_ITEM: u32 = 4096;

/// How often each of `rows` rows comes up in as many draws.
pub(super) fn draw_rows(rows: usize, stream: &mut Stream) -> Vec<u8> {
    let mut draws = vec![0u8; rows];
    let mut bits = 0;
    for draw in 0..rows {
        bits = if draw % 2 == 0 { stream.bits() } else { bits >> 32 };
        let row = ((u64::from(bits as u32) * rows as u64) >> 32) as usize;
        draws[row] = (draws[row] + 1).min(MAX_DRAWS);
    }
    draws
}

/// The rows that were drawn, each once, with its draws times its class's weight.
pub(super) fn pool_of(draws: &[u8], labels: &[u32], class_weights: &[u32]) -> Vec<Item> {
    let rows = (0..).zip(draws.iter().zip(labels));
    let weight_of = |draws: u8, class: u32| u32::from(draws) * class_weights[class as usize];
    if class_weights.iter().any(|&weight| weight > ONE_ITEM) {
        // A row of a very rare class takes several items.
        let items = rows.flat_map(|(row, (&draws, &class))| {
            let weight = weight_of(draws, class);
            let part = move |before: u32| (weight - before).min(u16::MAX.into()) as u16;
            let parts = (0..weight).step_by(u16::MAX.into()).map(part);
            parts.map(move |weight| Item { row, class: class as u16, weight })
        });
        return items.collect();
    }
    let mut pool = vec![Item::default(); draws.len()];
    let mut size = 0;
    for (row, (&draws, &class)) in rows {
        pool[size] = Item { row, class: class as u16, weight: weight_of(draws, class) as u16 };
        size += usize::from(draws > 0);
    }
    pool.truncate(size);
    pool
}
