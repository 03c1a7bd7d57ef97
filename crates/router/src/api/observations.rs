//! The methods that only look.

use std::path::Path;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use waypost_core::Selector;

use super::Waypost;
use crate::observe;
use crate::runtime::{Call, blocking, bounded};
use crate::types::{
    Aim, Classification, Overlay, Reply, Result, Screenshot, Snapshot, SnapshotOptions, Until,
};

impl Waypost {
    /// Runs `work` under the call's deadline. If it had to raise a window to see it, the keyboard
    /// goes back to where it was.
    async fn observe<T>(&self, work: impl FnOnce(&Call) -> BoxFuture<'_, Result<T>>) -> Result<T> {
        let call = self.begin().await?;
        let result = bounded(call.deadline, work(&call)).await;
        if let Err(error) =
            bounded(call.deadline, async { Ok(call.screen.restore_focus().await?) }).await
        {
            tracing::info!(%error, "the focus was not given back");
        }
        result
    }

    /// Looks once for the one element that `selector` names.
    pub async fn find(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        self.observe(|call| observe::find(call, selector).boxed()).await
    }

    /// Looks once, and lists every match in [`Reply::elements`]. No match is no error.
    pub async fn find_all(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        self.observe(|call| observe::find_all(call, selector).boxed()).await
    }

    /// Gives an element's value, its name, or the text inside it, in [`Reply::text`].
    pub async fn read(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        self.observe(|call| observe::read(call, selector, false).boxed()).await
    }

    /// Gives the cells of a table, a list or a range such as `cell:A1:D31` in [`Reply::rows`], also
    /// those out of view. A note says what was left out.
    pub async fn read_table(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        self.observe(|call| observe::read(call, selector, true).boxed()).await
    }

    /// Waits until `selector` is as `until` says. Several matches are no error.
    pub async fn wait(&self, selector: &str, until: Until) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        self.observe(|call| observe::wait(call, selector, until).boxed()).await
    }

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
        let (selector, question) = (Selector::parse(selector)?, observe::askable(question)?);
        let earlier = earlier.map(Path::to_owned);
        self.observe(|call| {
            async move { observe::ask(call, selector, &question, earlier).await }.boxed()
        })
        .await
    }

    /// Says how each region of the window can be read, and why.
    pub async fn classify(&self) -> Result<Classification> {
        self.observe(|call| observe::classify(call).boxed()).await
    }

    /// Lists what the window shows, each element with a ref.
    pub async fn snapshot(&self, options: SnapshotOptions) -> Result<Snapshot> {
        options.selector.as_deref().map(Selector::parse).transpose()?;
        self.observe(|call| observe::snapshot(call, options).boxed()).await
    }

    /// Takes a picture of the window with its dialogs and menus. Other apps and password fields
    /// are blanked.
    pub async fn screenshot(&self) -> Result<Screenshot> {
        self.observe(|call| observe::screenshot::of_window(call).boxed()).await
    }

    /// Takes a picture of the one element that `selector` names.
    pub async fn screenshot_of(&self, selector: &str) -> Result<Screenshot> {
        let selector = Selector::parse(selector)?;
        self.observe(|call| observe::screenshot::of_element(call, selector).boxed()).await
    }

    /// Takes a picture of every monitor. The target's password fields are blanked, and so are the
    /// apps that [`Settings::allow_apps`](crate::Settings::allow_apps) leaves out.
    pub async fn screenshot_of_screen(&self) -> Result<Screenshot> {
        self.observe(|call| observe::screenshot::of_screen(call).boxed()).await
    }

    /// Looks once for the element, and boxes it on the screen. The call does not wait for the box to go.
    pub async fn highlight(&self, selector: &str, style: Overlay) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        self.observe(|call| observe::highlight(call, selector, style).boxed()).await
    }

    /// Takes a snapshot, and boxes its elements on the screen in their engines' colours. The boxes
    /// take no clicks and no focus, no engine reads them, and they go with the last clone of this router.
    pub async fn show_overlay(&self, style: Overlay) -> Result<Snapshot> {
        self.observe(|call| observe::show_overlay(call, style).boxed()).await
    }

    /// Takes the overlay or highlight off the screen, also one that another process shows.
    pub async fn hide_overlay(&self) -> Result<Reply> {
        let slot = self.shared.overlay.clone();
        blocking(move || slot.hide()).await?;
        Ok(Reply::default())
    }
}

/// What `aim` is aimed at now, in terms that a saved step can use in a later run.
pub async fn lasting(waypost: &Waypost, aim: Option<Aim>) -> Result<observe::Lasting> {
    waypost.observe(|call| observe::lasting(call, aim).boxed()).await
}

/// Waits until what `waypost` has drawn on the screen is gone.
pub async fn until_hidden(waypost: &Waypost) {
    waypost.shared.overlay.until_hidden().await;
}
