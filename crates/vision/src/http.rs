//! The HTTP client that downloads and cloud calls share.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Client, Url};
use waypost_core::{Error, Result};

/// Reads an address from the setting called `setting`, and never repeats it: it may hold a secret.
pub(crate) fn address(text: &str, setting: &str) -> Result<Url> {
    Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| Error::invalid(format!("{setting} is not an http:// or https:// address")))
}

/// `base` with `path` after its own path.
pub(crate) fn join(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url
}

/// Whether `url` is on this machine.
pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// A client for `url`.
pub(crate) fn client(url: &Url, redirects: Policy) -> Result<Client> {
    // An error here only says that the host program chose its provider first.
    #[cfg(not(any(windows, target_os = "macos")))]
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .user_agent(concat!("waypost/", env!("CARGO_PKG_VERSION")))
        .redirect(redirects)
        .connect_timeout(Duration::from_secs(30));
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    builder.build().map_err(|error| Error::failed(format!("no HTTP client: {}", cause(error))))
}

/// The innermost reason for `error`, which names no address.
pub(crate) fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |e| e.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}
