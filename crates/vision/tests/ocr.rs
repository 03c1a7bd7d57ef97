//! The OCR engine, on the pictures that `ocr_sheets/draw.sh` draws.
#![cfg(test)]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use image::{Rgb, RgbImage, imageops};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use waypost_core::text::{bare, fold, word_spans};
use waypost_core::{
    Capture, Deadline, Element, ErrorCode, Hints, PixelEngine, Pixels, Point, Reading, Rect, Result,
};
use waypost_vision::ocr::{BLANK, Lattice, Reader};
use waypost_vision::{Ocr, edges};

/// Each label, and its middle at scale 1.
const LABELS: &[(&str, i32, i32)] = &[
    ("File", 21, 15),
    ("Edit", 58, 15),
    ("View", 101, 15),
    ("Page Layout", 172, 16),
    ("Save As…", 52, 51),
    ("Unlock", 134, 51),
    ("Import", 197, 52),
    ("Privacy policy", 345, 52),
    ("Remember me", 80, 87),
    ("Préférences", 238, 87),
    ("€12.50", 342, 87),
    ("Invoice 1042", 56, 121),
    ("Paid", 128, 121),
    ("Invoice 1057", 56, 141),
    ("Overdue", 142, 141),
    ("Danger", 349, 129),
    ("Press the Export button to write a report", 137, 176),
    ("git push origin main", 88, 202),
    ("Terms of service", 336, 202),
    ("Welcome", 150, 267),
    ("Replay", 412, 274),
];

fn sheet(scale: i32) -> RgbImage {
    let path = format!("{}/tests/ocr_sheets/scale-{scale}.png", env!("CARGO_MANIFEST_DIR"));
    image::open(path).unwrap().into_rgb8()
}

fn patience() -> Deadline {
    Deadline::after(Duration::from_secs(300))
}

fn seeking(text: &str) -> Hints {
    Hints { texts: vec![text.into()], narrow: true, ..Hints::default() }
}

async fn look(ocr: &Ocr, image: &RgbImage, hints: &Hints) -> Reading {
    let capture = Arc::new(Capture::of_image(image.clone()));
    ocr.detect(capture.clone(), &[capture.area], hints, patience()).await.unwrap()
}

/// The sure elements that hold `text` as whole words.
async fn find(ocr: &Ocr, image: &RgbImage, text: &str) -> Vec<Element> {
    let mut found = look(ocr, image, &seeking(text)).await.elements;
    found.retain(|e| !e.doubtful && word_spans(&fold(&e.name), bare(&fold(text))).count() > 0);
    found
}

fn assert_near(bounds: Rect, x: i32, y: i32, slack: i32) {
    let middle = bounds.center();
    assert!((middle.x - x).abs().max((middle.y - y).abs()) <= slack, "{bounds} is not at {x},{y}");
}

async fn assert_finds(ocr: &Ocr, image: &RgbImage, scale: i32, labels: &[(&str, i32, i32)]) {
    for &(text, x, y) in labels {
        let found = find(ocr, image, text).await;
        let names: Vec<_> = found.iter().map(|e| bare(&fold(&e.name)).to_owned()).collect();
        assert_eq!(names, [bare(&fold(text))], "at scale {scale}");
        assert_near(found[0].bounds, x * scale, y * scale, 6 * scale);
    }
}

#[tokio::test]
async fn each_label_is_one_phrase_in_any_theme_and_scale() {
    let ocr = Ocr::builtin();
    for scale in [1, 2] {
        let mut image = sheet(scale);
        assert_finds(&ocr, &image, scale, LABELS).await;
        imageops::invert(&mut image);
        assert_finds(&ocr, &image, scale, LABELS).await;
    }
}

#[tokio::test]
async fn near_misses_are_not_found() {
    let ocr = Ocr::builtin();
    for image in [sheet(1), sheet(2)] {
        for text in [
            "Invoice 1043",
            "Invoice 104",
            "Invoice 10422",
            "Lock",
            "play",
            "€12.60",
            "€1250",
            "Edit View",
            "Unlock Import",
            "1042 Paid",
        ] {
            assert_eq!(find(&ocr, &image, text).await, [], "{text}");
        }
    }
}

