//! The server on loopback HTTP, behind a token and checks of `Host` and `Origin`.

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST, HeaderValue, ORIGIN, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use waypost_router::{ErrorCode, Failure, Result};

use crate::Server;
use crate::stdio::{MAX_MESSAGE, tool_call_error};

const PATH: &str = "/mcp";
const MIN_TOKEN_LENGTH: usize = 16;
const HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];

/// A port on loopback that is ready to serve.
pub struct Http {
    listener: TcpListener,
    port: u16,
    token: String,
}

impl Http {
    /// Listens on `port`, or on any if that is 0. Without a token it makes one.
    pub async fn bind(port: u16, token: Option<String>) -> Result<Self> {
        let invalid = |why: String| Failure::new(ErrorCode::InvalidInput, why);
        let token = token.map_or_else(crate::random_token, |token| Ok(token.trim().into()))?;
        if token.len() < MIN_TOKEN_LENGTH || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(invalid(format!(
                "WAYPOST_MCP_TOKEN needs {MIN_TOKEN_LENGTH} or more ASCII characters, and no space"
            )));
        }
        let unusable = |error| invalid(format!("cannot listen on port {port}: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(unusable)?;
        Ok(Self { port: listener.local_addr().map_err(unusable)?.port(), listener, token })
    }

    /// The address for clients.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}{PATH}", self.port)
    }

    /// The bearer token that each request must carry.
    pub fn token(&self) -> &str {
        &self.token
    }

    fn refusal(&self, request: &Request<Incoming>) -> Option<(StatusCode, &'static str)> {
        let all =
            |name| request.headers().get_all(name).iter().map(|it| it.to_str().unwrap_or_default());
        // A forwarded port has another number, so of `Host` only the name counts.
        let is_local = |host: &str| {
            HOSTS
                .iter()
                .any(|own| host.split(':').next().is_some_and(|it| it.eq_ignore_ascii_case(own)))
        };
        let is_own =
            |origin: &str| HOSTS.iter().any(|own| origin == format!("http://{own}:{}", self.port));
        let is_token = |value: &str| {
            value.split_once(' ').is_some_and(|(scheme, token)| {
                scheme.eq_ignore_ascii_case("bearer")
                    && token.trim().as_bytes().ct_eq(self.token.as_bytes()).into()
            })
        };
        if all(HOST).count() != 1 || !all(HOST).all(is_local) {
            Some((StatusCode::FORBIDDEN, "`Host` must be 127.0.0.1 or localhost"))
        } else if !all(ORIGIN).all(is_own) {
            Some((StatusCode::FORBIDDEN, "`Origin`: web pages may not call this server"))
        } else if !all(AUTHORIZATION).any(is_token) {
            Some((
                StatusCode::UNAUTHORIZED,
                "`Authorization` must be Bearer and the server's token",
            ))
        } else {
            (request.uri().path() != PATH)
                .then_some((StatusCode::NOT_FOUND, "the endpoint is /mcp"))
        }
    }

    /// Serves clients until it is dropped.
    pub async fn serve(self, server: Server) {
        let mut sessions = LocalSessionManager::default();
        // An agent may think, or wait for its user, for a long time between calls.
        sessions.session_config.keep_alive = Some(Duration::from_secs(24 * 60 * 60));
        let config = StreamableHttpServerConfig::default();
        let service =
            StreamableHttpService::new(move || Ok(server.clone()), Arc::new(sessions), config);
        let shared = Arc::new((self, service));
        loop {
            let Ok((stream, _)) = shared.0.listener.accept().await else {
                // Most likely there are no descriptors left, until a client leaves.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let shared = shared.clone();
            let answer = hyper::service::service_fn(move |request| {
                let shared = shared.clone();
                async move {
                    Ok::<_, Infallible>(match shared.0.refusal(&request) {
                        Some((status, why)) => refuse(status, why),
                        None => respond(&shared.1, request).await,
                    })
                }
            });
            let mut builder = http1::Builder::new();
            tokio::spawn(
                builder.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), answer),
            );
        }
    }
}

/// Answers a malformed tool call as stdio does, and passes any other request to `service`.
async fn respond(
    service: &StreamableHttpService<Server, LocalSessionManager>,
    request: Request<Incoming>,
) -> Response<BoxBody<Bytes, Infallible>> {
    let (head, body) = request.into_parts();
    let body = match Limited::new(body, MAX_MESSAGE as usize).collect().await {
        Ok(body) => body.to_bytes(),
        Err(error) if error.is::<LengthLimitError>() => {
            return refuse(StatusCode::PAYLOAD_TOO_LARGE, "the message is larger than 4 MiB");
        }
        Err(_) => return refuse(StatusCode::BAD_REQUEST, "the body was cut short"),
    };
    let Some(error) = tool_call_error(&serde_json::from_slice(&body).unwrap_or_default()) else {
        return service.handle(Request::from_parts(head, Full::new(body))).await;
    };
    let mut response = Response::new(Full::from(error.to_string()).boxed());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

fn refuse(status: StatusCode, why: &'static str) -> Response<BoxBody<Bytes, Infallible>> {
    let mut response = Response::new(Full::from(why).boxed());
    *response.status_mut() = status;
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}
