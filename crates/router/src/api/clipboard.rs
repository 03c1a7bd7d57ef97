//! The methods that read and write the clipboard.

use waypost_core::Error;

use super::Waypost;
use crate::act::typable;
use crate::runtime::{Call, InputGuard, bounded, clipboard};
use crate::types::{Reply, Result};

/// Waits for any action that has borrowed the clipboard.
async fn lock(call: &Call) -> Result<InputGuard> {
    if !call.screen.live {
        return Err(Error::unsupported("an image or a recording has no clipboard").into());
    }
    Ok(call.screen.lock().await?)
}

impl Waypost {
    /// Gives the clipboard's text in [`Reply::text`], which is empty if there is none. What a
    /// password manager has marked as a secret is never read.
    pub async fn clipboard(&self) -> Result<Reply> {
        let call = self.begin().await?;
        let reading = async { clipboard::text(&call, &lock(&call).await?).await };
        let text = bounded(call.deadline, reading).await?;
        if text.is_none() {
            call.note("the clipboard holds no text");
        }
        Ok(Reply { text: Some(text.unwrap_or_default()), notes: call.notes(), ..Reply::default() })
    }

    /// Puts `text` on the clipboard, where it stays after this program has ended.
    pub async fn set_clipboard(&self, text: &str) -> Result<Reply> {
        let (text, call) = (typable(text)?, self.begin().await?);
        let writing = async { clipboard::set_text(&call, &lock(&call).await?, &text).await };
        call.stoppable(writing).await?;
        Ok(Reply { notes: call.notes(), ..Reply::default() })
    }
}
