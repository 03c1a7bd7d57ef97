//! The text inside an object, with its own spacing. In a page's text each child stands as U+FFFC.

use atspi::Role as Native;
use futures_util::future::{BoxFuture, join_all};

use super::MAX_TEXT;
use super::object::{Object, Reference};
use super::walk::object_attributes;

const CHILD: char = '\u{fffc}';
const MAX_DEPTH: usize = 32;

/// What the child that is the `index`-th link of `parent` adds to its text.
async fn part(parent: &Object, index: usize, depth: usize) -> Option<String> {
    let link = parent.call::<Reference, _>("Hypertext.GetLink", &(index as i32)).await.ok()?;
    let link = parent.follow(&link)?;
    let child = link.follow(&link.call("Hyperlink.GetObject", &0).await.ok()?)?;
    let (role, attributes) =
        tokio::join!(child.call::<u32, _>("Accessible.GetRole", &()), object_attributes(&child));
    (role.ok()? != Native::PasswordText as u32).then_some(())?;
    let text = inside(&child, depth + 1).await?;
    let is_inline = attributes.get("display").is_none_or(|it| it.starts_with("inline"));
    Some(if is_inline { text } else { format!("{CHILD}{text}{CHILD}") })
}

/// The text, with U+FFFC where a block begins or ends.
fn inside(object: &Object, depth: usize) -> BoxFuture<'_, Option<String>> {
    Box::pin(async move {
        let text = object.text(MAX_TEXT).await?;
        let children = if depth < MAX_DEPTH { text.matches(CHILD).count() } else { 0 };
        let parts = join_all((0..children).map(|index| part(object, index, depth))).await;
        let mut parts = parts.into_iter().map(Option::unwrap_or_default);
        Some(
            text.split(CHILD)
                .flat_map(|own| [own.into(), parts.next().unwrap_or_default()])
                .collect(),
        )
    })
}

/// All the text inside `object`, each block on lines of its own.
pub(super) async fn of(object: &Object) -> Option<String> {
    let text = inside(object, 0).await?;
    let blocks = text.split(CHILD).filter(|it| !it.is_empty());
    Some(blocks.map(|it| it.strip_suffix('\n').unwrap_or(it)).collect::<Vec<_>>().join("\n"))
}

/// What a cell shows: its text, or else its name, or else what its parts show.
pub(super) async fn of_cell(cell: &Object) -> String {
    let own = async |object: &Object| {
        // GTK 3 logs a warning for each question about text that a cell does not have.
        let all = object.call::<Vec<String>, _>("Accessible.GetInterfaces", &()).await.ok()?;
        if all.iter().any(|it| it == "org.a11y.atspi.Text") {
            return of(object).await;
        }
        object.get::<String>("Accessible.Name").await.ok().filter(|it| !it.is_empty())
    };
    if let Some(text) = own(cell).await {
        return text.trim().into();
    }
    let parts = join_all(cell.children().await.unwrap_or_default().iter().map(&own)).await;
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ").trim().into()
}
