//! `upload`: hands files to a page's file field through the DOM, or else clicks the control and
//! answers the file chooser that it opens.

use std::path::{Path, PathBuf};

use waypost_core::{Engine, Error, Performed, Selector, States};

use super::pipeline::ready;
use super::{Transaction, chooser, prove};
use crate::locate::{self, LookOptions, Query};
use crate::types::{Effect, Reply, Result};
use crate::wait::Needs;

/// The most files in one upload.
const MOST_FILES: usize = 100;
/// A page may hide its file field, and the DOM needs no pointer.
const FIELD: Needs = Needs::INVOKE;

/// The whole paths of `files`, if each is a file that can be read.
pub fn uploadable(files: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    if !(1..=MOST_FILES).contains(&files.len()) {
        return Err(Error::invalid(format!("an upload takes 1 to {MOST_FILES} files")).into());
    }
    let check = |path: &Path| {
        if !std::fs::metadata(path)?.is_file() {
            return Err(std::io::Error::other("it is not a plain file"));
        }
        std::fs::File::open(path).and_then(|_| std::path::absolute(path))
    };
    let checked = files.iter().map(AsRef::as_ref).map(|path| {
        check(path).map_err(|why| Error::invalid(format!("cannot upload {path:?}: {why}")).into())
    });
    checked.collect()
}

/// The reply, if the DOM has a file field for `query` and that took the files.
async fn by_dom(
    transaction: &mut Transaction<'_>,
    query: &Query,
    files: &[PathBuf],
) -> Result<Option<Reply>> {
    let call = transaction.call;
    let mut field = ready(transaction, query, FIELD).await?;
    let (element, options) = (&field.control.element, LookOptions::of(call));
    if element.source == Engine::Tree && element.is(States::WEB) && options.allows(Engine::Dom) {
        let options = LookOptions { via: Some(Engine::Dom), hidden: true, ..options };
        if locate::search(call, query, options).await.is_ok_and(|look| look.hits.len() == 1) {
            field = ready(transaction, query, Needs { via: options.via, ..FIELD }).await?;
        }
    }
    let (scope, element) = (&field.control.scene().scope, &field.control.element);
    let owner = call.engines.owner_of_node(element).filter(|_| element.source == Engine::Dom);
    let Some(owner) = owner else { return Ok(None) };
    call.screen.announce()?;
    if owner.set_files(scope, element, files, call.deadline).await? == Performed::Declined {
        return Ok(None);
    }
    transaction.means.push("the files went in through the DOM".into());
    prove::wait_for_app(call, scope).await;
    locate::catch_up(call, Engine::Dom, scope, call.deadline).await;
    Ok(Some(field.reply(call, Effect::Confirmed).await))
}

pub(crate) async fn upload(
    transaction: &mut Transaction<'_>,
    selector: Selector,
    files: Vec<PathBuf>,
) -> Result<Reply> {
    let query = Query::new(transaction.call, selector).await?;
    if let Some(reply) = by_dom(transaction, &query, &files).await? {
        return Ok(reply);
    }
    transaction.means.push("the files went in through the file chooser".into());
    chooser::choose(transaction, &query, &files).await
}
