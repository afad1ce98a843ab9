//! Keeping freed memory for the next picture.

/// Makes jobs on many pictures about a tenth faster with glibc. Call it once, at the start.
///
/// glibc hands large blocks back to the kernel, which must then clear fresh pages for each picture,
/// until it has seen a larger one freed. So this shows it one, which is never touched.
pub fn keep_freed_memory() {
    /// glibc takes no notice of blocks over 32 MB.
    const LARGEST_KEPT: usize = 31 << 20;
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(LARGEST_KEPT)));
    }
}
