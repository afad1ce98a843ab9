//! One index, behind three functions that `page/vote.js` calls. A request is JSON followed by bytes,
//! and so is copied in whole; the answer is JSON, a saved index, or the text of an error.

#![allow(unsafe_code, reason = "exporting a function by name counts as unsafe")]

mod request;

use std::cell::RefCell;

use request::Request;
use vote_jobs::recognize::Index;

thread_local! {
    static INDEX: RefCell<Index> = RefCell::new(Index::new(Default::default()).expect("the defaults are in range"));
    /// The request, and then the answer.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for a request of `bytes`, and gives its address; null if there is not that much memory.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(bytes: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = Vec::new();
        if buffer.try_reserve_exact(bytes).is_err() {
            return std::ptr::null_mut();
        }
        buffer.resize(bytes, 0);
        buffer.as_mut_ptr()
    })
}

/// Does the request, whose first `json_bytes` are JSON. Gives the answer's length, negated for an error.
#[unsafe(no_mangle)]
pub extern "C" fn call(json_bytes: usize) -> f64 {
    let request = BUFFER.take();
    let (json, bytes) = request.split_at(json_bytes.min(request.len()));
    let answer = INDEX
        .with_borrow_mut(|index| serde_json::from_slice::<Request>(json)?.answer(index, bytes));
    let sign = if answer.is_ok() { 1.0 } else { -1.0 };
    BUFFER.set(answer.unwrap_or_else(|error| error.to_string().into_bytes()));
    sign * BUFFER.with_borrow(Vec::len) as f64
}

/// The address of the answer.
#[unsafe(no_mangle)]
pub extern "C" fn answer() -> *const u8 {
    BUFFER.with_borrow(|buffer| buffer.as_ptr())
}
