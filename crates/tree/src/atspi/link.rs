//! A D-Bus connection with many calls in flight at once.
//!
//! zbus offers each reply to every waiting call, which is quadratic; here one task hands each
//! reply to its own caller.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::StreamExt;
use serde::Serialize;
use tokio::sync::{Semaphore, oneshot};
use waypost_core::Deadline;
use zbus::connection::Builder;
use zbus::message::Type;
use zbus::zvariant::DynamicType;
use zbus::{Connection, Message};

/// Enough to keep an app busy, and few enough that a stopped one's socket never fills.
const IN_FLIGHT: usize = 128;

/// Why a call gave no answer.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Fault {
    /// The deadline passed.
    Silent,
    /// The peer refused it, or is gone.
    Refused(String),
}

impl From<zbus::Error> for Fault {
    fn from(error: zbus::Error) -> Self {
        Self::Refused(error.to_string())
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if let Self::Refused(why) = self { why } else { "no answer in time" })
    }
}

/// The callers that await a reply, by serial number; `None` once the connection has closed.
type Waiting = Option<HashMap<NonZeroU32, oneshot::Sender<Message>>>;

pub(super) struct Link {
    connection: Connection,
    waiting: Arc<Mutex<Waiting>>,
    slots: Semaphore,
    reader: tokio::task::JoinHandle<()>,
}

fn lock(waiting: &Mutex<Waiting>) -> MutexGuard<'_, Waiting> {
    waiting.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Forgets a call when its caller stops waiting.
struct Ticket<'a>(&'a Link, NonZeroU32);

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        lock(&self.0.waiting).as_mut().map(|waiting| waiting.remove(&self.1));
    }
}

impl Link {
    pub(super) async fn open(
        builder: zbus::Result<Builder<'_>>,
        deadline: Deadline,
    ) -> Result<Arc<Self>, Fault> {
        Self::listening(builder, |_| {}, deadline).await
    }

    /// A link that hands each signal to `on_signal`, before any reply that came after it.
    pub(super) async fn listening(
        builder: zbus::Result<Builder<'_>>,
        on_signal: impl Fn(&Message) + Send + 'static,
        deadline: Deadline,
    ) -> Result<Arc<Self>, Fault> {
        let building = builder?.max_queued(IN_FLIGHT).build();
        let connection = tokio::time::timeout_at(deadline.instant().into(), building)
            .await
            .map_err(|_| Fault::Silent)??;
        let mut messages = zbus::MessageStream::from(&connection);
        let waiting: Arc<Mutex<Waiting>> = Arc::new(Mutex::new(Some(HashMap::new())));
        let callers = waiting.clone();
        let reader = tokio::spawn(async move {
            while let Some(Ok(message)) = messages.next().await {
                if message.message_type() == Type::Signal {
                    on_signal(&message);
                    continue;
                }
                let serial = message.header().reply_serial();
                if let Some(caller) =
                    serial.and_then(|serial| lock(&callers).as_mut()?.remove(&serial))
                {
                    let _ = caller.send(message);
                }
            }
            *lock(&callers) = None;
        });
        Ok(Arc::new(Self { connection, waiting, slots: Semaphore::new(IN_FLIGHT), reader }))
    }

    pub(super) async fn close(&self) {
        let _ = self.connection.clone().close().await;
    }

    pub(super) fn is_open(&self) -> bool {
        lock(&self.waiting).is_some()
    }

    /// Calls `method`, written as `interface.Member`, on the object `path` of `peer`.
    pub(super) async fn call<B>(
        &self,
        peer: &str,
        path: &str,
        method: &str,
        body: &B,
        deadline: Deadline,
    ) -> Result<Message, Fault>
    where
        B: Serialize + DynamicType,
    {
        let closed = || Fault::Refused("the connection closed".into());
        let (interface, member) = method.rsplit_once('.').unwrap_or_default();
        let exchange = async {
            let _slot = self.slots.acquire().await;
            let request = Message::method_call(path, member)?
                .destination(peer)?
                .interface(interface)?
                .build(body)?;
            let ticket = Ticket(self, request.primary_header().serial_num());
            let (sender, reply) = oneshot::channel();
            lock(&self.waiting).as_mut().ok_or_else(closed)?.insert(ticket.1, sender);
            self.connection.send(&request).await?;
            let reply = reply.await.map_err(|_| closed())?;
            if reply.message_type() == Type::Error {
                Err(zbus::Error::from(reply).into())
            } else {
                Ok(reply)
            }
        };
        if deadline.expired() {
            return Err(Fault::Silent);
        }
        tokio::time::timeout_at(deadline.instant().into(), exchange)
            .await
            .unwrap_or(Err(Fault::Silent))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.reader.abort();
    }
}
