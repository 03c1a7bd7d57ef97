//! Serves `benchmarks/ocr_*.py`: one look at a picture for each line of JSON on standard input.
//!
//! `{"image": PATH, "text": SOUGHT, "fresh": true}`; `text` may be left out to read everything, and
//! `fresh` starts with a new engine. `matches` are the elements that hold the text as whole words.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use waypost_core::matcher::place_of;
use waypost_core::text::{bare, fold, word_spans};
use waypost_core::{Capture, Deadline, Hints, PixelEngine};
use waypost_vision::{Ocr, edges};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut ocr = Ocr::builtin();
    let mut shown = (String::new(), Arc::new(Capture::of_image(image::RgbImage::new(1, 1))));
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let path = request["image"].as_str().ok_or("no image")?;
        if shown.0 != path {
            shown = (path.into(), Arc::new(Capture::of_image(image::open(path)?.into_rgb8())));
        }
        if request["fresh"] == true {
            ocr = Ocr::builtin();
        }
        let capture = &shown.1;
        let texts: Vec<String> = request["text"].as_str().map(Into::into).into_iter().collect();
        let hints = Hints { narrow: !texts.is_empty(), texts, ..Hints::default() };
        let (started, deadline) = (Instant::now(), Deadline::after(Duration::from_secs(60)));
        let reading = ocr.detect(capture.clone(), &[capture.area], &hints, deadline).await?;
        let ms = started.elapsed().as_secs_f64() * 1000.0;
        let sought = hints.texts.first().map(|text| fold(text));
        let (mut matches, mut doubts) = (Vec::new(), Vec::new());
        for element in &reading.elements {
            let (name, folded) = (&element.name, fold(&element.name));
            let whole = sought.as_ref().is_some_and(|text| bare(text) == bare(&folded));
            let entry = |bounds| json!({ "name": name, "bounds": bounds, "whole": whole });
            match &sought {
                _ if element.doubtful => doubts.push(entry(element.bounds)),
                // A part of a line is clicked at its own words.
                Some(text) => matches.extend(
                    word_spans(&folded, bare(text))
                        .map(|span| entry(place_of(element, &span).unwrap_or(element.bounds))),
                ),
                None => matches.push(entry(element.bounds)),
            }
        }
        let boxes = sought.is_none().then(|| edges::lines(&capture.image, capture.frame()));
        println!("{}", json!({"ms": ms, "matches": matches, "doubts": doubts, "boxes": boxes}));
    }
    Ok(())
}
