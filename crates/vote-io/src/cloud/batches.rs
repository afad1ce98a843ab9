use rayon::prelude::*;

/// Formats rows on all threads, a batch at a time, and writes them in order.
pub(super) fn write_rows<E>(
    rows: &[usize],
    format: impl Fn(&[usize]) -> Vec<u8> + Sync + Send,
    mut write: impl FnMut(Vec<u8>) -> Result<(), E>,
) -> Result<(), E> {
    rows.chunks(1 << 15).try_for_each(|batch| {
        batch.par_chunks(2048).map(&format).collect::<Vec<_>>().into_iter().try_for_each(&mut write)
    })
}
