//! How much memory an index gets.

use std::path::Path;

use vote_recognize::Memory;

use crate::ParamError;

/// Less would be a slip, such as a forgotten unit.
const LEAST: usize = 16_000_000;

/// A bound of `bytes`, or by default half of the machine's memory. What does not fit goes to temporary
/// files beside `index`, since the system's own folder for them is often in memory.
pub fn memory(bytes: Option<usize>, index: Option<&Path>) -> Result<Memory, ParamError> {
    if let Some(bytes) = bytes.filter(|&bytes| bytes < LEAST) {
        return Err(ParamError::new("memory", format!("{bytes} bytes"), "at least 16 MB"));
    }
    let folder = index.map(|path| path.with_file_name("."));
    Ok(Memory { bytes: bytes.unwrap_or_else(half_of_the_machine), folder })
}

/// In a container, of what that may use.
#[cfg(not(target_family = "wasm"))]
fn half_of_the_machine() -> usize {
    let Ok(mut system) = sysinfo::System::new() else { return usize::MAX };
    system.refresh_memory();
    let total = system.cgroup_limits().map_or(system.total_memory(), |group| group.total_memory);
    usize::try_from(total / 2).ok().filter(|&half| half > 0).unwrap_or(usize::MAX)
}

/// A page has no files to turn to.
#[cfg(target_family = "wasm")]
fn half_of_the_machine() -> usize {
    usize::MAX
}
