/// Asks the CPU to start loading `items`, so that several waits for memory overlap.
///
/// It changes nothing that a program can see, and does nothing on CPUs other than x86-64.
#[inline(always)]
pub fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(items)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        #[allow(unsafe_code)]
        // SAFETY: every x86-64 CPU has the instruction, and it never faults.
        unsafe {
            _mm_prefetch::<_MM_HINT_T1>(items.as_ptr().cast::<i8>().wrapping_add(offset));
        }
    }
    let _ = items;
}
