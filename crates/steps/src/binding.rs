//! What the Python and Node packages call: operations and adapters by name, with JSON as text.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use waypost_router::{Failure, Result, Settings, Target, Waypost, to_json};

use crate::arguments::Common;
use crate::{Computer, Output, Tool, invalid, schema, tools};

/// A reply as `--json` prints it, whether or not it is an error, and any picture.
pub type Answer = (String, Option<Vec<u8>>);

/// The answer that is this failure.
pub fn failed(failure: Failure) -> Answer {
    (to_json::<()>(&Err(failure)).to_string(), None)
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|error| invalid(format!("the arguments are not valid text: {error}")))
}

/// A router with the user's settings, under those of the JSON object `settings`.
pub fn router(settings: &str, changes: bool) -> Result<Waypost> {
    let mut all = Settings::load()?;
    for (name, value) in parse::<Map<String, Value>>(settings)? {
        let text = schema::text(&value)
            .ok_or_else(|| invalid(format!("the setting {name:?} must be text")))?;
        all.set(&name, &text)?;
    }
    Ok(Waypost::with_settings(all).changes(changes))
}

/// The same router, aimed at an image or a recording.
pub fn on_file(waypost: &Waypost, path: PathBuf, is_recording: bool) -> Waypost {
    waypost.on(if is_recording { Target::new().recording(path) } else { Target::new().image(path) })
}

/// Carries out the operation `name`.
pub async fn call(waypost: Waypost, name: String, arguments: String) -> Answer {
    let performing =
        async { Tool::named(&name)?.request(&parse(&arguments)?)?.perform(&waypost).await };
    match performing.await {
        Ok(output) => {
            let json = output.json().to_string();
            (json, if let Output::Screenshot(it) = output { Some(it.png) } else { None })
        }
        Err(failure) => failed(failure),
    }
}

/// An adapter for `vendor`. `common` holds the arguments that every operation takes.
pub fn computer(waypost: &Waypost, vendor: &str, common: &str) -> Result<Arc<Computer>> {
    let common: Common = schema::typed(&tools::checked(&schema::of::<Common>(), &parse(common)?)?)?;
    let is_window =
        common.window.is_some() || common.process.is_some() || common.window_id.is_some();
    Computer::new(&common.apply(waypost)?, vendor, is_window).map(Arc::new)
}

/// Carries out one call of the adapter's model or, with none, takes the first screenshot.
pub async fn run(computer: Arc<Computer>, call: Option<String>, confirmed: bool) -> Answer {
    let running = async {
        let Some(call) = call else {
            let (frame, png) = computer.screenshot().await?;
            let (bounds, scale, size) = (frame.bounds, frame.scale(), frame.size);
            return Ok((
                json!({ "bounds": bounds, "scale": scale, "width": size.0, "height": size.1 }),
                png,
            ));
        };
        computer.run(&parse(&call)?, confirmed).await
    };
    running.await.map_or_else(failed, |(reply, png)| (to_json(&Ok(reply)).to_string(), Some(png)))
}
