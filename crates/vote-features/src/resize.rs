use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer, pixels::U8};
use vote_core::GrayImage;

/// `image` resampled to `width` by `height`, without aliasing. A side of 0 is taken as 1.
///
/// # Panics
///
/// If a side of either image is 2^32 or more.
pub fn resize(image: &GrayImage, width: usize, height: usize) -> GrayImage {
    let (width, height) = (width.max(1), height.max(1));
    let side = |pixels| u32::try_from(pixels).expect("sides are below 2^32");
    let mut pixels = vec![0; width * height];
    let source =
        TypedImageRef::<U8>::from_buffer(side(image.width()), side(image.height()), image.pixels());
    let target = TypedImage::<U8>::from_buffer(side(width), side(height), &mut pixels);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Hamming));
    let fits = "the buffers match their sizes";
    Resizer::new()
        .resize_typed(&source.expect(fits), &mut target.expect(fits), &options)
        .expect(fits);
    GrayImage::new(width, pixels).expect(fits)
}
