//! Keeps each reply, in all the forms that its client gets, within a number of bytes.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Map, Value};
use waypost_router::{ErrorCode, Failure, Result};
use waypost_steps::{Tool, render};

use crate::Replies;

const DEFAULT_BYTES: usize = 20_000;
const MIN_BYTES: usize = 4000;
const MAX_BYTES: usize = 2_000_000;
/// Room for the message around the reply.
const ENVELOPE_BYTES: usize = 500;
/// Shorter strings are codes, roles and refs, which would be useless if cut.
const MIN_CUT_BYTES: usize = 40;
/// The most regions that a snapshot lists, so that its elements keep most of the budget.
const MAX_REGIONS: usize = 8;

/// Whether the tool's reply can be had in parts.
pub(crate) fn is_paged(tool: &Tool) -> bool {
    matches!(tool.command, "snapshot" | "overlay" | "read")
}

fn json_size(value: &Value) -> usize {
    value.to_string().len()
}

/// Cuts the largest part of `value`, keeping `share` of it at most, and says whether it could.
fn cut(value: &mut Value, share: f64) -> bool {
    let (total, kept) = (json_size(value), |length: usize| (length as f64 * share) as usize);
    let parts: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    let count = parts.len();
    let largest = parts.into_iter().max_by_key(|part| json_size(part));
    if largest.is_some_and(|part| json_size(part) * 4 > total && cut(part, share)) {
        return true;
    }
    match value {
        Value::String(text) if text.len() > MIN_CUT_BYTES => {
            text.truncate(text.floor_char_boundary(kept(text.len())));
            text.push('…');
        }
        Value::Array(items) if count > 0 => items.truncate(kept(count)),
        Value::Object(fields) if count > 0 => {
            *fields = std::mem::take(fields).into_iter().take(kept(count)).collect()
        }
        _ => return false,
    }
    true
}

/// The part of a reply that the caller wants, and its size.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    offset: usize,
    bytes: usize,
    replies: Replies,
}

impl Budget {
    /// The usual size, from the start.
    pub(crate) fn new(replies: Replies) -> Self {
        Self { offset: 0, bytes: DEFAULT_BYTES, replies }
    }

    /// Takes `offset` and `max_bytes` out of `arguments`.
    pub(crate) fn take(self, arguments: &mut Map<String, Value>) -> Result<Self> {
        let mut number = |name: &str, default, least, most| {
            let Some(value) = arguments.shift_remove(name).filter(|value| !value.is_null()) else {
                return Ok(default);
            };
            let number = value.as_str().map_or(value.to_string(), str::to_owned).parse().ok();
            number.filter(|number| (least..=most).contains(number)).ok_or_else(|| {
                let why = format!("`{name}`: expected a whole number from {least} to {most}");
                Failure::new(ErrorCode::InvalidInput, why)
            })
        };
        let offset = number("offset", 0, 0, i32::MAX as usize)?;
        Ok(Self {
            offset,
            bytes: number("max_bytes", DEFAULT_BYTES, MIN_BYTES, MAX_BYTES)?,
            ..self
        })
    }

    fn size(self, reply: &Value) -> usize {
        let text = || json_size(&render::text(reply, true).into());
        ENVELOPE_BYTES
            + match self.replies {
                Replies::Text => text(),
                Replies::Structured => json_size(reply),
                Replies::Both => json_size(reply) + text(),
            }
    }

    pub(crate) fn fits(self, reply: &Value) -> bool {
        self.size(reply) <= self.bytes
    }

    /// `reply` with as many of `total` units from the offset on as fit in its `field`.
    fn page(
        self,
        mut reply: Value,
        (field, units): (&str, &str),
        total: usize,
        part: impl Fn(usize, usize) -> String,
    ) -> Value {
        let start = self.offset.min(total);
        let mut with = |end: usize| {
            reply[field] = part(start, end).into();
            let mut page = reply.clone();
            if end < total {
                page["next_offset"] = end.into();
                page["omitted"] = format!(
                    "{} of {total} {units} are left out; call again with offset {end}, a selector or a larger max_bytes",
                    total - end
                )
                .into();
            }
            page
        };
        let (mut fits, mut most) = ((start + 1).min(total), total.min(start + self.bytes));
        if most == total && self.fits(&with(total)) {
            fits = total;
        }
        while fits < most {
            let middle = (fits + most).div_ceil(2);
            if self.fits(&with(middle)) { fits = middle } else { most = middle - 1 }
        }
        with(fits)
    }

