//! Sparing the kernel's work on fresh memory, which is a third of a short command's time. Both
//! functions do something only with glibc.

/// glibc takes no notice of blocks over 32 MB.
const LARGEST_KEPT: usize = 31 << 20;

/// Makes jobs on many pictures about a tenth faster. Call it once, at the start.
///
/// glibc hands large blocks back to the kernel, which must then clear fresh pages for each picture,
/// until it has seen a larger one freed. So this shows it one, which is never touched.
pub fn keep_freed_memory() {
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(LARGEST_KEPT)));
    }
}

/// Asks for huge pages behind the memory that this thread allocates next, so that they take a few faults
/// and not thousands. Call it as a thread starts, after [`keep_freed_memory`].
pub fn prefer_huge_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let mut block = Vec::<u8>::with_capacity(LARGEST_KEPT - HUGE_PAGE / 2);
        let room = block.spare_capacity_mut();
        let first = room.as_ptr().align_offset(HUGE_PAGE);
        let Some(pages) = room.get_mut(first..) else { return };
        let (start, bytes) = (pages.as_mut_ptr().cast(), pages.len() / HUGE_PAGE * HUGE_PAGE);
        // SAFETY: the pages lie within `block`, and this advice changes no contents.
        #[allow(unsafe_code)]
        let advised =
            unsafe { rustix::mm::madvise(start, bytes, rustix::mm::Advice::LinuxHugepage) };
        // A kernel that declines it is merely slower.
        advised.ok();
    }
}
