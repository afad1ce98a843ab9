//! Keeping freed memory for the next picture.

/// glibc starts by handing every large block back to the kernel, which must then clear fresh pages
/// for each picture. These are the thresholds that it would reach by itself after one huge block.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) fn keep_freed_blocks() {
    const LARGEST_KEPT: libc::c_int = 32 << 20;
    #[allow(unsafe_code)]
    // SAFETY: it takes no pointers, and the pool's threads have not started.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_KEPT);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGEST_KEPT);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn keep_freed_blocks() {}