#[tokio::test]
async fn with_no_hints_everything_is_read_with_its_case_and_accents() {
    let reading = look(&Ocr::builtin(), &sheet(2), &Hints::default()).await;
    let names: Vec<&str> = reading.elements.iter().map(|e| e.name.as_str()).collect();
    for text in ["File", "Save As...", "Remember me", "Préférences", "€12.50", "Welcome"] {
        assert!(names.contains(&text), "{text} is not in {names:?}");
    }
    assert!(names.len() <= LABELS.len() + 2, "{names:?}");
}

#[tokio::test]
async fn a_word_inside_a_line_has_its_own_bounds() {
    let found = find(&Ocr::builtin(), &sheet(1), "export").await;
    let word = &found[0].words[2];
    assert_eq!(word.text, "Export");
    assert_near(word.bounds, 93, 176, 4);
    assert!((38..=50).contains(&word.bounds.width), "{}", word.bounds);
}

#[tokio::test]
async fn areas_choose_labels_but_never_cut_them() {
    // Twice as many pixels as points, left of the origin.
    let capture = Arc::new(Capture::new(sheet(2), Rect::new(-600, 100, 520, 330)));
    let area = Rect::new(-600 + 128, 100 + 40, 36, 22);
    let reading = Ocr::builtin().detect(capture, &[area], &Hints::default(), patience()).await;
    let [only] = &reading.unwrap().elements[..] else { panic!("not one element") };
    assert_eq!(only.name, "Unlock");
    assert_near(only.bounds, -600 + 134, 100 + 51, 3);
}

#[tokio::test]
async fn given_boxes_are_read_in_place_of_edge_boxes() {
    let (capture, hints) = (Arc::new(Capture::of_image(sheet(1))), Hints::default());
    let boxes = vec![Rect::new(112, 46, 44, 10), Rect::new(900, 0, 40, 10)];
    let reading = Ocr::builtin().read_boxes(capture, boxes, &hints, patience()).await.unwrap();
    assert_eq!(reading.elements.iter().map(|e| &*e.name).collect::<Vec<_>>(), ["Unlock"]);
}

#[tokio::test]
async fn a_second_look_agrees_with_a_first() {
    let (ocr, hints) = (Ocr::builtin(), Hints::default());
    let mut image = RgbImage::from_pixel(520, 900, Rgb([0xf6, 0xf5, 0xf4]));
    imageops::replace(&mut image, &sheet(1), 0, 0);
    look(&ocr, &image, &hints).await;
    let label = imageops::crop_imm(&sheet(1), 196, 78, 90, 20).to_image();
    for (x, y) in [(40, 4), (100, 600), (300, 161)] {
        imageops::replace(&mut image, &label, x, y);
        let fresh = look(&Ocr::builtin(), &image, &hints).await.elements;
        assert!(fresh.iter().any(|e| e.bounds.contains(Point::new(x as i32 + 40, y as i32 + 9))));
        assert_eq!(look(&ocr, &image, &hints).await.elements, fresh);
    }
}

/// Reads any box as "Tab 3", or as "Tab 8" with the given chance.
struct Scripted {
    eight: f32,
    delay: Duration,
    reads: AtomicUsize,
}

fn scripted(eight: f32, delay: Duration) -> Arc<Scripted> {
    Arc::new(Scripted { eight, delay, reads: AtomicUsize::new(0) })
}

impl Reader for Scripted {
    fn name(&self) -> String {
        "script".into()
    }

    fn prepare(&self) -> Result<()> {
        Ok(())
    }

    fn knows(&self, _: char) -> bool {
        true
    }

    fn read(&self, _: &RgbImage, ink: Rect<Pixels>) -> Result<Lattice> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        std::thread::sleep(self.delay);
        let (mut lattice, step) = (Lattice::default(), ink.width as f32 / 5.0);
        for (index, symbol) in "Tab ".chars().enumerate() {
            lattice.push(step * (index as f32 + 0.5), [(symbol, 1.0), (BLANK, 0.0)]);
        }
        lattice.push(step * 4.5, [('3', 1.0 - self.eight), ('8', self.eight)]);
        Ok(lattice)
    }
}

fn one_label() -> RgbImage {
    imageops::crop_imm(&sheet(1), 80, 2, 46, 28).to_image()
}

