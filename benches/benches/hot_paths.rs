//! Wall times of the hot paths, on one thread.

use criterion::Criterion;
use vote_benches::{HOT_PATHS, use_one_thread};

fn main() -> anyhow::Result<()> {
    use_one_thread()?;
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for (name, setup) in HOT_PATHS {
        let work = setup()?;
        criterion.bench_function(name, |bencher| bencher.iter(|| work().expect(name)));
    }
    criterion.final_summary();
    Ok(())
}
