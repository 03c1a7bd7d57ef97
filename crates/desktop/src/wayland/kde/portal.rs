//! A session of the RemoteDesktop portal. The user allows the first in the desktop's dialog, and a
//! token restores each later one.

use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use futures_util::StreamExt;
use serde::Serialize;
use waypost_core::{Deadline, Error, ErrorCode, Result};
use zbus::zvariant::{self, DynamicType, ObjectPath, OwnedValue, Value};
use zbus::{MatchRule, MessageStream};

use crate::wayland::bus::{self, Bus};
use crate::wayland::compositor::PATIENCE;
use crate::wayland::setup::write;

const SERVICE: &str = "org.freedesktop.portal.Desktop";
const PATH: &str = "/org/freedesktop/portal/desktop";
const REMOTE: &str = "org.freedesktop.portal.RemoteDesktop";
const KEYBOARD_AND_POINTER: u32 = 3;
const UNTIL_REVOKED: u32 = 2;

type Results = HashMap<String, OwnedValue>;

pub(super) struct Session {
    /// The session, and any dialog of it, ends with this connection.
    pub(super) bus: Bus,
    /// The socket that takes input.
    pub(super) socket: OwnedFd,
}

pub(in crate::wayland) fn token_path() -> PathBuf {
    dirs::state_dir().unwrap_or_default().join("waypost").join("portal-token")
}

pub(super) fn denied(cause: &str) -> Error {
    let remedy = "run `waypost doctor --prompt`, and allow it in the desktop's dialog";
    Error::new(ErrorCode::PermissionDenied, format!("remote control {cause}: {remedy}"))
}

/// Makes a request, and waits for the signal that answers it. `None` is a refusal.
async fn request(
    conn: &zbus::Connection,
    method: &str,
    body: &(impl Serialize + DynamicType),
) -> zbus::Result<Option<Results>> {
    let rule = MatchRule::builder().interface("org.freedesktop.portal.Request")?.sender(SERVICE)?;
    let mut responses = MessageStream::for_match_rule(rule.build(), conn, None).await?;
    let reply = conn.call_method(Some(SERVICE), PATH, Some(REMOTE), method, body).await?;
    let handle: zvariant::OwnedObjectPath = reply.body().deserialize()?;
    while let Some(response) = responses.next().await.transpose()? {
        if response.header().path() == Some(&handle) {
            let (code, results): (u32, Results) = response.body().deserialize()?;
            return Ok((code == 0).then_some(results));
        }
    }
    Ok(None)
}

/// Gives the socket, and the token for the next time.
async fn start(
    conn: &zbus::Connection,
    token: Option<String>,
) -> zbus::Result<Option<(OwnedFd, String)>> {
    let text =
        |results: &Results, key| results.get(key).and_then(|it| it.downcast_ref::<String>().ok());
    let mut options = HashMap::from([("session_handle_token", Value::from("waypost"))]);
    let created = request(conn, "CreateSession", &options).await?.unwrap_or_default();
    let session = ObjectPath::try_from(text(&created, "session_handle").unwrap_or_default())?;
    options =
        [("types", KEYBOARD_AND_POINTER.into()), ("persist_mode", UNTIL_REVOKED.into())].into();
    options.extend(token.map(|token| ("restore_token", token.into())));
    request(conn, "SelectDevices", &(&session, &options)).await?;
    options.clear();
    let Some(started) = request(conn, "Start", &(&session, "", &options)).await? else {
        return Ok(None);
    };
    let body = (&session, &options);
    let reply = conn.call_method(Some(SERVICE), PATH, Some(REMOTE), "ConnectToEIS", &body).await?;
    let socket: zvariant::OwnedFd = reply.body().deserialize()?;
    Ok(Some((socket.into(), text(&started, "restore_token").unwrap_or_default())))
}

fn open(token: Option<String>, deadline: Deadline) -> Result<Session> {
    let bus = Bus::connect()?;
    let conn = bus.0.clone();
    let outcome = bus::run(deadline.remaining(), async move { start(&conn, token).await });
    // A revoked token brings the dialog up again, and nothing is sent while that waits.
    let outcome = outcome.map_err(|_| denied("was not allowed in time"))?.map_err(|error| {
        Error::unavailable(format!(
            "the RemoteDesktop portal of xdg-desktop-portal-kde failed: {error}"
        ))
    })?;
    let (socket, token) = outcome.ok_or_else(|| denied("was refused"))?;
    write(&token_path(), &token)?;
    Ok(Session { bus, socket })
}

fn token() -> Option<String> {
    std::fs::read_to_string(token_path()).ok().filter(|token| !token.is_empty())
}

/// Opens a session that the user has allowed before.
pub(super) fn restore() -> Result<Session> {
    let token = token().ok_or_else(|| denied("has not been allowed for good"))?;
    open(Some(token), Deadline::after(PATIENCE)).inspect_err(|error| {
        if error.code == ErrorCode::PermissionDenied {
            let _ = std::fs::remove_file(token_path());
        }
    })
}

/// Opens a session, for which the user may have to answer the dialog.
pub(super) fn ask(deadline: Deadline) -> Result<Session> {
    open(token(), deadline)
}
