//! The optional models: installing them, and loading each when it is first needed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use waypost_core::{Check, Deadline, Error, Result};

use crate::http;
use crate::meaning::{self, Embedder};
use crate::omniparser::Detector;
use crate::paddle::{LineFinder, Recogniser};
use crate::runtime::{Network, Runtime, RuntimeSettings};
use crate::store::{self, Entry, Files, MAX_MODEL_BYTES, Progress, Store};

/// A model that the store can hold.
pub(crate) trait Model: Sized {
    /// Its name in the manifest.
    const NAME: &'static str;

    /// Wraps its loaded files.
    fn new(network: Box<dyn Network>, dictionary: Option<&[u8]>) -> Result<Self>;

    /// Runs it on a blank picture, which fails when the network is of another kind.
    fn try_out(&self) -> Result<()>;
}

/// A loaded model, with the checksum of the file that it came from.
type Slot<M> = Mutex<Option<(String, Arc<M>)>>;

/// What the store holds of one model.
#[derive(Clone, Debug)]
pub struct Holding {
    /// The manifest's entry.
    pub entry: Entry,
    /// The installed network's checksum, or what is wrong with it; `None` when it is not installed.
    pub installed: Option<Result<String>>,
}

impl Holding {
    /// Whether the installed file is the one that the manifest names.
    pub fn is_from_manifest(&self) -> bool {
        matches!(&self.installed, Some(Ok(sum)) if *sum == self.entry.network.sha256)
    }
}

/// The optional models. Making this touches no file.
pub struct Models {
    store: Store,
    settings: RuntimeSettings,
    runtime: OnceLock<Result<Runtime>>,
    recogniser: Slot<Recogniser>,
    line_finder: Slot<LineFinder>,
    detector: Slot<Detector>,
    embedder: Slot<Embedder>,
}

impl Models {
    /// The models in `folder`.
    pub fn new(folder: PathBuf, settings: RuntimeSettings) -> Self {
        Self {
            store: Store { folder },
            settings,
            runtime: OnceLock::new(),
            recogniser: Slot::default(),
            line_finder: Slot::default(),
            detector: Slot::default(),
            embedder: Slot::default(),
        }
    }

    /// Where they are kept.
    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    /// The manifest's entries for a model or a family of them.
    pub fn named(&self, name: &str) -> Result<Vec<Entry>> {
        self.store.named(name)
    }

    /// Every model, with the installed ones' checksums verified. Blocks.
    pub fn list(&self) -> Result<Vec<Holding>> {
        Ok(self.store.entries()?.into_iter().map(|entry| self.holding(entry)).collect())
    }

    /// What is installed of `entry`, with its checksums verified. Blocks.
    pub fn holding(&self, entry: Entry) -> Holding {
        let name = &entry.name;
        let verify = || self.store.read(name).and_then(|_| Ok(self.store.receipt(name)?.network));
        Holding { installed: self.store.has(name).then(verify), entry }
    }

    /// The line of `doctor` that says which runtime is in use. Blocks.
    pub fn check(&self) -> Check {
        Check::of("runtime", self.runtime().map(Runtime::describe))
    }

