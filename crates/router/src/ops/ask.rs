//! `read --ask`: a question about how an element looks.

use std::path::Path;
use std::time::Instant;

use waypost_core::{Capture, Engine, Error, ErrorCode, Selector, States};

use crate::actionability::Found;
use crate::call::{Call, blocking, run};
use crate::ground::NO_CONSENT;
use crate::{Failure, Outcome, Reply, Result, Waypost, files, picture};

/// The longest question, in bytes.
const MAX_QUESTION: usize = 8192;

impl Call {
    async fn ask(
        &mut self,
        found: &mut Found,
        question: &str,
        earlier: Option<image::RgbImage>,
    ) -> Result<String> {
        let element = &found.element;
        if element.is(States::PASSWORD) {
            return Err(Failure::new(
                ErrorCode::PermissionDenied,
                "a password field is never read",
            ));
        }
        let capture = self.picture_to_upload(&mut found.scene).await?;
        let Some(now) = capture.crop(element.bounds).filter(|_| element.is_showing()) else {
            return Err(Failure::new(
                ErrorCode::Covered,
                "the element is out of view: scroll to it",
            ));
        };
        let earlier = earlier.map(|image| {
            if image.dimensions() != capture.image.dimensions() {
                self.note(
                    "the earlier picture is not of this window's size, so all of it was sent",
                );
                return image;
            }
            let mut then = Capture::new(image, capture.area);
            found.scene.blank_secrets(&mut then);
            then.crop(element.bounds).unwrap_or(then).image
        });
        let (cloud, began) = (self.engines.looks.cloud.clone(), Instant::now());
        let answer = cloud.ask(question, &now.image, earlier.as_ref(), self.deadline).await;
        let answer = answer.inspect_err(|error| self.log_failure(Engine::Gemini, error, began))?;
        let asked = format!("asked {}", answer.model);
        self.log(Engine::Gemini, Outcome::Read, asked, began).tokens = answer.tokens;
        Ok(answer.value)
    }
}

impl Waypost {
    /// Puts `question` to the cloud model about the element's picture, and gives the answer in
    /// [`Reply::text`]. With `earlier`, a file from [`Waypost::screenshot`], the model sees both.
    ///
    /// Needs the user's consent: [`Settings::cloud`](crate::Settings::cloud).
    pub async fn ask(
        &self,
        selector: &str,
        question: &str,
        earlier: Option<&Path>,
    ) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        if question.trim().is_empty() || question.len() > MAX_QUESTION {
            return Err(Error::invalid(format!("a question has 1 to {MAX_QUESTION} bytes")).into());
        }
        let earlier = earlier.map(Path::to_owned);
        run!(self, |call| {
            if !call.cloud {
                call.skip(Engine::Gemini, NO_CONSENT);
                return Err(Error::unavailable(format!(
                    "a question needs the cloud: {NO_CONSENT}"
                ))
                .into());
            }
            let open = |path: std::path::PathBuf| {
                let wrong = |why| Error::invalid(format!("cannot use {}: {why}", path.display()));
                picture::decode(&files::read(&path, "image", picture::MAX_FILE)?).map_err(wrong)
            };
            let earlier = blocking(move || earlier.map(open).transpose()).await?;
            // Naming the cloud gives consent to the question; the element is still found for free.
            call.via = call.via.filter(|&via| via != Engine::Gemini);
            let mut found = call.find(&selector, false).await?;
            let text = call.ask(&mut found, question, earlier).await?;
            Ok(Reply { text: Some(text), ..call.reply_about(&found) })
        })
    }
}
