//! Alone in its process, since the workspaces are shared by all threads.

use vote_features::{GrayImage, Sift, SiftParams};

#[test]
fn what_another_thread_left_is_reused_and_can_be_released() {
    let sift = Sift::new(SiftParams::default()).unwrap();
    let image = GrayImage::from_fn(90, 90, |x, y| (x * y) as u8);
    let elsewhere =
        std::thread::scope(|scope| scope.spawn(|| sift.extract(&image)).join().unwrap());
    assert_eq!(sift.extract(&image), elsewhere);
    assert_eq!([Sift::release_workspaces(), Sift::release_workspaces()], [1, 0]);
    assert_eq!(sift.extract(&image), elsewhere);
}