    /// The wanted part of a snapshot, as an outline, or of a text that was read.
    pub(crate) fn paged(self, mut reply: Value) -> Value {
        if let Some(text) = reply["text"].as_str() {
            let letters: Vec<_> = text.chars().collect();
            reply["element"].as_object_mut().map(|element| element.shift_remove("value"));
            // The text has the same cells, and comes in parts.
            if !self.fits(&reply) {
                reply.as_object_mut().map(|reply| reply.shift_remove("rows"));
            }
            let part = |start, end| letters[start..end].iter().collect();
            return self.page(reply, ("text", "characters"), letters.len(), part);
        }
        let outline = reply["tree"].take();
        let lines: Vec<_> = outline.as_str().unwrap_or_default().lines().collect();
        if let Some(regions) = reply["regions"].as_array_mut() {
            regions.retain(|region| region["surface"] != "healthy_tree");
            regions.truncate(MAX_REGIONS);
        }
        self.page(reply, ("tree", "lines"), lines.len(), |start, end| lines[start..end].join("\n"))
    }

    /// `reply` as a tool's result, cut short if it must be.
    pub(crate) fn result(self, mut reply: Value) -> CallToolResult {
        let mut shortened = Vec::new();
        while !self.fits(&reply) {
            let share = (self.bytes as f64 / self.size(&reply) as f64).clamp(0.05, 0.8);
            let fields = reply.as_object_mut().into_iter().flatten();
            let largest =
                fields.filter(|(name, _)| *name != "omitted").max_by_key(|(_, it)| json_size(it));
            let Some((name, true)) = largest.map(|(name, it)| (name.clone(), cut(it, share)))
            else {
                break;
            };
            if !shortened.contains(&name) {
                shortened.push(name);
            }
            let names = shortened.join("`, `");
            reply["omitted"] = format!(
                "`{names}` is cut short; get_window_tree and read_element give the rest in parts"
            )
            .into();
        }
        let content = vec![ContentBlock::text(render::text(&reply, true))];
        let mut result = if reply["ok"] == true {
            CallToolResult::success(content)
        } else {
            CallToolResult::error(content)
        };
        result.structured_content = Some(reply);
        result
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn whatever_is_large_is_cut_and_the_reply_says_so() {
        let change = json!({"kind": "added", "role": "text", "name": "é\u{202e}".repeat(50)});
        let wide: Map<_, _> = (0..20_000).map(|n| (format!("k{n}"), json!(n))).collect();
        for reply in [
            json!({"ok": true, "effect": "changed", "changes": vec![change; 500]}),
            json!({"ok": true, "result": wide}),
            json!({"ok": true, "result": {"k".repeat(90_000): 1}}),
            json!({"ok": false, "error": {"code": "script_error", "message": "語".repeat(90_000)}}),
        ] {
            let result = json!(Budget::new(Replies::Both).result(reply.clone()));
            assert!(json_size(&result) < DEFAULT_BYTES);
            let kept = &result["structuredContent"];
            assert_eq!(
                (&kept["ok"], &kept["error"]["code"]),
                (&reply["ok"], &reply["error"]["code"])
            );
            assert!(kept["omitted"].is_string());
        }
    }

    #[test]
    fn the_pages_of_a_text_add_up_to_it() {
        let (text, mut read, mut offset) = ("añ\"語\n".repeat(9000), String::new(), Some(0));
        while let Some(start) = offset {
            let budget = Budget { offset: start as usize, ..Budget::new(Replies::Both) };
            let page = budget.paged(json!({"ok": true, "text": text}));
            assert!(budget.fits(&page));
            read += page["text"].as_str().unwrap();
            offset = page["next_offset"].as_u64();
        }
        assert_eq!(read, text);
    }
}