    /// Downloads `entry` from `hub`, tries it out and installs it.
    pub async fn pull(
        self: &Arc<Self>,
        entry: &Entry,
        hub: &str,
        watch: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<()> {
        let files = self.store.download(entry, &http::address(hub, "HF_ENDPOINT")?, watch).await?;
        let (models, entry) = (self.clone(), entry.clone());
        crate::pictures::off_thread(move || {
            let tried = models.try_out(&entry.name, &files, &entry.repository);
            tried.inspect_err(|_| models.store.discard_download(&entry))?;
            models.store.install(&entry.name, &files)?;
            models.store.discard_download(&entry);
            Ok(())
        })
        .await
    }

    /// Tries out the ONNX file at `path` and installs it as `entry`. Blocks.
    pub fn add(&self, entry: &Entry, path: &Path, sha256: Option<&str>) -> Result<()> {
        let network = store::read_file(path, MAX_MODEL_BYTES)?;
        let (shown, found) = (path.display().to_string(), store::checksum(&network));
        if let Some(wanted) = sha256.filter(|wanted| !wanted.trim().eq_ignore_ascii_case(&found)) {
            return Err(Error::invalid(format!("{shown} has the checksum {found}, not {wanted}")));
        }
        let beside = entry.dictionary.as_ref().and_then(|source| {
            let named = path.with_file_name(Path::new(&source.path).file_name()?);
            [path.with_extension("yml"), named].into_iter().find(|path| path.is_file())
        });
        let dictionary = beside.map(|path| store::read_file(&path, 4 << 20)).transpose()?;
        let files = Files { network, dictionary };
        self.try_out(&entry.name, &files, &shown)?;
        self.store.install(&entry.name, &files)
    }

    fn try_out(&self, name: &str, files: &Files, origin: &str) -> Result<()> {
        let (runtime, files) = (self.runtime()?, files.clone());
        let tried = match name {
            Recogniser::NAME => build::<Recogniser>(runtime, files).and_then(|m| m.try_out()),
            LineFinder::NAME => build::<LineFinder>(runtime, files).and_then(|m| m.try_out()),
            meaning::NAME => Embedder::load(files).map(drop),
            _ => build::<Detector>(runtime, files).and_then(|m| m.try_out()),
        };
        tried.map_err(|why| {
            Error::invalid(format!("{origin} cannot be {name}: {why}; nothing was installed"))
        })
    }

    /// Fails with the remedy unless `M` is installed.
    pub(crate) fn require<M: Model>(&self) -> Result<()> {
        if self.store.has(M::NAME) {
            return Ok(());
        }
        let family = M::NAME.split('-').next().unwrap_or(M::NAME);
        Err(Error::unavailable(format!("not installed: run `waypost models pull {family}`")))
    }

    pub(crate) fn runtime(&self) -> Result<&Runtime> {
        let chosen = self.runtime.get_or_init(|| Runtime::choose(&self.settings, self.folder()));
        chosen.as_ref().map_err(Error::clone)
    }

    pub(crate) fn recogniser(&self) -> Result<Arc<Recogniser>> {
        self.loaded(&self.recogniser)
    }

    pub(crate) fn line_finder(&self) -> Result<Arc<LineFinder>> {
        self.loaded(&self.line_finder)
    }

    pub(crate) fn detector(&self) -> Result<Arc<Detector>> {
        self.loaded(&self.detector)
    }

    /// Whether the model of meaning is installed.
    pub fn has_meaning(&self) -> bool {
        self.store.has(meaning::NAME)
    }

    /// How near in meaning each of `names` is to `text`, from -1 to 1. Blocks.
    pub fn cosines(&self, text: &str, names: &[String], deadline: Deadline) -> Result<Vec<f32>> {
        self.kept(meaning::NAME, &self.embedder, Embedder::load)?.cosines(text, names, deadline)
    }

    fn loaded<M: Model>(&self, slot: &Slot<M>) -> Result<Arc<M>> {
        self.require::<M>()?;
        let runtime = self.runtime()?;
        self.kept(M::NAME, slot, |files| build(runtime, files))
    }

    /// The model in `slot`, loaded again if another process has replaced it since.
    fn kept<M>(
        &self,
        name: &str,
        slot: &Slot<M>,
        load: impl FnOnce(Files) -> Result<M>,
    ) -> Result<Arc<M>> {
        let sum = self.store.receipt(name)?.network;
        let held = || slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, model)) = held().as_ref().filter(|(loaded, _)| *loaded == sum) {
            return Ok(model.clone());
        }
        // Loading is done unlocked: on rten's pool a waiting thread takes on other callers' work.
        let model =
            load(self.store.read(name)?).map_err(|error| store::damaged(name, &error.message))?;
        Ok(held().insert((sum, Arc::new(model))).1.clone())
    }
}

fn build<M: Model>(runtime: &Runtime, files: Files) -> Result<M> {
    let network = runtime.load(files.network)?;
    let shape = network.input_shape();
    if !matches!(shape[..], [None | Some(1), None | Some(3), _, _]) {
        return Err(Error::failed("the network's input is not a picture of three channels"));
    }
    M::new(network, files.dictionary.as_deref())
}
