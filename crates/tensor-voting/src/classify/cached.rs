use std::sync::{Arc, OnceLock};

/// What a classifier works out from its saved parts at the first question, and keeps for the rest.
pub(super) struct Cached<T>(OnceLock<Arc<T>>);

impl<T> Cached<T> {
    /// No lock is held during `make`: a rayon thread that waits there may take up another question.
    pub(super) fn get_or_make<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        if let Some(value) = self.0.get() {
            return Ok(value);
        }
        let made = Arc::new(make()?);
        Ok(self.0.get_or_init(|| made))
    }
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Cached<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// It follows from the other parts, so it makes no difference between two classifiers.
impl<T> PartialEq for Cached<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> std::fmt::Debug for Cached<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cached").finish_non_exhaustive()
    }
}
