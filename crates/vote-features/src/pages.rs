//! Large blocks of memory that start on a cache line.

#[cfg(not(target_os = "linux"))]
pub(crate) use heap::Pages;
#[cfg(target_os = "linux")]
pub(crate) use huge::Pages;

/// Every row of a window is on another ordinary page, so huge pages save many address lookups.
#[cfg(target_os = "linux")]
mod huge {
    use std::ops::{Deref, DerefMut};

    use memmap2::{Advice, MmapMut};

    #[derive(Debug)]
    pub(crate) struct Pages(MmapMut);

    impl Pages {
        pub(crate) fn zeroed(bytes: usize) -> Self {
            const HUGE_PAGE: usize = 2 << 20;
            // Clearing a huge page costs about as much as faulting in an eighth of it.
            let bytes =
                if bytes > HUGE_PAGE / 8 { bytes.next_multiple_of(HUGE_PAGE) } else { bytes };
            let pages = MmapMut::map_anon(bytes).expect("out of memory");
            // Only advice: a kernel that declines it is merely slower.
            drop(pages.advise(Advice::HugePage));
            Self(pages)
        }
    }

    impl Deref for Pages {
        type Target = [u8];

        #[inline(always)]
        fn deref(&self) -> &[u8] {
            &self.0
        }
    }

    impl DerefMut for Pages {
        fn deref_mut(&mut self) -> &mut [u8] {
            &mut self.0
        }
    }
}

#[cfg(any(test, not(target_os = "linux")))]
mod heap {
    use std::ops::{Deref, DerefMut};

    const LINE: usize = 64;

    /// Plain bytes with a line to spare: an aligned allocation would be written to at once.
    #[derive(Debug)]
    pub(crate) struct Pages {
        bytes: Vec<u8>,
        start: usize,
    }

    impl Pages {
        pub(crate) fn zeroed(bytes: usize) -> Self {
            let bytes = vec![0u8; bytes + LINE];
            Self { start: bytes.as_ptr().align_offset(LINE), bytes }
        }
    }

    impl Deref for Pages {
        type Target = [u8];

        #[inline(always)]
        fn deref(&self) -> &[u8] {
            &self.bytes[self.start..]
        }
    }

    impl DerefMut for Pages {
        fn deref_mut(&mut self) -> &mut [u8] {
            &mut self.bytes[self.start..]
        }
    }

    #[test]
    fn pages_on_the_heap_are_aligned_and_large_enough() {
        for bytes in [0, 1, 100, 1 << 20] {
            let pages = &mut *Pages::zeroed(bytes);
            assert!(pages.len() >= bytes && pages.as_ptr().addr().is_multiple_of(LINE));
        }
    }
}