#[tokio::test]
async fn a_close_call_stays_doubtful_unless_a_stronger_reader_is_sure() {
    for (stronger, doubtful) in [(None, true), (Some(0.0), false), (Some(1.0), true)] {
        let mut ocr = Ocr::with_reader(scripted(0.45, Duration::ZERO));
        if let Some(eight) = stronger {
            ocr = ocr.backed_by(scripted(eight, Duration::ZERO));
        }
        let reading = look(&ocr, &one_label(), &seeking("Tab 3")).await;
        let found: Vec<_> = reading.elements.iter().map(|e| (&*e.name, e.doubtful)).collect();
        assert_eq!(found, [("Tab 3", doubtful)]);
    }
}

#[tokio::test]
async fn unknown_letters_go_to_the_stronger_reader_or_are_reported() {
    let (image, hints) = (one_label(), seeking("Да"));
    assert!(Ocr::builtin().knows("Größe…") && !Ocr::builtin().knows("Да"));
    assert!(look(&Ocr::builtin(), &image, &hints).await.notes[0].contains("every letter"));
    let ocr = Ocr::builtin().backed_by(scripted(0.0, Duration::ZERO));
    assert_eq!(look(&ocr, &image, &hints).await.elements[0].name, "Tab 3");
}

#[tokio::test]
async fn scrolled_text_is_not_read_again() {
    let reader = scripted(0.0, Duration::ZERO);
    let ocr = Ocr::with_reader(reader.clone());
    for y in [10, 57] {
        let mut image = RgbImage::from_pixel(200, 100, *one_label().get_pixel(0, 0));
        imageops::replace(&mut image, &one_label(), 30, y);
        let reading = look(&ocr, &image, &Hints::default()).await;
        assert_near(reading.elements[0].bounds, 51, y as i32 + 13, 3);
        assert_eq!(reader.reads.load(Ordering::Relaxed), 1);
    }
}

#[tokio::test]
async fn a_look_that_the_deadline_cuts_says_so() {
    let ocr = Ocr::with_reader(scripted(0.0, Duration::from_millis(300)));
    let capture = Arc::new(Capture::of_image(sheet(1)));
    let deadline = Deadline::after(Duration::from_millis(100));
    match ocr.detect(capture.clone(), &[capture.area], &Hints::default(), deadline).await {
        Ok(reading) => assert!(reading.truncated),
        Err(error) => assert_eq!(error.code, ErrorCode::Timeout),
    }
}

#[cfg(feature = "tesseract")]
#[tokio::test]
async fn tesseract_reads_the_same_boxes() {
    let (ocr, mut image) = (Ocr::tesseract(), sheet(1));
    imageops::invert(&mut image);
    let plain = ["Page Layout", "Unlock", "Invoice 1042", "Overdue", "Welcome"];
    let labels: Vec<_> = LABELS.iter().copied().filter(|label| plain.contains(&label.0)).collect();
    assert_finds(&ocr, &image, 1, &labels).await;
    assert_eq!(find(&ocr, &image, "Invoice 1043").await, []);
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), cases: 64, failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn any_picture_gives_boxes_inside_it(
        (width, height) in (0u32..260, 0u32..260),
        paints in prop::collection::vec((0u32..260, 0u32..260, 1u32..30, 1u32..30, any::<[u8; 3]>()), 0..150),
        area in (-20..100, -20..100, -5..400, -5..400),
        text in "\\PC{0,8}",
    ) {
        let mut image = RgbImage::new(width, height);
        for (x, y, width, height, colour) in paints {
            let paint = RgbImage::from_pixel(width, height, Rgb(colour));
            imageops::replace(&mut image, &paint, x.into(), y.into());
        }
        let area = Rect::new(area.0, area.1, area.2, area.3);
        let frame = Rect::new(0, 0, width as i32, height as i32);
        for ink in edges::lines(&image, area).into_iter().chain(edges::blobs(&image, area)) {
            prop_assert!(ink.share_inside(area) == 1.0 && ink.share_inside(frame) == 1.0);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        for element in runtime.block_on(look(&Ocr::builtin(), &image, &seeking(&text))).elements {
            prop_assert!(element.bounds.share_inside(Rect::new(0, 0, frame.width, frame.height)) == 1.0);
        }
    }
}
