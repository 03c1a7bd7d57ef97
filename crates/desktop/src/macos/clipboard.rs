//! The general pasteboard, which the system stores. It holds items, each in several types.

use objc2::rc::autoreleasepool;
use objc2::runtime::ProtocolObject;
use objc2_app_kit::{NSPasteboard, NSPasteboardItem};
use objc2_foundation::{NSArray, NSData, NSString};
use waypost_core::{Clipboard, ClipboardLoan, Deadline, Error, Result};

use crate::clipboard::{MAX_BYTES, Saved, holds_secret, too_large};

const TEXT: &str = "public.utf8-plain-text";
/// The type by which password managers mark a secret.
const CONCEALED: &str = "org.nspasteboard.ConcealedType";
/// The type that keeps an item out of the history of clipboard managers.
const TRANSIENT: &str = "org.nspasteboard.TransientType";

/// An item's types, with their data.
type Item = Vec<(String, Vec<u8>)>;

fn is_secret(board: &NSPasteboard) -> bool {
    board.types().is_some_and(|types| types.to_vec().iter().any(|it| it.to_string() == CONCEALED))
}

fn write(items: &[Item]) -> Result<()> {
    autoreleasepool(|_| {
        let object = |item: &Item| {
            let object = NSPasteboardItem::new();
            for (kind, data) in item {
                object.setData_forType(&NSData::with_bytes(data), &NSString::from_str(kind));
            }
            ProtocolObject::from_retained(object)
        };
        let objects: Vec<_> = items.iter().map(object).collect();
        let board = NSPasteboard::generalPasteboard();
        board.clearContents();
        if !objects.is_empty() && !board.writeObjects(&NSArray::from_retained_slice(&objects)) {
            return Err(Error::failed("macOS did not let the clipboard be written"));
        }
        Ok(())
    })
}

fn save(deadline: Deadline) -> Saved<Item> {
    let board = NSPasteboard::generalPasteboard();
    if is_secret(&board) {
        return Saved::secret();
    }
    let (mut saved, mut room) = (Saved::empty(), MAX_BYTES);
    for object in board.pasteboardItems().map(|all| all.to_vec()).unwrap_or_default() {
        let mut item = Item::new();
        for kind in object.types().to_vec() {
            let data = if deadline.expired() { None } else { object.dataForType(&kind) };
            match data.filter(|data| data.len() <= room) {
                Some(data) => {
                    room -= data.len();
                    item.push((kind.to_string(), data.to_vec()));
                }
                None => saved.lost.push(kind.to_string()),
            }
        }
        saved.kept.extend(Some(item).filter(|item| !item.is_empty()));
    }
    saved
}

pub(super) struct Pasteboard;

impl Clipboard for Pasteboard {
    fn text(&self, _: Deadline) -> Result<Option<String>> {
        autoreleasepool(|_| {
            let board = NSPasteboard::generalPasteboard();
            if is_secret(&board) {
                return Err(holds_secret());
            }
            match board.stringForType(&NSString::from_str(TEXT)) {
                Some(text) if text.len() > MAX_BYTES => Err(too_large()),
                text => Ok(text.map(|text| text.to_string())),
            }
        })
    }

    fn set_text(&self, text: &str, _: Deadline) -> Result<Vec<String>> {
        write(&[vec![(TEXT.into(), text.into())]]).map(|()| Vec::new())
    }

    fn borrow(&self, deadline: Deadline) -> Result<Box<dyn ClipboardLoan>> {
        Ok(Box::new(autoreleasepool(|_| save(deadline.share(50))).ensure_restorable()?))
    }
}

impl ClipboardLoan for Saved<Item> {
    fn offer(&mut self, text: &str, _: Deadline) -> Result<()> {
        write(&[vec![(TEXT.into(), text.into()), (TRANSIENT.into(), Vec::new())]])
    }

    fn times_fetched(&self) -> Option<usize> {
        None
    }

    fn restore(self: Box<Self>, _: Deadline) -> Result<Vec<String>> {
        write(&self.kept).map(|()| self.notes())
    }
}
