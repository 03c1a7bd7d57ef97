//! The modes that are compared, and how one of them tries a case: by rehearsal or by a real click.

use std::str::FromStr;
use std::time::{Duration, Instant};

use waypost_router::{
    Engine, ErrorCode, Failure, Reply, Result, Settings, Waypost, internal, parse_via, to_json,
};

use crate::case::{Answer, Case};
use crate::invalid;

const ALL: [&str; 8] =
    ["auto", "tree", "dom", "ocr", "ocr:ppocr", "ocr:tesseract", "omniparser", "gemini"];

/// The timeout of a click that a rehearsal, given the whole timeout, has just refused.
const REFUSAL_TIMEOUT: Duration = Duration::from_millis(300);

/// An engine, or the router's own choice, and for OCR a reader.
#[derive(Clone, Debug, PartialEq)]
pub struct Mode {
    via: Option<Engine>,
    reader: Option<String>,
}

impl FromStr for Mode {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        match text.strip_prefix("ocr:") {
            Some(reader @ ("builtin" | "ppocr" | "tesseract")) => {
                Ok(Self { via: Some(Engine::Ocr), reader: Some(reader.into()) })
            }
            _ => parse_via(&text)
                .map(Self::from)
                .map_err(|_| invalid(format!("the modes are {}", ALL.join(", ")))),
        }
    }
}

impl From<Option<Engine>> for Mode {
    fn from(via: Option<Engine>) -> Self {
        Self { via, reader: None }
    }
}

impl Mode {
    /// Every mode, whether or not it can run here.
    pub fn all() -> Vec<Self> {
        ALL.iter().filter_map(|name| name.parse().ok()).collect()
    }

    pub(crate) fn name(&self) -> String {
        let engine = self.via.map_or("auto".into(), |engine| engine.to_string());
        self.reader.as_ref().map_or(engine.clone(), |reader| format!("{engine}:{reader}"))
    }
}

/// A mode with a router of its own, so that it gains nothing from what another has read.
pub(crate) struct ModeRouter {
    pub name: String,
    settings: Settings,
    waypost: Waypost,
}

impl ModeRouter {
    pub fn new(mode: &Mode, settings: &Settings) -> Self {
        let mut settings = settings.clone();
        settings.via = mode.via;
        settings.ocr = mode.reader.clone().unwrap_or(settings.ocr);
        Self { name: mode.name(), waypost: Waypost::with_settings(settings.clone()), settings }
    }

    /// Its router, aimed at the case's window.
    pub fn on(&mut self, case: &Case) -> Waypost {
        if case.cdp != self.settings.cdp {
            self.settings.cdp = case.cdp;
            self.waypost = Waypost::with_settings(self.settings.clone());
        }
        self.waypost.on(case.target.clone())
    }

    /// Finds where it would click, and clicks nothing.
    pub async fn rehearse(&mut self, case: &Case) -> Result<Answer> {
        let waypost = self.on(case);
        timed(internal::rehearse(&waypost, &case.selector)).await
    }

    /// Really clicks.
    ///
    /// A click waits out its whole timeout for a label that is absent. So where a refusal is
    /// expected it is rehearsed first, and if the rehearsal refuses too the click gets only a short
    /// timeout. A wrong match that is slow to find still shows in the rehearsal, and is clicked.
    pub async fn click(&mut self, case: &Case) -> Result<Answer> {
        let (waypost, selector) = (self.on(case), case.selector.as_str());
        if !case.valid || case.hidden_from.contains(&self.name) {
            let rehearsed = timed(internal::rehearse(&waypost, selector)).await?;
            if !rehearsed.claimed {
                let brief = waypost.timeout(waypost.time_limit().min(REFUSAL_TIMEOUT));
                let clicked = timed(brief.click(selector)).await?;
                // Of two refusals, the one that had the whole timeout gives the better reason.
                return Ok(if clicked.claimed { clicked } else { rehearsed });
            }
        }
        timed(waypost.click(selector)).await
    }
}

/// Runs one call. Invalid input, such as a file that cannot be read, ends the whole run.
async fn timed(call: impl Future<Output = Result<Reply>>) -> Result<Answer> {
    let began = Instant::now();
    let result = call.await;
    let ms = (began.elapsed().as_secs_f64() * 1e4).round() / 10.0;
    let route = result.as_ref().map_or_else(|failure| &failure.route, |reply| &reply.route);
    let answer = Answer {
        ms,
        bytes: to_json(&result).to_string().len(),
        tokens: route.iter().filter_map(|attempt| attempt.tokens).sum(),
        claimed: result.is_ok(),
        ..Answer::default()
    };
    match result.map(|reply| reply.element) {
        Ok(Some(it)) => Ok(Answer {
            point: Some(it.point),
            detail: format!("the {} {:?}, from {}", it.role, it.name, it.source),
            ..answer
        }),
        Ok(None) => Ok(answer),
        Err(failure) if failure.code == ErrorCode::InvalidInput => Err(failure),
        Err(Failure { code, message, .. }) => Ok(Answer {
            detail: format!("{code}: {message}"),
            unavailable: code == ErrorCode::EngineUnavailable,
            unresponsive: code == ErrorCode::Unresponsive,
            ..answer
        }),
    }
}
