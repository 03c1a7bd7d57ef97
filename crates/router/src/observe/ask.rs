//! `read --ask`: a question to the cloud about how an element looks.

use std::path::PathBuf;

use image::RgbImage;
use tokio::time::Instant;
use waypost_core::{Capture, Error, ErrorCode, PixelEngine, Selector};

use super::find_control;
use super::read::ensure_readable;
use crate::locate::{self, LookOptions, Route};
use crate::runtime::{Call, blocking};
use crate::storage::{files, picture};
use crate::types::{Failure, Outcome, Reply, Result};
use crate::wait::Control;

/// The longest question, in bytes.
const MAX_QUESTION: usize = 8192;

/// `question`, if it is within the limits.
pub(crate) fn askable(question: &str) -> Result<String> {
    if question.trim().is_empty() || question.len() > MAX_QUESTION {
        return Err(Error::invalid(format!("a question has 1 to {MAX_QUESTION} bytes")).into());
    }
    Ok(question.into())
}

async fn answer(
    call: &Call,
    control: &mut Control,
    question: &str,
    earlier: Option<RgbImage>,
) -> Result<String> {
    let (element, look) = (&control.element, &mut control.look);
    ensure_readable(element)?;
    locate::learn_secrets(call, look).await;
    let capture = locate::capture_to_upload(call, look).await?;
    let Some(now) = capture.crop(element.bounds).filter(|_| element.is_showing()) else {
        return Err(Failure::new(ErrorCode::Covered, "the element is out of view: scroll to it"));
    };
    let earlier = earlier.map(|image| {
        if image.dimensions() != capture.image.dimensions() {
            call.note("the earlier picture is not of this window's size, so all of it was sent");
            return image;
        }
        let mut then = Capture::new(image, capture.area);
        look.scene.blank_secrets(&mut then, 0);
        then.crop(element.bounds).unwrap_or(then).image
    });
    let (cloud, began) = (&call.shared.vision.cloud, Instant::now());
    let answer = cloud.ask(question, &now.image, earlier.as_ref(), call.deadline).await;
    let answer = answer.inspect_err(|error| look.route.fail(cloud.engine(), error, began))?;
    let asked = format!("asked {}", answer.model);
    look.route.add(cloud.engine(), Outcome::Read, asked, began).tokens = answer.tokens;
    Ok(answer.value)
}

pub(crate) async fn ask(
    call: &Call,
    selector: Selector,
    question: &str,
    earlier: Option<PathBuf>,
) -> Result<Reply> {
    let cloud = &call.shared.vision.cloud;
    if let Err(refusal) = call.engines.ensure_allowed(cloud.is_remote()) {
        let mut route = Route::default();
        route.skip(cloud.engine(), &refusal.message);
        let error = Error::unavailable(format!("a question needs the cloud: {refusal}"));
        return Err(Failure { route: route.attempts(), ..error.into() });
    }
    let open = |path: PathBuf| {
        let wrong = |why| Error::invalid(format!("cannot use {}: {why}", path.display()));
        picture::decode(&files::read(&path, "image", picture::MAX_FILE)?).map_err(wrong)
    };
    let earlier = blocking(move || earlier.map(open).transpose()).await?;
    // Naming the cloud gives consent to the question; the element is still found for free.
    let via = call.options.via.filter(|&via| via != cloud.engine());
    let mut control =
        find_control(call, selector, LookOptions { via, ..LookOptions::of(call) }).await?;
    let text = answer(call, &mut control, question, earlier)
        .await
        .map_err(|it| control.look.explain(it))?;
    Ok(Reply { text: Some(text), ..control.reply(call).await })
}
