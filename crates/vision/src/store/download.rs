//! Fetches a model's files from the hub, going on from where an earlier pull stopped.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use reqwest::header::{CONTENT_RANGE, RANGE};
use reqwest::redirect::Policy;
use reqwest::{StatusCode, Url};
use tokio::time::timeout;
use waypost_core::{Error, Result};

use super::manifest::{Entry, Source};
use super::{Files, MAX_MODEL_BYTES, Store, checksum, unwritable};
use crate::http;

/// A pull has no deadline, since links differ in speed; it ends when nothing comes for this long.
const SILENCE: Duration = Duration::from_secs(60);

/// The milliseconds before each further try, when the hub is busy or has a fault.
const PAUSES: [u64; 3] = [500, 1500, 4000];

/// The user's token, which goes to the hub itself and to no mirror.
fn token_for(url: &Url) -> Option<String> {
    let is_hub = url.scheme() == "https" && url.host_str() == Some("huggingface.co");
    let token = std::env::var("HF_TOKEN").ok().filter(|_| is_hub)?;
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}

/// How far the download of one file has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The file's path in its repository.
    pub file: &'a str,
    /// The bytes that are here.
    pub done: u64,
    /// The file's size, if the hub gave it.
    pub total: Option<u64>,
}

type Watcher<'a> = &'a (dyn Fn(Progress<'_>) + Sync);

impl Store {
    /// The files of `entry`, with their checksums found right. They are not installed yet.
    pub async fn download(&self, entry: &Entry, hub: &Url, watch: Watcher<'_>) -> Result<Files> {
        let network = self.fetch(entry, &entry.network, hub, watch).await?;
        let dictionary = match &entry.dictionary {
            Some(source) => Some(self.fetch(entry, source, hub, watch).await?),
            None => None,
        };
        Ok(Files { network, dictionary })
    }

    /// Removes what `download` kept of `entry`.
    pub fn discard_download(&self, entry: &Entry) {
        for source in std::iter::once(&entry.network).chain(&entry.dictionary) {
            let _ = fs::remove_file(self.partial(source));
        }
        let _ = fs::remove_dir(self.folder.join("partial"));
    }

    fn partial(&self, source: &Source) -> PathBuf {
        self.folder.join("partial").join(&source.sha256)
    }

    async fn fetch(
        &self,
        entry: &Entry,
        source: &Source,
        hub: &Url,
        watch: Watcher<'_>,
    ) -> Result<Vec<u8>> {
        let mut partial = Partial::open(self.partial(source), &entry.name)?;
        let path = format!("{}/resolve/{}/{}", entry.repository, entry.revision, source.path);
        let url = http::join(hub, &path);
        // What an earlier pull left may be the fault, so a resumed file gets one fresh start.
        let mut fresh_starts = if partial.bytes.is_empty() { 1 } else { 2 };
        while checksum(&partial.bytes) != source.sha256 {
            if fresh_starts == 0 {
                let found = checksum(&partial.bytes);
                partial.clear()?;
                return Err(Error::failed(format!(
                    "{path} has the checksum {found}, not {}; nothing was installed",
                    source.sha256
                )));
            }
            if fresh_starts == 1 {
                partial.clear()?;
            }
            fresh_starts -= 1;
            let report = |done, total| watch(Progress { file: &source.path, done, total });
            partial.extend(&url, &entry.name, &report).await?;
        }
        Ok(std::mem::take(&mut partial.bytes))
    }
}

/// A file that is being downloaded, locked against other processes, with a copy in memory.
struct Partial {
    path: PathBuf,
    file: File,
    bytes: Vec<u8>,
}

impl Partial {
    fn open(path: PathBuf, name: &str) -> Result<Self> {
        let failed = |error| unwritable(&path, &error);
        path.parent().map(fs::create_dir_all).transpose().map_err(failed)?;
        let mut options = File::options();
        let file = options.read(true).write(true).create(true).open(&path).map_err(failed)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::failed(format!("another Waypost is pulling {name} now")));
        }
        let mut bytes = Vec::new();
        (&file).take(MAX_MODEL_BYTES).read_to_end(&mut bytes).map_err(failed)?;
        Ok(Self { path, file, bytes })
    }

    fn clear(&mut self) -> Result<()> {
        self.bytes.clear();
        let cleared = self.file.set_len(0).and_then(|()| self.file.rewind());
        cleared.map_err(|error| unwritable(&self.path, &error))
    }

    /// Fetches the rest of the file.
    async fn extend(
        &mut self,
        url: &Url,
        name: &str,
        report: &(dyn Fn(u64, Option<u64>) + Sync),
    ) -> Result<()> {
        let host = url.host_str().unwrap_or_default();
        let stopped = |why: String, kept: usize| {
            Error::failed(format!(
                "the download from {host} stopped after {kept} bytes ({why}); nothing was \
                 installed; run `waypost models pull {name}` again to resume"
            ))
        };
        let silent = |_| format!("nothing came for {} s", SILENCE.as_secs());
        let start = self.bytes.len();
        let (client, mut pauses) = (http::client(url, Policy::limited(10))?, PAUSES.iter());
        let mut reply = loop {
            let mut request = client.get(url.clone());
            if start > 0 {
                request = request.header(RANGE, format!("bytes={start}-"));
            }
            // The client drops the token when it is sent on to another host.
            if let Some(token) = token_for(url) {
                request = request.bearer_auth(token);
            }
            let sent = timeout(SILENCE, request.send()).await.map_err(silent);
            let sent = sent.and_then(|sent| sent.map_err(http::cause));
            let reply = sent.map_err(|why| stopped(why, start))?;
            let status = reply.status();
            let may_pass = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
            match pauses.next().filter(|_| may_pass) {
                Some(&pause) => tokio::time::sleep(Duration::from_millis(pause)).await,
                None => break reply,
            }
        };
        let range = reply.headers().get(CONTENT_RANGE).and_then(|value| value.to_str().ok());
        let resumes = range.is_some_and(|range| range.starts_with(&format!("bytes {start}-")));
        match reply.status() {
            StatusCode::OK => self.clear()?,
            StatusCode::PARTIAL_CONTENT if resumes => {}
            // What is here does not fit the hub's file; its checksum will say so.
            StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE => return Ok(()),
            status => {
                return Err(Error::failed(format!(
                    "{host} answered {status} for {}; set HF_ENDPOINT to a mirror, or fetch the \
                     file another way and run `waypost models add {name} FILE`",
                    url.path()
                )));
            }
        }
        let total = reply.content_length().map(|rest| rest.saturating_add(self.bytes.len() as u64));
        loop {
            let done = self.bytes.len();
            if total.unwrap_or_default().max(done as u64) > MAX_MODEL_BYTES {
                self.clear()?;
                let limit = MAX_MODEL_BYTES >> 20;
                return Err(Error::failed(format!("{name} is over the limit of {limit} MiB")));
            }
            report(done as u64, total);
            let next = timeout(SILENCE, reply.chunk()).await.map_err(silent);
            let next = next.and_then(|next| next.map_err(http::cause));
            let Some(chunk) = next.map_err(|why| stopped(why, done))? else { return Ok(()) };
            self.file.write_all(&chunk).map_err(|error| unwritable(&self.path, &error))?;
            self.bytes.extend_from_slice(&chunk);
        }
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        // A pull that got nothing leaves nothing behind.
        if self.file.metadata().is_ok_and(|about| about.len() == 0) {
            let _ = fs::remove_file(&self.path);
            let _ = self.path.parent().map(fs::remove_dir);
        }
    }
}
