//! `models list`, `pull` and `add`: the optional models.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use waypost_core::Error;
use waypost_vision::{Entry, Holding, Models};

use crate::runtime::{blocking, variable};
use crate::types::Result;

const HUB: &str = "https://huggingface.co";

/// One optional model.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ModelInfo {
    /// Its name, for [`Waypost::pull_model`](crate::Waypost::pull_model).
    pub name: String,
    /// What it is for.
    pub about: String,
    /// The licence of its weights.
    pub licence: String,
    /// What to know about that licence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// Its repository on the hub and the revision, as `REPOSITORY@REVISION`.
    pub source: String,
    /// Whether it is installed and undamaged.
    pub installed: bool,
    /// Whether the installed file is the source's, and not one of the user's own.
    pub from_source: bool,
    /// The installed file's SHA-256 sum.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// What is wrong with the installed files, and the remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl ModelInfo {
    fn of(holding: Holding) -> Self {
        let from_source = holding.is_from_manifest();
        let Holding { entry, installed } = holding;
        let problem = installed.clone().and_then(|sum| sum.err()).map(|error| error.message);
        let sha256 = installed.and_then(|sum| sum.ok());
        Self {
            source: format!("{}@{}", entry.repository, entry.revision),
            name: entry.name,
            about: entry.about,
            licence: entry.licence,
            notice: entry.notice,
            installed: sha256.is_some(),
            from_source,
            sha256,
            problem,
        }
    }
}

/// Optional models, and where they are kept.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ModelList {
    /// The folder that holds them.
    pub folder: String,
    /// The models.
    pub models: Vec<ModelInfo>,
}

/// A step of [`Waypost::pull_model`](crate::Waypost::pull_model).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Pulling<'a> {
    /// This model is about to be fetched. Nothing has been contacted yet: show its licence.
    Starting(&'a ModelInfo),
    /// Some of a file has arrived.
    #[non_exhaustive]
    Receiving {
        /// The file's path in its repository.
        file: &'a str,
        /// The bytes that are here.
        done: u64,
        /// The file's size, if it is known.
        total: Option<u64>,
    },
}

async fn info(models: &Arc<Models>, entry: &Entry) -> Result<ModelInfo> {
    let (models, entry) = (models.clone(), entry.clone());
    Ok(blocking(move || Ok(ModelInfo::of(models.holding(entry)))).await?)
}

fn listing(store: &Models, models: Vec<ModelInfo>) -> ModelList {
    ModelList { folder: store.folder().display().to_string(), models }
}

pub(crate) async fn list(store: &Arc<Models>) -> Result<ModelList> {
    let owned = store.clone();
    let all = blocking(move || owned.list()).await?;
    Ok(listing(store, all.into_iter().map(ModelInfo::of).collect()))
}

pub(crate) async fn pull(
    store: &Arc<Models>,
    name: &str,
    watch: impl Fn(Pulling<'_>) + Sync,
) -> Result<ModelList> {
    let hub = variable("HF_ENDPOINT").unwrap_or(HUB.into());
    let mut pulled = Vec::new();
    for entry in store.named(name)? {
        let before = info(store, &entry).await?;
        if !before.from_source {
            watch(Pulling::Starting(&before));
            let report = |at: waypost_vision::Progress<'_>| {
                watch(Pulling::Receiving { file: at.file, done: at.done, total: at.total });
            };
            store.pull(&entry, &hub, &report).await?;
        }
        pulled.push(info(store, &entry).await?);
    }
    Ok(listing(store, pulled))
}

pub(crate) async fn add(
    store: &Arc<Models>,
    name: &str,
    file: &Path,
    sha256: Option<&str>,
) -> Result<ModelList> {
    let entry = match &store.named(name)?[..] {
        [entry] => entry.clone(),
        family => {
            let names: Vec<_> = family.iter().map(|entry| entry.name.as_str()).collect();
            return Err(Error::invalid(format!("say which: {}", names.join(" or "))).into());
        }
    };
    let (owned, added) = (store.clone(), entry.clone());
    let (file, sha256) = (PathBuf::from(file), sha256.map(str::to_owned));
    blocking(move || owned.add(&added, &file, sha256.as_deref())).await?;
    Ok(listing(store, vec![info(store, &entry).await?]))
}
