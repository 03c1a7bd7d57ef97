//! Posts a request, and tries again within the deadline where that can help.

use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{Client, Url};
use serde_json::Value;
use waypost_core::{Deadline, Error, Result};

use super::{Answer, spent};
use crate::http;

const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A shorter key is a dummy for a local server, and may be a part of any answer.
const SHORTEST_KEY: usize = 8;
const MAX_REPLY_BYTES: usize = 4 << 20;

/// Why one attempt gave no answer.
pub(super) enum AttemptError {
    /// Another attempt would end the same way.
    Final(Error),
    /// A retry may succeed. Holds the reason, and any pause that the service asked for.
    Retryable(String, Option<Duration>),
}

/// A reply's status and JSON, which is null if it was none.
pub(super) struct Reply {
    pub status: u16,
    pub body: Value,
    retry_after: Option<Duration>,
}

impl Reply {
    /// The service's own words for a failure.
    pub fn error_message(&self) -> &str {
        let places = ["/error/message", "/error", "/message"];
        places.iter().find_map(|place| self.body.pointer(place)?.as_str()).unwrap_or_default()
    }

    /// What a failing status means on any service.
    pub fn classify_error(&self, pause: Option<Duration>) -> AttemptError {
        let said = format!("HTTP {} {}", self.status, self.error_message()).trim_end().to_owned();
        match self.status {
            408 | 409 | 429 | 500..=599 => {
                AttemptError::Retryable(said, pause.or(self.retry_after))
            }
            401 | 403 => {
                AttemptError::Final(Error::unavailable(format!("the key was refused: {said}")))
            }
            _ => AttemptError::Final(Error::failed(said)),
        }
    }
}

/// One address that takes JSON.
pub(super) struct Endpoint {
    /// What errors call it.
    name: &'static str,
    url: Url,
    /// The header that carries the key, and its value, which ends with the key.
    credential: Option<(&'static str, String)>,
    client: OnceLock<Result<Client>>,
}

impl Endpoint {
    pub fn new(name: &'static str, url: Url, credential: Option<(&'static str, String)>) -> Self {
        Self { name, url, credential, client: OnceLock::new() }
    }

    /// Posts what `request` gives until `read` finds the answer's text in a reply.
    pub async fn call(
        &self,
        request: &(dyn Fn() -> Value + Sync),
        read: &(dyn Fn(&Reply) -> Result<String, AttemptError> + Sync),
        deadline: Deadline,
    ) -> Result<Answer<String>> {
        let (mut tokens, mut attempt) = (None, 0);
        let error = loop {
            attempt += 1;
            let posted = tokio::time::timeout(deadline.remaining(), self.post(request())).await;
            let Ok(posted) = posted else { break Error::timeout("waiting for its answer") };
            let answer = posted.and_then(|reply| {
                let find = |places: [&str; 2]| places.iter().find_map(|at| reply.body.pointer(at));
                let count = find(["/usageMetadata/totalTokenCount", "/usage/total_tokens"]);
                tokens = spent(tokens, count.and_then(Value::as_u64));
                let model = find(["/modelVersion", "/model"]).and_then(Value::as_str);
                let model = self.scrubbed(model.unwrap_or(self.name));
                Ok(Answer { value: self.without_key(&read(&reply)?), tokens, model })
            });
            let (why, asked) = match answer {
                Ok(answer) => return Ok(answer),
                Err(AttemptError::Final(error)) => break error,
                Err(AttemptError::Retryable(why, asked)) => (why, asked),
            };
            let jitter = (RandomState::new().hash_one(attempt) % 250) as f64 / 1000.0;
            let pause = asked.unwrap_or((FIRST_PAUSE * (1 << (attempt - 1))).mul_f64(1.0 - jitter));
            if attempt == ATTEMPTS {
                break Error::failed(format!("gave up after {attempt} attempts: {why}"));
            }
            if pause >= deadline.remaining() {
                let seconds = pause.as_secs_f64();
                break Error::failed(format!("no time to try again in {seconds:.1} s: {why}"));
            }
            tokio::time::sleep(pause).await;
        };
        let cost = tokens.map(|tokens| format!(" ({tokens} tokens spent)")).unwrap_or_default();
        Err(Error::new(
            error.code,
            format!("{}: {}{cost}", self.name, self.scrubbed(&error.message)),
        ))
    }

    async fn post(&self, body: Value) -> Result<Reply, AttemptError> {
        // A redirect would hand the key and the picture to an address that nobody chose.
        let client = self.client.get_or_init(|| http::client(&self.url, Policy::none()));
        let mut request = (client.clone().map_err(AttemptError::Final)?.post(self.url.clone()))
            .header(CONTENT_TYPE, "application/json")
            .body(body.to_string());
        if let Some((name, value)) = &self.credential {
            let mut value = HeaderValue::from_str(value).map_err(|_| {
                AttemptError::Final(Error::unavailable("the key has odd characters in it"))
            })?;
            value.set_sensitive(true);
            request = request.header(*name, value);
        }
        let lost = |error: reqwest::Error| {
            let (unreachable, host) = (error.is_connect(), self.url.host_str().unwrap_or_default());
            let why = format!("no answer from {host}: {}", http::cause(error));
            if unreachable {
                AttemptError::Final(Error::failed(why))
            } else {
                AttemptError::Retryable(why, None)
            }
        };
        let mut response = request.send().await.map_err(lost)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                return Err(AttemptError::Final(Error::failed(
                    "the reply is over the limit of 4 MiB",
                )));
            }
        }
        let seconds =
            response.headers().get(RETRY_AFTER).and_then(|v| v.to_str().ok()?.parse().ok());
        Ok(Reply {
            status: response.status().as_u16(),
            body: serde_json::from_slice(&bytes).unwrap_or_default(),
            retry_after: seconds.map(Duration::from_secs),
        })
    }

    /// A service may quote the key back.
    fn without_key(&self, text: &str) -> String {
        let key = self.credential.as_ref().map(|(_, value)| value.trim_start_matches("Bearer "));
        match key.filter(|key| key.len() >= SHORTEST_KEY) {
            Some(key) => text.replace(key, "[key]"),
            None => text.into(),
        }
    }

    /// A service's words, fit for a route or an error.
    fn scrubbed(&self, text: &str) -> String {
        let plain = |c: char| if c.is_control() { ' ' } else { c };
        self.without_key(text).chars().map(plain).take(400).collect()
    }
}
